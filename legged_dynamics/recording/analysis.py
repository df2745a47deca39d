"""One pass over a bag that writes `estimates.csv` and `report.html`.

Each estimate needs the one before it, so the pipeline has a process to itself. Meanwhile this one
reads, checks and writes.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path

from legged_dynamics.diagnosis.checks import Checker, Findings
from legged_dynamics.diagnosis.model_errors import ModelErrors
from legged_dynamics.errors import BagError
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.recording.output import replacing
from legged_dynamics.recording.replay import Replay
from legged_dynamics.recording.report import Report
from legged_dynamics.recording.rows import Collector, Rows
from legged_dynamics.recording.spreadsheet import write_block, write_header
from legged_dynamics.recording.table import tabulate
from legged_dynamics.recording.verdicts import Verdict
from legged_dynamics.recording.worker import forked_map
from legged_dynamics.sensing.wire import Record
from legged_dynamics.status import Level, Status

BATCH = 1024  # messages that each stage takes at a go
AHEAD = 32  # batches that reading is ahead of writing: about as long as the checks take

Source = Callable[[Replay, Mapping[str, str]], Iterator[Record]]


def analyze(replay: Replay, folder: Path, source: Source = Replay.messages) -> list[Verdict]:
    """Write both files into a folder, or neither, and return the report's verdicts.

    `source` gives the messages, and may show progress as it does.
    """
    bag, robot, parameters = replay.bag, replay.robot, replay.parameters

    checker, errors = Checker(robot, parameters), ModelErrors(robot, math.inf)
    collector = Collector(robot, errors.intervals)
    report = Report(robot, '/'.join(bag.path.resolve().parts[1:][-2:]))
    pipeline = Pipeline(robot, parameters, collector.add, collector.add_stale)
    findings = Findings([], [])

    def batches() -> Iterator[list[Record]]:
        nonlocal findings
        messages = source(replay, pipeline.topics)
        while batch := list(islice(messages, BATCH)):
            yield batch
            for topic, data, arrival in batch:
                checker.receive(topic, data, arrival)
        yield []  # the end
        findings = checker.findings(bag.types)  # while the pipeline catches up

    def estimate(batch: list[Record]) -> tuple[Rows | None, list[Status]]:
        pipeline.receive_all(batch)
        if not batch:
            pipeline.flush()
        return collector.take(), pipeline.health()

    with (
        closing(forked_map(estimate, batches(), AHEAD)) as results,
        replacing(folder) as draft,
        (draft / 'estimates.csv').open('wb') as spreadsheet,
    ):
        write_header(spreadsheet, robot)
        for result in results:
            rows, health = result
            if rows:
                block = tabulate(robot, rows, errors)
                write_block(spreadsheet, block)
                report.add(block)
        if not report.samples:
            worst = max(health, key=lambda status: status.level == Level.ERROR)
            cause = (findings.faults[0] if findings.faults else worst).message
            raise BagError(f'{bag.path}: no usable joint sample. {cause}')
        page = draft / 'report.html'
        return report.write(page, findings, errors.statuses(), health, replay.notes)
