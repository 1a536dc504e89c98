"""Setting glibc's allocator for a process that takes and frees megabytes with every frame."""

import ctypes
import platform

# mallopt's parameters, from malloc.h
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
_M_ARENA_MAX = -8
_MOST_KEPT_BYTES = 2**28  # more than the working copies of a 4K frame


def reuse_freed_memory() -> None:
    """Call before any thread starts.

    By default each thread has its own heap and gives large blocks back at once. The system then
    clears them again, page by page, which takes as long as tracking a 1080p frame.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT_BYTES)
