import math

import yaml
from support import robots
from support.ros import Probe
from visualization_msgs.msg import Marker

from legged_dynamics.estimation.bodies import COM, bodies_template, write_bodies
from legged_dynamics.parameters import find_config
from legged_dynamics.planning import Planner
from legged_dynamics.ros.plan_messages import PlanWriter
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Message
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage

MARKERS = 'visualization_msgs/msg/MarkerArray'
GROUPS = {
    *('com', 'com_velocity', 'angular_momentum', 'forces', 'friction_cones', 'support', 'cop'),
    *('capture_point', 'pendulum', 'cop_reference', 'cop_path', 'com_path', 'footsteps', 'swings'),
    'joint_loads',
}


def mid_stride():
    """Return the bodies of a trotting Go2, and what the other nodes would publish then."""
    robot, parameters = robots.robot('go2'), robots.parameters('go2')
    planner, moments = Planner(robot, parameters), []

    def note(estimate):
        planner.command(0.5, 0.0, 0.0)
        if (bodies := estimate.bodies) and (plan := planner.update(bodies)):
            moments.append((bodies, plan, estimate.torques))

    for _ in simulate(robot, parameters, [Stage(0.8, (0.5, 0, 0))], note):
        pass
    bodies, plan, torques = [m for m in moments if not m[1].at(m[1].stamp).contacts.all()][-1]
    feet = [foot.name for foot in robot.feet]
    writer, efforts = PlanWriter(feet, 'odom'), wire.joint_state(robot.joint_names, 'effort')
    spin = wire.Template(wire.VECTOR, ['odom']).write(bodies.stamp, (0.0, 0.2, 0.0))
    others = [
        Message('dynamics/estimated_torques', efforts.type, efforts.write(bodies.stamp, torques)),
        Message('dynamics/centroidal_momentum/angular', wire.VECTOR, spin),
        Message('lip_planner/contact_schedule', wire.SCHEDULE, writer.contact_schedule(plan)),
        Message('lip_planner/plan', wire.PLAN, writer.plan(plan)),
    ]
    return bodies, bodies_template('odom', feet), others


def test_markers_come_with_their_inputs_and_go_with_them():
    bodies, template, others = mid_stride()
    shown = {}

    def groups(*messages):
        """Publish, and return what rviz would now show."""
        probe.publish(messages)
        while arrays:
            for marker in arrays.pop(0).markers:
                shown[marker.ns, marker.id] = marker
                if marker.action == Marker.DELETE:
                    del shown[marker.ns, marker.id]
        return {group for group, _ in shown}

    def snapshot():
        return Message('dynamics/bodies', wire.BODIES, write_bodies(template, bodies))

    with Probe() as probe:
        node = probe.start('marker', {'frame_prefix': 'left/'}, find_config('go2'))
        arrays = probe.listen(MARKERS, 'markers')
        probe.wait(lambda: groups(snapshot(), *others) == GROUPS)
        for marker in shown.values():
            assert min(marker.scale.x, marker.scale.y, marker.scale.z, marker.color.a) > 0
            assert marker.lifetime.sec == marker.pose.orientation.w == 1
        com, knee = shown['com', 0], shown['joint_loads', 2]
        assert (com.header.frame_id, com.pose.position.x) == ('odom', bodies.poses[COM, 0])
        assert (knee.header.frame_id, knee.frame_locked) == ('left/FL_calf', True)

        empty = [
            Message(each.topic, each.type, wire.Template(each.type, ['odom'], [0, 0]).write(1))
            for each in others[2:]
        ]
        probe.wait(lambda: not groups(snapshot(), *empty))
        bodies.poses[COM, 0] = math.nan
        left = {'forces', 'friction_cones', 'support', 'cop'}
        probe.wait(lambda: groups(snapshot()) == left)
        probe.wait(lambda: not groups())

        inlet = probe.publisher(wire.BODIES, 'dynamics/bodies')
        probe.node.destroy_subscription(next(iter(probe.node.subscriptions)))
        probe.wait(lambda: not inlet.get_subscription_count())
        assert node.stop() == 0


def test_the_layout_listens_in_the_robots_namespace():
    layout = yaml.safe_load(find_config('go2').with_name('legged_dynamics.rviz').read_text())
    _, robot, markers = layout['Visualization Manager']['Displays']
    assert markers['Topic']['Value'] == 'markers'
    assert robot['Description Topic']['Value'] == 'robot_description'
    assert robot['Description Topic']['Durability Policy'] == 'Transient Local'
