"""One pass over a bag that writes `estimates.csv` and `report.html`."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from legged_dynamics.diagnosis.checks import Checker
from legged_dynamics.diagnosis.model_errors import ModelErrors
from legged_dynamics.errors import BagError
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.recording.output import replacing
from legged_dynamics.recording.replay import Replay
from legged_dynamics.recording.report import Report
from legged_dynamics.recording.spreadsheet import write_block, write_header
from legged_dynamics.recording.table import Block, Table
from legged_dynamics.recording.verdicts import Verdict
from legged_dynamics.sensing.wire import Record
from legged_dynamics.status import Level

BATCH = 1024  # messages that each stage takes at a go, so that its code stays in the CPU's caches

Source = Callable[[Replay, Mapping[str, str]], Iterator[Record]]


def analyze(replay: Replay, folder: Path, source: Source = Replay.messages) -> list[Verdict]:
    """Write both files into a folder, or neither, and return the report's verdicts.

    `source` gives the messages, and may show progress as it does.
    """
    bag, robot, parameters = replay.bag, replay.robot, replay.parameters

    def on_block(block: Block) -> None:
        write_block(spreadsheet, block)
        report.add(block)

    checker, errors = Checker(robot, parameters), ModelErrors(robot, math.inf)
    table = Table(robot, errors, on_block)
    report = Report(robot, '/'.join(bag.path.resolve().parts[1:][-2:]))
    pipeline = Pipeline(robot, parameters, table.add, table.add_stale)
    with replacing(folder) as draft, (draft / 'estimates.csv').open('wb') as spreadsheet:
        write_header(spreadsheet, robot)
        messages = source(replay, pipeline.topics)
        while batch := list(islice(messages, BATCH)):
            for receive in (pipeline.receive, checker.receive):
                for topic, data, arrival in batch:
                    receive(topic, data, arrival)
        pipeline.flush()
        table.flush()
        findings = checker.findings(bag.types)
        health = pipeline.health()
        if not report.samples:
            worst = max(health, key=lambda status: status.level == Level.ERROR)
            cause = (findings.faults[0] if findings.faults else worst).message
            raise BagError(f'{bag.path}: no usable joint sample. {cause}')
        page = draft / 'report.html'
        return report.write(page, findings, errors.statuses(), health, replay.notes)
