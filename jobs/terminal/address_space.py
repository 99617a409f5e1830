"""Keeps a command within `ulimit -v`, which counts the address space that allocators reserve and never touch."""

import os
import sys

M_ARENA_MAX = -8
"""The parameter of glibc's `mallopt` for the number of arenas. Each reserves 64 MB."""


def reduce_reservations() -> None:
    """Under a limit, configure the allocators of the kernel, Arrow and Polars. Call it before importing those."""
    if sys.platform != "linux":
        return
    import resource

    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        import ctypes

        os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "32MiB")
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")
        os.environ.setdefault("_RJEM_MALLOC_CONF", "background_thread:false,narenas:2")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(M_ARENA_MAX, 2)
