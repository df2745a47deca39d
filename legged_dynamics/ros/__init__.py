"""The nodes, and all that touches rclpy."""

import os
import sys
from typing import Any

# The matrices are small, so more BLAS threads only spin. This has to precede NumPy's import.
os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')


def _report(kind: type[BaseException], *details: Any, report: Any = sys.excepthook) -> None:
    """Keep quiet about a Ctrl-C that comes while a node's modules are still being imported."""
    if kind is not KeyboardInterrupt:
        report(kind, *details)


sys.excepthook = _report
