"""Hands the memory of closed files back to the system."""

import ctypes
import gc
import platform
import threading

import pyarrow as pa

M_ARENA_MAX = -8
DELAY = 2.0  # seconds, for the page that still shows the file to end

_waiting = threading.Lock()


def use_one_heap() -> None:
    """glibc gives each thread a heap of its own and can trim only the first, and every page run is a thread."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def give_back_soon() -> None:
    if _waiting.acquire(blocking=False):
        timer = threading.Timer(DELAY, _give_back)
        timer.daemon = True
        timer.start()


def _give_back() -> None:
    """Results refer to each other, so only the collector frees them. Arrow can trim the C library's heap too."""
    _waiting.release()
    gc.collect()
    for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
        pool.release_unused()
