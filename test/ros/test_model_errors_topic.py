from support import robots
from support.ros import Probe, stamp_of

from legged_dynamics.parameters import find_config
from legged_dynamics.ros.diagnostics import DIAGNOSTICS
from legged_dynamics.sensing import wire
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage


def test_a_standing_robot_is_a_pendulum():
    ticks = list(simulate(robots.robot('go2'), robots.parameters('go2'), [Stage(0.8)]))
    with Probe() as probe:
        probe.start('dynamics', config=find_config('go2'))
        arrays = probe.listen(DIAGNOSTICS, 'dynamics/model_errors')
        points = probe.listen(wire.POINT, 'dynamics/com')
        for message in ticks[0].messages:
            probe.publisher(message.type, message.topic)
        probe.connect()
        for tick in ticks:
            probe.publish(tick.messages)
            due = tick.truth.stamp - 10**7  # so the node never has a backlog to skip
            probe.poll(lambda due=due: due <= 0 or (points and stamp_of(points[-1]) >= due), 0.5)
        statuses = {status.name: status for status in probe.wait(lambda: arrays)[-1].status}
    assert len(arrays) <= 4
    assert {'verdict', 'A1', 'A6', 'CD', 'SRBD', 'LIP', 'leg'} <= statuses.keys()
    assert 'is the LIP' in statuses['verdict'].message
    assert float({v.key: v.value for v in statuses['LIP'].values}['CoP error (mm)']) < 5.0
