"""Hands the memory of closed files back to the system."""

import gc
import threading

import pyarrow as pa

DELAY = 2.0  # seconds, for the page that still shows the file to end

_waiting = threading.Lock()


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
