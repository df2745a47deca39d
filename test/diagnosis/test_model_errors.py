"""A box on weightless telescopic legs, whose forces are known in closed form for any motion."""

import math
import pickle
from dataclasses import fields

import numpy as np
import pinocchio as pin
import pytest
from support import robots
from support.urdfs import X, Y, Z, joint, link, load, urdf

from legged_dynamics.diagnosis.model_errors import ASSUMPTIONS, MEASURES, ModelErrors
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Dynamics, State
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage

MASS, G, HEIGHT, DT, RATE = 14.0, 9.81, 0.4, 0.005, math.tau
WHEEL, NOMINAL = 0.05, np.array([0.36, 0.47, 0.56])
HIPS = np.array([[0.2, 0.15], [0.2, -0.15], [-0.2, 0.15], [-0.2, -0.15]])
FEET = [f'foot{i}' for i in range(4)]
BOX = load(
    urdf(
        link('base', 10.0, inertia=(0.3, 0.4, 0.5)),
        joint('base', 'wheel', axis=Y),
        link('wheel', 2.0, inertia=(0.04, WHEEL, 0.04)),
        *[
            joint('base', name, axis=X, kind='prismatic') + link(name, inertia=(0.01,) * 3)
            for name in ('fore', 'aft')
        ],
        *[
            joint('base', name, f'{x} {y} {-HEIGHT}', Z, (-0.2, 0.2), 'prismatic')
            + link(name, 1e-6, shape='sphere radius="0.0001"')
            for name, (x, y) in zip(FEET, HIPS, strict=True)
        ],
    ),
    feet=FEET,
)
NAMES = [name.removesuffix('_joint') for name in BOX.joint_names]
RMS = math.sqrt(0.5)
SWAY = 0.02


def box_state(t, sway=SWAY, bob=0.0, pitch=0.0, wheel=0.0, reach=0.0, step=0.0):
    wave, slope = math.sin(RATE * t), RATE * math.cos(RATE * t)
    angle, z = pitch * wave, HEIGHT + bob * wave
    axes = pin.rpy.rpyToMatrix(0, angle, 0)
    joints = {'wheel': wheel * wave, 'fore': reach, 'aft': -reach}
    for name, (x, _) in zip(FEET, HIPS, strict=True):
        ground = math.copysign(step / 2, x)
        joints[name] = HEIGHT + (ground - z + x * math.sin(angle)) / math.cos(angle)
    return State(
        pin.SE3ToXYZQUAT(pin.SE3(axes, np.array([sway * wave, 0, z]))),
        np.array([*np.array([sway, 0, bob]) * slope @ axes, 0, pitch * slope, 0]),
        np.array([joints[name] for name in NAMES]),
        np.array([wheel * slope * (name == 'wheel') for name in NAMES]),
    )


def box_wrenches(t, hidden=0.0, squeeze=0.0, **motion):
    """Share out what Newton and Euler ask for. `hidden` is a moment that the model lacks."""
    curve = -(RATE**2) * math.sin(RATE * t)
    force = MASS * np.array(
        [motion.get('sway', SWAY) * curve, 0, G + motion.get('bob', 0) * curve]
    )
    inertia = NOMINAL[1] + 2 * motion.get('reach', 0) ** 2
    moment = (inertia * motion.get('pitch', 0) + WHEEL * motion.get('wheel', 0)) * curve
    state = box_state(t, **motion)
    arms = Dynamics(BOX, state).foot_positions - state.base_pose[:3]
    wrenches = np.zeros((4, 6))
    wrenches[:, 0] = force[0] / 4 - squeeze * np.sign(HIPS[:, 0])
    rest = force[2], moment + hidden - arms[:, 2] @ wrenches[:, 0]
    wrenches[:, 2] = np.linalg.pinv([np.ones(4), -arms[:, 0]]) @ rest
    return wrenches


def estimate(robot, t, state, wrenches, torques=None, efforts=None):
    """Return an exact estimate. Its forces stand for the period that ends at `t`."""
    given = {
        'stamp': round(t * 1e9),
        'efforts': efforts,
        'measured_efforts': np.ones(len(robot.joint_names), bool),
        'state': state,
        'source': 'wrenches',
        'wrenches': wrenches,
        'torques': torques,
    }
    given['sample'] = Sample(*(given.get(field.name) for field in fields(Sample)))
    return Estimate(*(given.get(field.name) for field in fields(Estimate)))


def watch(errors=None, start=1.0, seconds=2.12, hidden=0.0, squeeze=0.0, **motion):
    errors = errors or ModelErrors(BOX, math.inf)
    for t in np.arange(start, start + seconds, DT):
        wrenches = box_wrenches(t - DT / 2, hidden, squeeze, **motion)
        errors.update(estimate(BOX, t, box_state(t, **motion), wrenches))
    return errors


def millimetres(moment):
    return 1000 * moment / (MASS * G)


BREACHES = {
    'A1': ({'hidden': 3.0}, {'A1.moment': 3.0, 'A1.cop': millimetres(3.0)}),
    'A2': (
        {'wheel': 2.0},
        {
            'A2.momentum': WHEEL * 2.0 * RATE * RMS,
            'A2.cop': millimetres(WHEEL * 2.0 * RATE**2 * RMS),
            'A5.moment': WHEEL * 2.0 * RATE**2 * RMS,
        },
    ),
    'A3': ({'reach': 0.3}, {'A3.inertia': 100 * 0.18 * math.sqrt(2) / np.linalg.norm(NOMINAL)}),
    'A4': (
        {'bob': 0.01, 'sway': 0.0},
        {'A4.height': 10 * RMS, 'A4.acceleration': 0.01 * RATE**2 * RMS},
    ),
    'A5': (
        {'pitch': 0.2},
        {
            'A5.spin': 0.2 * RATE * RMS,
            'A5.moment': NOMINAL[1] * 0.2 * RATE**2 * RMS,
            'A5.cop': millimetres(NOMINAL[1] * 0.2 * RATE**2 * RMS),
        },
    ),
    'A6': ({'step': 0.1, 'squeeze': 20.0}, {'A6.spread': 100.0, 'A6.cop': millimetres(4.0)}),
}
NEGLIGIBLE = {'mm': 0.3, 'N': 0.1, 'N·m': 0.05, 'N·m·s': 1e-3, '%': 0.01, 'm/s²': 0.01}


def test_a_pendulum_breaks_nothing():
    errors = watch()
    assert max(errors.rms[f'{name}.cop'] for name in (*ASSUMPTIONS, 'CD', 'SRBD', 'LIP')) < 0.1
    assert not any(status.level for status in errors.statuses())
    assert 'is the LIP' in errors.statuses()[0].message


@pytest.mark.parametrize('broken', BREACHES)
def test_only_the_broken_assumption_shows(broken):
    motion, expected = BREACHES[broken]
    rms = watch(**motion).rms
    for key, measure in MEASURES.items():
        if key in expected:
            assert rms[key] == pytest.approx(expected[key], rel=0.12 if 'height' in key else 0.04)
        elif measure.subject in ASSUMPTIONS:
            assert rms[key] < NEGLIGIBLE.get(measure.unit, 1e-3), key


@pytest.mark.parametrize(
    ('broken', 'motion', 'failing'),
    [
        ('A1', {'hidden': 3.0}, {'CD', 'SRBD', 'LIP'}),
        ('A2', {'wheel': 2.0}, {'SRBD', 'LIP'}),
        ('A3', {'reach': 1.2, 'pitch': 0.02}, {'SRBD', 'LIP'}),
        ('A4', {'bob': 0.08, 'sway': 0.06}, {'LIP'}),
        ('A5', {'pitch': 0.2}, {'LIP'}),
        ('A6', {'step': 0.1, 'squeeze': 20.0}, {'LIP'}),
    ],
)
def test_the_models_that_assume_it_fail_and_blame_it(broken, motion, failing):
    statuses = {status.name: status for status in watch(seconds=1.2, **motion).statuses()}
    assert {name for name in ('CD', 'SRBD', 'LIP') if statuses[name].level} == failing
    assert {name for name in ASSUMPTIONS if statuses[name].level} == {broken}
    assert all(f'most is {broken}' in statuses[name].message for name in {'verdict', *failing})


def test_the_past_fades_and_memory_stays_constant():
    errors = watch(ModelErrors(BOX, memory=0.2), seconds=0.5, hidden=3.0)
    size = len(pickle.dumps(errors))
    watch(errors, start=-5.0, seconds=2.0)  # time has also run backwards
    assert errors.rms['A1.moment'] < 0.1
    assert len(pickle.dumps(errors)) < 1.2 * size


def test_without_forces_there_is_no_verdict():
    errors = ModelErrors(BOX)
    for t in np.arange(0, 0.5, DT):
        assert errors.update(estimate(BOX, t, box_state(t), None)) is None
    assert errors.statuses() == []


@pytest.mark.parametrize('extra', [0.0, 0.5])
def test_a_fixed_leg_is_judged_by_its_efforts(extra):
    mass, length, inertia = 2.0, 0.3, 0.01
    arm = link('arm', mass, f'0 0 {-length}', inertia=(inertia,) * 3)
    foot = joint('arm', 'foot', '0 0 -0.5') + link('foot', 0, shape='sphere radius="0.02"')
    text = urdf(link('base'), joint('base', 'arm', axis=Y), arm, foot)
    robot = load(text, base_type='fixed', feet=['foot'])
    errors = ModelErrors(robot)
    for t in np.arange(0, 1, DT):
        angle = 0.5 * math.sin(RATE * (t - DT / 2))
        torque = -(mass * length**2 + inertia) * RATE**2 * angle
        torques = np.array([torque + mass * G * length * math.sin(angle)])
        motion = 0.5 * np.array([[math.sin(RATE * t)], [RATE * math.cos(RATE * t)]])
        state = State(robot.standing_state().base_pose, np.zeros(6), *motion)
        errors.update(estimate(robot, t, state, np.zeros((1, 6)), torques, torques + extra))
    assert errors.rms == {'leg.torque': pytest.approx(extra, abs=0.02)}
    assert [status.name for status in errors.statuses()] == ['verdict', 'leg']


def test_a_simulated_trot_obeys_centroidal_dynamics_best():
    robot, stages = robots.robot('go2'), [Stage(0.2), Stage(1.5, (0.5, 0, 0))]
    errors = ModelErrors(robot, math.inf)
    for _ in simulate(robot, robots.parameters('go2'), stages, errors.update):
        pass
    rms = errors.rms
    assert rms.keys() == MEASURES.keys()
    assert 3 * rms['CD.cop'] < min(rms['SRBD.cop'], rms['LIP.cop'])
    assert 3 * rms['CD.angular'] < rms['SRBD.angular']
