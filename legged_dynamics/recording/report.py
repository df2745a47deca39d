"""`report.html`: one page that needs no network. Its template and scripts are in `page/`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import numpy as np

from legged_dynamics import __version__
from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks import Findings
from legged_dynamics.errors import require
from legged_dynamics.model import Robot
from legged_dynamics.recording.loads import Loads
from legged_dynamics.recording.plots import Plots
from legged_dynamics.recording.table import Block
from legged_dynamics.recording.verdicts import Verdict, conclude
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Status

UNKNOWN = 0.01  # a greater share of samples with no forces is worth a note


class Report:
    """Takes in every block, in a fixed amount of memory."""

    def __init__(self, robot: Robot, bag: str) -> None:
        self.samples = 0
        self._robot, self._bag = robot, bag
        self._loads, self._plots = Loads(robot), Plots(robot)
        self._first_stamp = self._last_stamp = self._elapsed = self._restarts = self._unknown = 0
        jinja2 = require('jinja2', 'bags')
        self._plotly = files(require('plotly', 'bags')) / 'package_data' / 'plotly.min.js'
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name('page')),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.policies['json.dumps_kwargs'] = {'default': asdict}

    def add(self, block: Block) -> None:
        times = self._times(block.stamps)
        self._loads.add(times, block)
        self._plots.add(times, block)
        self.samples += len(times)
        self._unknown += np.count_nonzero(np.isnan(block.groups['contact'][:, 0]))

    def write(
        self,
        path: Path,
        findings: Findings,
        models: Sequence[Status],
        health: Sequence[Status],
        notes: Sequence[str],
    ) -> list[Verdict]:
        """Write the page, and return its verdicts. `health` is the pipeline's, at the end."""
        joints = self._loads.joints()
        verdicts = conclude(findings, models, joints)
        page = self._templates.get_template('report.html').generate(
            robot=self._robot,
            bag=self._bag,
            duration=self._elapsed / SECOND,
            samples=self.samples,
            sources=next(status.values for status in health if status.name == 'sources'),
            notes=[*notes, *self._notes()],
            verdicts=verdicts,
            models=models[1:],
            joints=joints,
            inputs=[status for status in health if 'received' in status.values],
            plots=self._plots.page_data(joints),
            stride=self._plots.stride,
            first_stamp='{}.{:09d}'.format(*divmod(self._first_stamp, SECOND)),
            version=__version__,
            plotly=self._plotly.read_text('utf-8'),
        )
        # A bag's name that is not UTF-8 must not cost the report.
        with path.open('w', encoding='utf-8', errors='replace') as file:
            file.writelines(page)
        return verdicts

    def _notes(self) -> Iterator[str]:
        if self._unknown > UNKNOWN * self.samples:
            yield (
                f'{self._unknown} of {self.samples} samples have no forces or torques, because '
                'an input was stale or failed a check.'
            )
        if self._restarts:
            often = 'once' if self._restarts == 1 else f'{self._restarts} times'
            yield f"The stamps jump back {often}. The plots' time runs on."

    def _times(self, stamps: list[int]) -> Array:
        """Return seconds since the first stamp, which keep rising when the stamps jump back."""
        if not self.samples:
            self._first_stamp = self._last_stamp = stamps[0]
        steps = np.diff(stamps, prepend=self._last_stamp)
        elapsed = self._elapsed + np.maximum(steps, 0).cumsum()
        self._restarts += int(np.count_nonzero(steps < 0))
        self._last_stamp, self._elapsed = stamps[-1], int(elapsed[-1])
        return np.asarray(elapsed / SECOND)
