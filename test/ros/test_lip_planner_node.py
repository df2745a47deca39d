"""The planner node over real topics, with a robot that is exactly the pendulum."""

import ast
import runpy
from pathlib import Path

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Quaternion, Transform, Twist, TwistStamped, Vector3
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message, serialize_message
from rclpy.time import Time
from support.pendulum import SECOND, TICK, PendulumRobot, check
from support.ros import Probe, stamp_of
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from legged_dynamics.errors import MessageError
from legged_dynamics.estimation.bodies import Bodies, bodies_template, write_bodies
from legged_dynamics.ros.diagnostics import DIAGNOSTICS
from legged_dynamics.ros.plan_messages import PlanWriter, read_footsteps, read_plan
from legged_dynamics.ros.transport import message_class
from legged_dynamics.sensing import wire
from legged_dynamics.status import Level

EXAMPLE = Path(__file__).parents[2] / 'docs' / 'plan_consumer.py'
HEADER = wire.Template(wire.CLOCK)
OUTPUTS = {name: type for name, (type, _) in PlanWriter([], '').outputs().items()}


class Rig:
    """Feeds the node a pendulum robot's bodies, and has that robot follow the node's plans."""

    def __init__(self, probe, name, parameters=None, twist=wire.TWIST):
        self.probe, self.walker = probe, PendulumRobot(name, (3.0, -2.0), 1.0)
        self.feet = [foot.name for foot in self.walker.robot.feet]
        self.process = probe.start('lip_planner', parameters, config=name)
        self.heard = {name: [] for name in OUTPUTS}  # as bytes, since rclpy is slow to read plans
        for name, type in OUTPUTS.items():
            topic, keep = f'lip_planner/{name}', self.heard[name].append
            probe.node.create_subscription(message_class(type), topic, keep, 10, raw=True)
        self.diagnostics = probe.listen(DIAGNOSTICS, '/diagnostics')
        self.bodies = probe.publisher(wire.BODIES, 'dynamics/bodies')
        self.cmd_vel = probe.publisher(twist, 'lip_planner/cmd_vel')
        self.footsteps = probe.publisher(wire.PLAN, 'lip_planner/footsteps')
        probe.connect()
        probe.wait(self._answers)

    def send(self, bodies, feet=None):
        self.bodies.publish(write_bodies(bodies_template('world', feet or self.feet), bodies))

    def tick(self, command=None):
        if command:
            self.cmd_vel.publish(command)
        self.send(self.walker.bodies())
        self.probe.wait(self._answered)
        trajectory = read_plan(self.heard['plan'][-1], self.heard['contact_schedule'][-1])
        check(trajectory, self.walker.robot)
        self.walker.follow(trajectory)
        return trajectory

    def until(self, condition, command=None):
        return next(t for t in (self.tick(command) for _ in range(300)) if condition(t))

    def says(self, name, level, text=''):
        name = f'{self.probe.namespace[1:]}/lip_planner: {name}'
        statuses = [status for array in self.diagnostics for status in array.status]
        return any((s.name, s.level[0]) == (name, level) and text in s.message for s in statuses)

    def set(self, name, value):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return self.probe.call(SetParameters, 'lip_planner/set_parameters', request).results[0]

    def _answered(self):
        return all(m and HEADER.stamp(m[-1]) == self.walker.stamp for m in self.heard.values())

    def _answers(self):
        """Tell whether the node has found every subscriber."""
        self.send(self.walker.bodies())
        answered = self.probe.poll(self._answered, 0.2)
        self.walker.stamp += TICK
        return answered


@pytest.fixture
def probe():
    with Probe() as probe:
        yield probe


def xyz(point):
    return [point.x, point.y, point.z]


def keyframes(feet, *points, frame='world'):
    message = MultiDOFJointTrajectory(joint_names=feet)
    message.header.frame_id = frame
    for time, *places in points:
        transforms = [
            Transform(translation=Vector3(x=x, y=y, z=z), rotation=Quaternion(z=0.6, w=0.8))
            for x, y, z in np.array(places, float).tolist()
        ]
        after = Duration(sec=int(time), nanosec=round(time % 1 * SECOND))
        point = MultiDOFJointTrajectoryPoint(transforms=transforms, time_from_start=after)
        message.points.append(point)
    return message


def test_a_quadruped_is_steered_reconfigured_and_fed_bad_input(probe):
    rig = Rig(probe, 'go2')
    forward = Twist(linear=Vector3(x=0.3))
    trajectory = rig.until(lambda t: t.contacts[0].sum() == 2, forward)
    heard = {
        n: deserialize_message(m[-1], message_class(OUTPUTS[n])) for n, m in rig.heard.items()
    }
    assert {message.header.frame_id for message in heard.values()} == {'world'}
    assert heard['plan'].joint_names == ['com', 'cop', *rig.feet]
    assert heard['contact_schedule'].joint_names == rig.feet
    for row, name in enumerate(('com', 'cop')):
        path = trajectory.motion[:, 0, row, :3]
        assert xyz(heard[f'{name}_reference'].point) == pytest.approx(path[0])
        assert np.array_equal([xyz(p.pose.position) for p in heard[f'{name}_path'].poses], path)
    travel = (trajectory.motion[-1, 0, 0] - trajectory.motion[0, 0, 0]) @ [1, 1j, 0, 0]
    assert np.angle(travel) == pytest.approx(1.0, abs=0.02)

    refusal = rig.set('planner.gait', 'tripod')
    assert not refusal.successful
    assert '4 legs' in refusal.reason
    assert rig.set('planner.height', 0.28).successful
    rig.until(lambda t: abs(t.motion[0, 0, 0, 2] - 0.28) < 1e-3, forward)
    rig.until(lambda t: t.contacts.all())

    count, bodies = len(rig.heard['plan']), rig.walker.bodies()
    rig.send(Bodies(bodies.stamp, bodies.poses * np.nan, bodies.twists, bodies.wrenches))
    rig.send(bodies, feet=list('abcd'))
    probe.wait(lambda: rig.says('bodies', Level.ERROR, 'same config'))
    rig.diagnostics.clear()
    probe.wait(lambda: rig.says('bodies', Level.STALE))
    assert len(rig.heard['plan']) == count
    rig.until(lambda _: rig.says('cmd_vel', Level.ERROR), Twist(linear=Vector3(x=float('nan'))))
    assert rig.process.stop() == 0


def test_a_biped_takes_footsteps_and_a_stamped_command_and_reports_a_fall(probe):
    rig = Rig(probe, 'talos', {'planner.stamped_cmd_vel': True}, wire.TWIST_STAMPED)
    start = rig.walker.feet[0].copy()
    goal = start + np.array([0.05, 0.1, 0.0])
    rig.footsteps.publish(keyframes(['left'], (0.9, start), (1.4, goal)))
    rig.until(lambda _: rig.says('footsteps', Level.ERROR, 'not a foot'))
    rig.footsteps.publish(keyframes(rig.feet[:1], (0.9, start), (1.4, goal)))
    trajectory = rig.until(lambda t: not t.contacts.all())
    assert trajectory.at(trajectory.end).foot_positions[0] == pytest.approx(goal)
    assert np.ptp(trajectory.times[np.flatnonzero(np.diff(trajectory.contacts[:, 0])) + 1]) == (
        pytest.approx(0.5 * SECOND)
    )
    rig.footsteps.publish(MultiDOFJointTrajectory())
    rig.until(lambda t: t.contacts.all())

    rig.until(lambda t: not t.contacts.all(), TwistStamped(twist=Twist(angular=Vector3(z=0.2))))
    rig.walker.velocity[:] = 3.0
    rig.tick()
    probe.wait(lambda: rig.says('plan', Level.ERROR, 'capture point'))


def test_the_example_consumer_finds_the_reference_until_the_plan_expires(probe):
    rig, forward = Rig(probe, 'go2'), Twist(linear=Vector3(x=0.3))
    rig.until(lambda t: t.contacts[0].sum() == 2, forward)
    consumer = runpy.run_path(str(EXAMPLE))['PlanConsumer'](probe.node)

    def consumed(trajectory):
        return probe.poll(
            lambda: consumer.plan and stamp_of(consumer.plan) == trajectory.stamp, 0.3
        )

    trajectory = rig.until(consumed, forward)
    for stamp in range(trajectory.stamp, trajectory.stamp + SECOND // 10, 3_000_000):
        theirs, ours = consumer.at(Time(nanoseconds=stamp).to_msg()), trajectory.at(stamp)
        places = np.array([ours.com, ours.cop, *ours.foot_positions])
        assert list(theirs.positions.values()) == pytest.approx(places, abs=2e-3)
        assert theirs.velocities['com'] == pytest.approx(ours.com_velocity, abs=1e-3)
        assert list(theirs.contacts.values()) == list(ours.contacts)
    assert consumer.at(Time(nanoseconds=trajectory.stamp + SECOND // 5).to_msg()) is None


def test_the_example_imports_nothing_of_ours():
    nodes = ast.walk(ast.parse(EXAMPLE.read_text()))
    imports = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
    assert 'import rclpy' in imports
    assert not any('legged_dynamics' in line for line in imports)


def test_a_plan_comes_back_from_its_messages_unchanged():
    walker = PendulumRobot('talos', heading=3.0)
    writer = PlanWriter([foot.name for foot in walker.robot.feet], 'a_frame')
    for plan in walker.walk(2, 0.2, 0.0, 0.4)[::7]:
        data = writer.plan(plan)
        point = deserialize_message(data, MultiDOFJointTrajectory).points[9]
        assert xyz(point.accelerations[2].linear) == list(plan.trajectory.motion[9, 2, 2, :3])
        copy = read_plan(data, writer.contact_schedule(plan))
        assert np.array_equal(copy.times, plan.trajectory.times)
        assert np.array_equal(copy.contacts, plan.trajectory.contacts)
        assert np.exp(1j * copy.motion) == pytest.approx(np.exp(1j * plan.trajectory.motion))


def test_a_foot_swings_for_as_long_as_its_pose_changes():
    a, b, c, d = ((x, 0, 0) for x in range(4))
    points = (1, a, a), (2, b, a), (3, c, b), (4, c, b), (5, d, b)
    data = serialize_message(keyframes(['one', 'two'], *points))
    steps = read_footsteps(data, 'world', now=10 * SECOND)
    assert [
        (s.foot, s.lift_off / SECOND, s.touch_down / SECOND, s.position[0]) for s in steps
    ] == [
        ('one', 11, 13, 2),
        ('one', 14, 15, 3),
        ('two', 12, 13, 1),
    ]
    assert steps[0].heading == pytest.approx(2 * np.arctan2(0.6, 0.8))
    with pytest.raises(MessageError, match="must be in 'odom'"):
        read_footsteps(data, 'odom', now=0)
    with pytest.raises(MessageError, match='a transform for each'):
        read_footsteps(serialize_message(keyframes(['one'], *points)), 'world', now=0)
