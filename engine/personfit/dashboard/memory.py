"""Hands the memory of closed files back to the system."""

import ctypes
import gc
import platform
import threading

M_ARENA_MAX = -8
DELAY = 2.0  # seconds, for the page that still shows the file to end

# Other C libraries return freed memory unasked.
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_waiting = threading.Lock()


def use_one_heap() -> None:
    """glibc gives each thread a heap of its own and can fully trim only the first, and every page run is a thread.

    This must precede the import of Arrow, which starts a thread.
    """
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def give_back_soon() -> None:
    if _waiting.acquire(blocking=False):
        timer = threading.Timer(DELAY, _give_back)
        timer.daemon = True
        timer.start()


def _give_back() -> None:
    """Results refer to each other, so only the collector frees them."""
    import pyarrow as pa

    _waiting.release()
    gc.collect()
    pa.default_memory_pool().release_unused()
    if _glibc:
        _glibc.malloc_trim(0)
