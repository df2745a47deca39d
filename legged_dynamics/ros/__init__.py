"""The nodes, and all that touches rclpy."""

import os

# The matrices are small, so more BLAS threads only spin. This has to precede NumPy's import.
os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
