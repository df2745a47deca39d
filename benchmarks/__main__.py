"""Runs every benchmark, or those named, in turn and each in a process of its own."""

import subprocess
import sys
from pathlib import Path

modules = sorted(Path(__file__).parent.glob('[!_]*.py'))
topics = sys.argv[1:] or [path.stem for path in modules if b'\ndef main(' in path.read_bytes()]
failed = []
for topic in topics:
    print(f'\n=== python -m benchmarks.{topic}', flush=True)
    if subprocess.call([sys.executable, '-m', f'benchmarks.{topic}']):
        failed.append(topic)
if failed:
    sys.exit(f'Failed: {", ".join(failed)}')
