"""The first layer of a pretrained CNN, from the model hub or from a folder."""

from functools import cache
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError

_FILE = "model.safetensors"


@cache
def first_layer(source: str) -> tuple[Array, Array]:
    """Weights for a grey picture and biases, with the batch norm folded in."""
    try:
        from safetensors import SafetensorError, safe_open
    except ImportError as error:
        raise InputError(
            "the cnn followers need `pip install safetensors huggingface_hub`"
        ) from error
    path = _locate(source)
    try:
        with safe_open(path, "numpy") as stored:
            weights = stored.get_tensor("conv1.weight").sum(axis=1)
            gain, bias, mean, variance = (
                stored.get_tensor(f"bn1.{name}")
                for name in ("weight", "bias", "running_mean", "running_var")
            )
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} holds no timm ResNet (conv1 and bn1): {error}") from error
    gain = gain / np.sqrt(variance + 1e-5)
    return (weights * gain[:, None, None]).astype(np.float32), (bias - mean * gain).astype(
        np.float32
    )


def _locate(source: str) -> Path:
    if (folder := Path(source).expanduser()).exists() or source.count("/") != 1:
        return folder if folder.is_file() else folder / _FILE
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(source, _FILE)
        return Path(cached if isinstance(cached, str) else hf_hub_download(source, _FILE))
    except Exception as error:  # The hub's errors depend on its HTTP client.
        raise InputError(
            f"cannot download {source} ({type(error).__name__}); where there is a network, fetch "
            f"https://huggingface.co/{source}/resolve/main/{_FILE}, copy it into a folder here, "
            "and set follower.weights to that folder"
        ) from error
