"""Process-wide limits for our own programs. Libraries read them once, as they load."""

import ctypes
import os
import sys

from deepwl_ros.core.settings import MOST_PIXELS

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # of glibc's mallopt


def limit_libraries() -> None:
    # A small file can hold a huge picture: refuse it from its header, before it is decoded.
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MOST_PIXELS))
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    # These pools gain nothing on work this small, and spin on cores that the networks need.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux":
        # glibc would map each frame's megabytes afresh, and the page faults cost milliseconds.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(M_TRIM_THRESHOLD, 128 * 2**20)
