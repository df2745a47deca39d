"""The demo's table: estimates as they come, and their errors against the simulator's truth."""

from collections.abc import Sequence

from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Message, Reader
from legged_dynamics.simulation.course import Stage
from legged_dynamics.simulation.score import Scorer

ROW = SECOND // 2
SETTLED = SECOND // 10  # this long after a sample, all that it caused has come in
ESTIMATES = {'dynamics/com': 'com', 'dynamics/cop': 'cop', 'dynamics/estimated_torques': 'torques'}
TRUTHS = {'simulator/cop': 'cop', 'simulator/torques': 'torques', 'simulator/com': 'com'}
TYPES = {
    topic: wire.JOINT_STATE if quantity == 'torques' else wire.POINT
    for topic, quantity in (ESTIMATES | TRUTHS).items()
}
HEADING = '\n time  stage    CoM x, y, z (m)       error     CoP x, y (m)   error     torque error'


class Scoreboard:
    """Prints a row for each half second."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        self._scorer, self._shown = Scorer(), 0
        self._readers = {topic: Reader(type) for topic, type in TYPES.items()}
        self._latest = dict.fromkeys(TYPES, 0)
        self._names = [s.name for s in stages for _ in range(round(s.duration * SECOND / ROW))]

    @property
    def complete(self) -> bool:
        """Whether the simulator has got to the last row."""
        return self._latest['simulator/com'] > ROW * (len(self._names) - 1)

    def show(self, messages: Sequence[Message], margin: int = SETTLED) -> None:
        """Take in messages of `TYPES`, and print the rows that they complete."""
        for message in messages:
            topic, data = message.topic, message.data
            template = self._readers[topic].template(data)
            self._latest[topic] = stamp = template.stamp(data)
            quantity = ESTIMATES.get(topic) or TRUTHS[topic]
            self._scorer.add(quantity, topic in TRUTHS, stamp, template.numbers(data))
        latest = min(self._latest['dynamics/com'], self._latest['simulator/com'])
        while (end := self._shown + ROW) + margin <= latest and end <= ROW * len(self._names):
            if not self._shown:
                print(HEADING)
            score = self._scorer.score(self._shown, end)
            row = (
                f'{end / SECOND:5.1f}  {self._names[self._shown // ROW]:7} '
                f'{score.com[0]:6.3f} {score.com[1]:6.3f} {score.com[2]:6.3f} '
                f'{1e3 * score.com_error:5.1f} mm  {score.cop[0]:6.3f} {score.cop[1]:6.3f} '
                f'{1e3 * score.cop_error:5.1f} mm  {score.torque_error:6.3f} N·m'
            )
            print(row.replace('nan', '  -'), flush=True)
            self._shown = end

    def finish(self) -> None:
        """Print the rows begun: the last messages of a node that ends may be lost."""
        self.show([], margin=1 - ROW)
        score = self._scorer.score(0, max(self._latest.values()))
        print(
            f"\nRMS errors against the simulator's truth: CoM {1e3 * score.com_error:.1f} mm, "
            f'CoP {1e3 * score.cop_error:.1f} mm, torques {score.torque_error:.3f} N·m '
            f'of {score.torque:.3f} N·m.'
        )
