"""A million samples, with faults mixed in, into a running dynamics node and planner.

A simulated trot is played over and over, as fast as the nodes answer. Each pass has faults in its
first half, and must end with the torques that a pass without faults ends with.
"""

import argparse
import tempfile
import time
from dataclasses import dataclass, field

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.faults import FAULTS, reader, shifted, stamp_of, with_faults
from benchmarks.rig import STEP, TORQUES, Rig, product, walk
from legged_dynamics.parameters.files import find_config
from legged_dynamics.sensing import wire

OUTPUTS = {
    TORQUES: wire.JOINT_STATE,
    'dynamics/com': wire.POINT,
    'dynamics/cop': wire.POINT,
    'lip_planner/cop_reference': wire.POINT,
}
BATCH = 20  # samples: two such may be unanswered, which is less than a backlog that is skipped
PATIENCE = 0.05  # s: for their answers, since a fault may leave none
ENDING = 100  # samples of a pass that are compared
TOLERANCE = 1.0  # N·m: the median, over those, of the largest error of a joint


@dataclass
class Outcome:
    samples: int = 0
    answers: int = 0
    recovered: list[bool] = field(default_factory=list)  # for each pass
    largest: dict[str, float] = field(default_factory=dict)  # NaN, if any number was
    memory: list[float] = field(default_factory=list)  # MB of the dynamics node, after each pass
    alive: bool = True
    log: str = ''


class Soak(Rig):
    def __init__(self, log):
        self._walk, config = walk('go2', 2.0), find_config('go2')
        commands = [product(config), product(config, 'lip_planner')]
        super().__init__(commands, self._walk, OUTPUTS, log)
        self._inputs = dict(zip(OUTPUTS, self._inlets, strict=True))
        self._start_stamp, self._newest = 1000 * wire.SECOND, 0
        self.outcome = Outcome()

    def run(self, samples, rng):
        outcome, length = self.outcome, len(self._walk)
        expected = self._pass(lambda walk: walk)
        while outcome.samples < samples and outcome.alive:
            faults = rng.choice(FAULTS, 7, replace=False)
            ending = self._pass(lambda walk, f=faults: with_faults(rng, walk, f, 0, length // 2))
            errors = [abs(ending[i] - expected[i]).max() for i in ending.keys() & expected.keys()]
            outcome.recovered.append(bool(errors) and np.median(errors) < TOLERANCE)
            outcome.alive = all(process.poll() is None for process in self.processes)
            outcome.memory.append(self.memory())
            if outcome.samples % (25 * length) == 0:
                normal = f'{sum(outcome.recovered)} of {len(outcome.recovered)} passes normal'
                print(f'{outcome.samples}: {normal}, {outcome.memory[-1]:.1f} MB', flush=True)
        return outcome

    def _pass(self, damage):
        """Play the walk once, and return its last torques by the samples left after each."""
        samples = shifted(self._walk, self._start_stamp - stamp_of(self._walk[0][0]))
        self._start_stamp += len(samples) * STEP
        end, samples, self._torques = stamp_of(samples[-1][0]), damage(samples), {}
        for first in range(0, len(samples), BATCH):
            for sample in samples[first : first + BATCH]:
                for message in sample:
                    self._outlets[message.topic].publish(message.data)
            left = len(samples) - first
            sound = left < len(samples) // 3
            self._listen(range(end - left * STEP, end + 1), 40 * PATIENCE if sound else PATIENCE)
        self._listen(range(end, end + 1), 40 * PATIENCE)
        self.outcome.samples += len(samples)
        lefts = {(end - stamp) // STEP: torques for stamp, torques in self._torques.items()}
        return {left: torques for left, torques in lefts.items() if 0 <= left < ENDING}

    def _listen(self, stamps, seconds):
        """Take in answers, until the newest is to one of some stamps or the time is up."""
        deadline, largest = time.monotonic() + seconds, self.outcome.largest
        while self._newest not in stamps and time.monotonic() < deadline:
            time.sleep(0.003)
            for topic, inlet in self._inputs.items():
                rows = [0.0]
                while taken := inlet.take():
                    template = reader(OUTPUTS[topic]).template(taken[0])
                    rows.append(numbers := template.numbers(taken[0]))
                    if topic == TORQUES:
                        self._torques[template.stamp(taken[0])] = numbers
                        self.outcome.answers += 1
                    elif topic == 'dynamics/com':
                        self._newest = template.stamp(taken[0])
                size = abs(np.concatenate(rows, axis=None)).max()
                largest[topic] = float(np.maximum(largest.get(topic, 0.0), size))


def soak(samples, seed=0):
    with tempfile.TemporaryFile('a+') as log:
        with Soak(log) as rig:
            outcome = rig.run(samples, np.random.default_rng(seed))
        log.seek(0)
        outcome.log = log.read()
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--samples', type=int, default=1_000_000)
    parser.add_argument('--seed', type=int, default=0)
    began, outcome = time.monotonic(), soak(**vars(parser.parse_args()))
    memory = outcome.memory
    rows = {
        'Samples played': f'{outcome.samples} in {time.monotonic() - began:.0f} s',
        'Answered with torques': f'{outcome.answers / outcome.samples:.1%}',
        'Both nodes alive': str(outcome.alive),
        'Passes that ended normal': f'{sum(outcome.recovered)} of {len(outcome.recovered)}',
        'Memory at 10%, 50% and the end': ', '.join(
            f'{memory[int(share * (len(memory) - 1))]:.1f} MB' for share in (0.1, 0.5, 1.0)
        ),
        'Log': f'{len(outcome.log.splitlines())} lines',
        **{f'Largest on {topic}': f'{size:.4g}' for topic, size in outcome.largest.items()},
    }
    table = Table('Go2, simulated', 'Result')
    for row in rows.items():
        table.add_row(*row)
    Console().print(table)


if __name__ == '__main__':
    main()
