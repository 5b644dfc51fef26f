"""Settings for a process that is Scrydon's own. A program that imports Scrydon keeps its own."""

import atexit
import ctypes
import gc
import os
import sys
from functools import cache

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Imports make many objects that stay. By default the collector goes through them again and again."""
_OBJECTS_BEFORE_FIRST_COLLECTION = 400_000
"""This is more than starting up makes, so a short command never collects."""

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MALLOC = {_M_TRIM_THRESHOLD: 256 * 1024**2, _M_MMAP_THRESHOLD: 32 * 1024**2, _M_ARENA_MAX: 1}


@cache
def tune() -> None:
    """Tune this process's threads, garbage collector and allocators.

    Call it before importing NumPy, Polars or pyarrow.
    """
    # NumPy only searches bytes here, but its threads for linear algebra would spin as they wait for work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BEFORE_FIRST_COLLECTION)
    gc.callbacks.append(lambda phase, details: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    atexit.register(gc.freeze)  # Python would take every module apart on its way out.
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """Make the allocators keep freed memory.

    Each block needs what the last one freed. Handed back to the system, it would have to be zeroed again.
    """
    # Polars' allocator would have four arenas for each core, and what one keeps is of no use to the others.
    arenas = max(1, (os.cpu_count() or 1) // 2)
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"dirty_decay_ms:5000,narenas:{arenas}")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        for setting, value in _MALLOC.items():
            mallopt(setting, value)
