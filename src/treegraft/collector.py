"""Python's garbage collector, set for processes that are mostly long-lived objects."""

import atexit
import gc


def collect_rarely() -> None:
    """By default, scanning torch's modules or a large study takes a third of a short run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # or the interpreter scans them all again as it ends
