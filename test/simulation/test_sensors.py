from dataclasses import replace

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore
from support import robots

from legged_dynamics.simulation.driver import Driver
from legged_dynamics.simulation.sensors import Sensors
from legged_dynamics.simulation.world import World

TYPES = get_typestore(Stores.ROS2_JAZZY)


@pytest.fixture(scope='module')
def truth():
    world = World(robots.robot('go2'), robots.parameters('go2'))
    return [world.step(np.ones(12)) for _ in range(10)][-1]


def sensors(overrides=None):
    return Sensors(robots.robot('go2'), robots.parameters('go2', overrides).simulator)


def published(truth, **options):
    """Return the messages of one exact sample by topic, as another library reads them."""
    overrides = {f'simulator.sensors.{name}': value for name, value in options.items()}
    driver = Driver(robots.robot('go2'), robots.parameters('go2', overrides))
    messages = driver.messages(sensors({'simulator.noise.scale': 0}).read(truth))
    assert {message.topic: message.type for message in messages} == driver.topics
    return {m.topic: TYPES.deserialize_cdr(m.data, m.type) for m in messages}


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def test_noise_has_the_documented_size(truth):
    noisy, mass = sensors(), robots.robot('go2').mass
    samples = [noisy.read(truth) for _ in range(1000)]

    def errors(name, exact):
        return np.array([getattr(sample, name) for sample in samples]) - exact

    assert errors('positions', truth.state.positions).std() == pytest.approx(2e-4, rel=0.05)
    assert errors('velocities', truth.state.velocities).std() == pytest.approx(0.05, rel=0.05)
    assert errors('efforts', truth.torques).std() == pytest.approx(0.008 * mass, rel=0.05)
    forces = errors('wrenches', truth.sensed_wrenches)[..., :3]
    assert forces.std() == pytest.approx(0.05 * mass, rel=0.05)
    bias = errors('acceleration', truth.imu[7:]).mean(axis=0)
    assert bias == pytest.approx(noisy.imu_bias[3:], abs=0.006)
    assert abs(bias).max() > 0.01


def test_the_seed_decides_the_noise(truth):
    first, again, other = (sensors({'simulator.seed': s}).read(truth).efforts for s in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()


def test_a_delayed_sample_comes_late_with_its_own_stamp(truth):
    delayed = sensors({'simulator.sensors.delay': 0.004})
    samples = [delayed.read(replace(truth, stamp=n * 2_000_000)) for n in range(1, 5)]
    assert [sample and sample.stamp for sample in samples] == [None, None, 2_000_000, 4_000_000]


def test_messages_carry_the_readings_with_joint_states_last(truth):
    robot, messages = robots.robot('go2'), published(truth, odometry=True)
    assert list(messages)[-1] == 'joint_states'
    assert {message.header.stamp.nanosec for message in messages.values()} == {truth.stamp}
    joints, imu, odometry = messages['joint_states'], messages['imu'], messages['odometry']
    assert joints.name == list(robot.joint_names)
    assert joints.position == pytest.approx(truth.state.positions)
    assert joints.velocity == pytest.approx(truth.state.velocities)
    assert joints.effort == pytest.approx(np.ones(12))
    inertial = [*xyz(imu.angular_velocity), *xyz(imu.linear_acceleration)]
    assert [*xyz(imu.orientation), imu.orientation.w, *inertial] == pytest.approx(truth.imu)
    assert xyz(odometry.pose.pose.position) == pytest.approx(truth.state.base_pose[:3])
    assert xyz(odometry.twist.twist.angular) == pytest.approx(truth.state.base_twist[3:])
    for foot, wrench in zip(robot.feet, truth.sensed_wrenches, strict=True):
        message = messages[f'wrench/{foot.name}']
        assert message.header.frame_id == foot.name
        assert [*xyz(message.wrench.force), *xyz(message.wrench.torque)] == pytest.approx(wrench)


def test_a_driver_with_encoders_alone(truth):
    messages = published(truth, feet='none', imu='none', velocities=False, efforts=False)
    (joints,) = messages.values()
    assert [len(joints.position), len(joints.velocity), len(joints.effort)] == [12, 0, 0]


def test_one_axis_feet_and_a_raw_imu(truth):
    messages = published(truth, feet='one_axis', imu='raw')
    wrench = messages[f'wrench/{robots.robot("go2").feet[0].name}'].wrench
    assert truth.sensed_wrenches[0, 2] > 1
    assert [*xyz(wrench.force), *xyz(wrench.torque)] == [
        0,
        0,
        truth.sensed_wrenches[0, 2],
        0,
        0,
        0,
    ]
    assert messages['imu'].orientation_covariance[0] == -1
    assert xyz(messages['imu'].orientation) == [0, 0, 0]
