"""The nodes, and all that touches rclpy."""

import gc
import os
import sys
from typing import Any

# The matrices are small, so more BLAS threads only spin. This has to precede NumPy's import.
os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
# Imports make many objects and no garbage, so collecting at the usual pace only delays the start.
gc.set_threshold(200_000)


def _report(kind: type[BaseException], *details: Any, report: Any = sys.excepthook) -> None:
    """Keep quiet about a Ctrl-C that comes while a node's modules are still being imported."""
    if kind is not KeyboardInterrupt:
        report(kind, *details)


sys.excepthook = _report
