"""Process-wide limits for our own programs. Libraries read them once, as they load."""

import os

from deepwl_ros.settings import MOST_PIXELS


def limit_libraries() -> None:
    # A small file can hold a huge picture: refuse it from its header, before it is decoded.
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MOST_PIXELS))
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    # These pools gain nothing on work this small, and spin on cores that the networks need.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
