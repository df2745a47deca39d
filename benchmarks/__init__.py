"""Benchmarks. `python -m benchmarks.<topic>` runs one, and `python -m benchmarks` all."""

import os
import sys
from pathlib import Path

from legged_dynamics.ros.confinement import private_network

sys.path.append(str(Path(__file__).parents[1] / 'test'))  # for its robots, gaits and scoring

# Once, so that a benchmark's own children stay on its network.
if 'LEGGED_DYNAMICS_BENCHMARK' not in os.environ:
    os.environ.update(private_network(), OPENBLAS_NUM_THREADS='1', LEGGED_DYNAMICS_BENCHMARK='1')
