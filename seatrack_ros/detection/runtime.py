"""ONNX Runtime, with its telemetry off and no silent fall back to the CPU."""

import os
from contextlib import redirect_stdout, suppress
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any

from seatrack_ros.core.errors import InputError

# It is read once, at the import, which otherwise stores a device id and queues uploads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402, TID251

onnxruntime.disable_telemetry_events()  # in case the user's program imported it first

CPU = "CPUExecutionProvider"


def open_session(path: Path, provider: str = CPU, threads: int = 1) -> Any:
    if provider not in (providers := onnxruntime.get_available_providers()):
        raise InputError(f"guided.provider is {provider}; this machine has {', '.join(providers)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It keeps a plan for each size, and sizes vary.
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    try:
        with redirect_stdout(StringIO()):  # It prints a page when it falls back.
            session = onnxruntime.InferenceSession(path.read_bytes(), options, [provider])
    except OSError as error:
        raise InputError(f"cannot read the model {path}: {error.strerror}") from error
    except Exception as error:  # The runtime's errors share no base class.
        raise InputError(f"{path} is not an ONNX model, or is damaged") from error
    if provider not in session.get_providers():
        raise InputError(
            f"guided.provider is {provider}, which cannot start: check its driver and libraries"
        )
    session.disable_fallback()
    return session


@cache
def _share_one_arena() -> None:
    """Each session's own arena would keep that session's peak. With none, the heap fragments."""
    place = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    with suppress(RuntimeError):  # The user's program has registered one, which serves as well.
        onnxruntime.create_and_register_allocator(place, onnxruntime.OrtArenaCfg({}))
