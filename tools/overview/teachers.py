"""Large hub models that label the training pictures. None of their weights ship."""

import re

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from transformers import DetrConfig, DetrForObjectDetection, Dinov2Model, ResNetConfig

from seatrack_ros.core.boxes import Array, Boxes, around

_MEAN, _SPREAD = np.array([124, 116, 104]), np.array([58, 57, 57])  # ImageNet's, as RGB
_PATCH_PX = 14
_DETR_LONGEST_PX = 704
# Three times as fast where the processor has it, and far slower where it does not.
_NUMBERS = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
_FROM_TIMM = [
    (r"model\.conv1", "model.embedder.embedder.convolution"),
    (r"model\.bn1", "model.embedder.embedder.normalization"),
    (r"\.layer(\d)\.", lambda match: f".encoder.stages.{int(match[1]) - 1}.layers."),
    (r"\.conv(\d)", lambda match: f".layer.{int(match[1]) - 1}.convolution"),
    (r"\.bn(\d)", lambda match: f".layer.{int(match[1]) - 1}.normalization"),
    (r"downsample\.0", "shortcut.convolution"),
    (r"downsample\.1", "shortcut.normalization"),
]


class PatchDescriber:
    def __init__(self) -> None:
        model = Dinov2Model.from_pretrained("facebook/dinov2-small", use_kernels=False)
        self._model = model.eval().to(_NUMBERS)

    def __call__(self, image: Array, patches: int) -> tuple[Array, Array]:
        """A vector for the picture, and a map of about that many vectors for its patches."""
        aspect = image.shape[1] / image.shape[0]
        rows, columns = (max(2, round((patches * aspect**power) ** 0.5)) for power in (-1, 1))
        with torch.inference_mode():
            pixels = _tensor(image, columns * _PATCH_PX, rows * _PATCH_PX)
            tokens = self._model(pixels).last_hidden_state[0].half().numpy()
        return tokens[0], tokens[1:].reshape(rows, columns, -1)


class BoatFinder:
    def __init__(self) -> None:
        model = _detr()
        self._model = model.eval().to(_NUMBERS)
        self._boat = model.config.label2id["boat"]

    def __call__(self, image: Array) -> Boxes:
        size = np.array(image.shape[1::-1])
        with torch.inference_mode():
            found = self._model(_tensor(image, *(size * _DETR_LONGEST_PX // size.max())))
        scores = found.logits[0].float().softmax(-1)[:, self._boat].numpy()
        shares = found.pred_boxes[0].float().numpy()
        return Boxes.of(around(shares[:, :2] * size, shares[:, 2:] * size), scores=scores)


def _detr() -> DetrForObjectDetection:
    """With the library's own ResNet, as timm's needs torchvision and its gigabytes of CUDA."""
    name, weights = "facebook/detr-resnet-50", {}
    for key, value in load_file(hf_hub_download(name, "model.safetensors")).items():
        for pattern, replacement in _FROM_TIMM:
            key = re.sub(pattern, replacement, key)
        weights[key] = value
    config = DetrConfig.from_pretrained(name)
    config.backbone_config = ResNetConfig(out_features=["stage4"])
    model, loading = DetrForObjectDetection.from_pretrained(
        None, config=config, state_dict=weights, use_kernels=False, output_loading_info=True
    )
    if loading["missing_keys"]:
        raise SystemExit(f"{name} lacks {sorted(loading['missing_keys'])[0]}")
    return model


def _tensor(image: Array, columns: int, rows: int) -> torch.Tensor:
    image = cv2.resize(image, (int(columns), int(rows)), interpolation=cv2.INTER_AREA)
    rgb = (np.atleast_3d(image)[..., ::-1] - _MEAN) / _SPREAD
    return torch.from_numpy(rgb).permute(2, 0, 1)[None].to(_NUMBERS)
