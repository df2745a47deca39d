"""The estimator against MuJoCo's truth, the textbook methods and the hardware recordings."""

from dataclasses import replace
from functools import cache

import numpy as np
import pinocchio as pin
import pytest
from support import recordings, robots
from support.scoring import estimated, read, score, sensor_set
from support.trot import open_loop_trot

from benchmarks.textbook import best_errors
from legged_dynamics.model import Dynamics, load_robot
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage


@cache
def trot(name):
    robot, parameters = robots.robot(name), robots.parameters(name, {'simulator.seed': 3})
    truths = list(open_loop_trot(robot, parameters, 4))
    return truths, read(robot, parameters, truths)


def estimates(name, sensors, readings=None):
    parameters = robots.parameters(name, sensor_set(sensors))
    return estimated(robots.robot(name), parameters, readings or trot(name)[1])


@pytest.mark.parametrize('name', ['go2', 'solo12', 'anymal_c'])
def test_beats_the_textbook_on_a_trot(name):
    truths, readings = trot(name)
    torque, force = best_errors(robots.robot(name), truths, readings)
    sensed, driven = (score(truths, estimates(name, s)) for s in ('wrenches', 'efforts'))
    assert sensed.torque < 0.8 * torque
    assert driven.force < 0.9 * force
    for result in (sensed, driven):
        assert result.contacts > 0.98
        assert result.drift < 0.01
        assert abs(result.height) < 0.003


@pytest.mark.parametrize(
    ('sensors', 'torque', 'force', 'contacts', 'drift'),
    [
        ('efforts, one-axis feet', 0.03, 0.12, 0.99, 0.01),
        ('neither', 0.3, 0.25, 0.97, 0.02),
        ('no velocities', 0.2, 0.03, 0.99, 0.01),
        ('IMU with orientation', 0.1, 0.03, 0.99, 0.01),
        ('no IMU', 0.12, 0.05, 0.99, 0.1),
        ('odometry', 0.1, 0.03, 0.99, 0.002),
        ('positions alone', 0.85, 0.85, 0.85, 0.15),
    ],
)
def test_each_set_of_sensors(sensors, torque, force, contacts, drift):
    result = score(trot('go2')[0], estimates('go2', sensors))
    assert result.torque < torque
    assert result.force < force
    assert result.contacts > contacts
    assert result.drift < drift


def test_one_axis_sensors_in_raw_counts_tell_contact():
    truths, readings = trot('go2')
    counts = [replace(r, wrenches=r.wrenches * 7 + 300) for r in readings]
    assert score(truths, estimates('go2', 'efforts, one-axis feet', counts)).contacts > 0.98


def test_modelled_forces_stay_in_their_friction_cones():
    forces = np.array([e.wrenches[:, :3] for e in estimates('go2', 'neither')])
    friction = robots.parameters('go2').friction_coefficient
    assert (np.hypot(forces[..., 0], forces[..., 1]) <= friction * forces[..., 2] + 1e-9).all()


def test_imu_biases_do_not_become_drift():
    truths, readings = trot('go2')
    biased = [
        replace(
            r,
            angular_velocity=r.angular_velocity + np.array([0.01, -0.01, 0]),
            acceleration=r.acceleration + 0.1,
        )
        for r in readings
    ]
    result = score(truths, estimates('go2', 'wrenches', biased))
    assert result.drift < 0.02
    assert abs(result.height) < 0.005


def test_jitter_in_the_stamps_costs_no_accuracy():
    truths, readings = trot('go2')
    jitter = np.random.default_rng(0).integers(-400_000, 400_000, len(readings)).tolist()
    uneven = [replace(r, stamp=r.stamp + j) for r, j in zip(readings, jitter, strict=True)]
    even, jittered = (score(truths, estimates('go2', 'wrenches', r)) for r in (readings, uneven))
    assert jittered.torque < 1.05 * even.torque


def test_moving_and_turning_the_world_changes_nothing_in_the_body():
    readings = trot('go2')[1][:600]
    shift = pin.SE3(pin.rpy.rpyToMatrix(0, 0, 2.0), np.array([1e3, -2e3, 30.0]))
    moved = [
        replace(r, base_pose=pin.SE3ToXYZQUAT(shift * pin.XYZQUATToSE3(r.base_pose)))
        for r in readings
    ]
    here, there = (estimates('go2', 'odometry', rows)[-1] for rows in (readings, moved))
    assert there.torques == pytest.approx(here.torques, abs=1e-6)
    assert there.cop == pytest.approx(shift.act(here.cop), abs=1e-6)
    assert there.capture_point == pytest.approx(shift.act(here.capture_point), abs=1e-6)
    assert there.link_wrench(0) == pytest.approx(here.link_wrench(0), abs=1e-6)


def test_torques_obey_the_momentum_identity():
    """On clean signals they equal `ṗ − Cᵀq̇ + G − Jᵀf`, with `p = M q̇` differenced directly."""
    robot = robots.robot('go2')
    parameters = robots.parameters('go2', {**sensor_set('odometry'), 'simulator.noise.scale': 0})
    truths = trot('go2')[0]
    ours = estimated(robot, parameters, read(robot, parameters, truths))
    dynamics, momentum, errors = Dynamics(robot), 0.0, []
    for truth, estimate in zip(truths, ours, strict=True):
        d = dynamics.update(truth.state)
        before, momentum = momentum, d.mass_matrix @ d.velocity
        rest = d.generalized_gravity - d.coriolis_matrix.T @ d.velocity
        expected = (momentum - before) / 0.002 + rest - d.generalized_force(truth.wrenches)
        errors.append(np.abs(estimate.torques - expected[6:]).max())
    assert np.median(errors[500:]) < 0.1  # N·m, of about 10


@pytest.mark.parametrize('imu_link', ['', 'imu_link'])
def test_a_biped_with_its_imu_on_the_base_or_upside_down_on_the_torso(imu_link):
    overrides = {**sensor_set('wrenches'), 'simulator.sensors.imu_link': imu_link}
    robot, parameters, ours = robots.robot('talos'), robots.parameters('talos', overrides), []
    ticks = simulate(robot, parameters, [Stage(0.3), Stage(2.7, (0.2, 0, 0))], ours.append)
    truths = [tick.truth for tick in ticks]
    # While it first learns the noise, too, the robot stands and the torques are steady.
    assert (
        max(abs(e.torques - t.torques).max() for e, t in zip(ours[:140], truths, strict=False))
        < 30
    )
    result = score(truths, ours)
    assert result.drift < 0.02
    assert result.contacts > 0.97
    assert result.torque < 0.2


def test_a_step_is_followed():
    ground = {'simulator.ground.step_height': 0.08, 'simulator.ground.step_distance': 0.4}
    parameters = robots.parameters('go2', {**ground, 'planner.step_height': 0.13})
    ours = []
    stages = [Stage(0.3), Stage(4.5, (0.25, 0, 0))]
    *_, last = simulate(load_robot(parameters), parameters, stages, ours.append)
    assert last.truth.foot_positions[:, 2].min() > 0.07
    assert ours[-1].state.base_pose[2] == pytest.approx(last.truth.state.base_pose[2], abs=0.01)


def test_leg_hop():
    knee, force = recordings.hop_errors()
    assert knee < 0.18
    assert force < 1.65


def test_icub_walk():
    assert recordings.walk_error() < 0.02


def test_close_stamps_cause_no_torque_spike():
    """The iCub's stamps are at times 0.3 ms apart. Its largest motor gives under 100 N·m."""
    assert max(np.abs(e.torques).max() for e in recordings.replayed('icub_walk')) < 100
