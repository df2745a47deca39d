"""One simulated trot with a payload, read through sensors that have faults planted in them."""

import copy

import numpy as np
import pinocchio as pin
import pytest
from support import robots

from benchmarks.calibration import torque_error
from legged_dynamics.cli.main import main
from legged_dynamics.diagnosis.calibration import calibrate, calibration_text
from legged_dynamics.diagnosis.calibration.calibrator import CalibrationError
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters, updated
from legged_dynamics.parameters.files import read_values
from legged_dynamics.recording.writer import write_bag
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage
from legged_dynamics.simulation.driver import Driver

POSITION = [0.08, -0.03, 0.1]
PAYLOAD = {'payload.mass': 2.0, 'payload.position': POSITION}
FRICTION = {'joint.RR_calf_joint.friction': 0.3}
STANDING = 550  # samples
NO_FEET, NO_EFFORTS = {'simulator.sensors.feet': 'none'}, {'simulator.sensors.efforts': False}


@pytest.fixture(scope='module')
def ticks():
    parameters = robots.parameters('go2', PAYLOAD | FRICTION)
    stages = [Stage(1.1), Stage(1.5, (0.5, 0, 0)), Stage(1.5, (0, 0.2, 0.8))]
    return list(simulate(load_robot(parameters), parameters, stages))


def sent(ticks, values=None, plant=lambda readings: None):
    driver = Driver(robots.robot('go2'), robots.parameters('go2', values))
    for tick in ticks:
        readings = copy.deepcopy(tick.readings)
        plant(readings)
        yield from ((message, readings.stamp) for message in driver.messages(readings))


def records(*arguments):
    return [(message.topic, message.data, at) for message, at in sent(*arguments)]


def fit(ticks, values, plant=lambda readings: None, mass=None):
    parameters = robots.parameters('go2', values)
    return calibrate(load_robot(parameters), parameters, records(ticks, values, plant), mass)


def assert_finds(calibration, expected):
    """Just these are found, each within four of its own deviations, and those are small."""
    found = {correction.name: correction for correction in calibration.corrections}
    assert found.keys() == expected.keys()
    for name, (value, most) in expected.items():
        assert (abs(found[name].value - value) <= 4 * found[name].deviation + 1e-9).all(), name
        assert found[name].deviation.max() < most, name


def test_the_command_finds_a_payload_and_the_torques_recover(ticks, tmp_path, capsys):
    write_bag(tmp_path / 'bag', sent(ticks))
    assert main(['calibrate', str(tmp_path / 'bag'), '--config', 'go2']) == 0
    (tmp_path / 'found.yaml').write_text(capsys.readouterr().out, 'utf-8')
    found = read_values(tmp_path / 'found.yaml')
    assert found.keys() == {*PAYLOAD, *FRICTION}
    assert found['payload.mass'] == pytest.approx(2.0, abs=0.1)
    assert np.linalg.norm(np.subtract(found['payload.position'], POSITION)) < 0.02
    assert found['joint.RR_calf_joint.friction'] == pytest.approx(0.3, abs=0.05)

    # Forces from the model alone are the ones that a payload on the trunk upsets.
    messages, truth = records(ticks[:900]), {t.truth.stamp: t.truth.torques for t in ticks}
    before, after, best = (
        torque_error(load_parameters('go2', values | {'contact_source': 'model'}), messages, truth)
        for values in ({}, found, PAYLOAD | FRICTION)
    )
    assert after < 1.1 * best < before


def test_a_right_config_is_left_alone(ticks):
    calibration = fit(ticks, PAYLOAD | FRICTION)
    assert not calibration.corrections
    assert 'wrench.FL_foot.scale' in map(str, calibration.confirmed)
    assert 'ros__parameters' not in calibration_text(calibration)


def test_many_errors_at_once_replace_what_was_configured(ticks):
    offset, turn = np.array([3, -2, 8, 0, 0.3, 0]), pin.rpy.rpyToMatrix(0, 0.06, 0)

    def plant(readings):
        readings.wrenches[0] = readings.wrenches[0] / 2.4 + offset
        readings.wrenches[1] = (readings.wrenches[1].reshape(2, 3) @ turn).ravel()
        readings.efforts /= 0.04
        readings.efforts[4] /= 1.3

    configured = {
        'payload.mass': 0.5,
        'payload.position': [-0.1, 0.1, 0],
        'wrench.FL_foot.scale': 2.0,
        'wrench.FL_foot.offset': [0, 0, 5, 0, 0, 0],
        'joints.effort_scale': 0.05,
        'joint.FR_thigh_joint.effort_scale': 1.1,
        'joint.RR_calf_joint.friction': 0.1,
    }
    expected = {
        'payload.mass': (2.0, 0.05),
        'payload.position': (POSITION, 0.03),
        'wrench.FL_foot.scale': (2.4, 0.02),
        'wrench.FL_foot.offset': (offset, 0.1),
        'wrench.FR_foot.rotation': ([0, 0.06, 0], 0.005),
        'joints.effort_scale': (0.04, 0.0004),
        'joint.FR_thigh_joint.effort_scale': (1.3, 0.03),
        'joint.RR_calf_joint.friction': (0.3, 0.04),
    }
    assert_finds(fit(ticks, configured, plant), expected)


def test_raw_counts_become_newtons(ticks):
    gains, zeros = np.array([3, 4, 40, 0.5]), [20, 100, -300, 5]

    def plant(readings):
        readings.wrenches[:, 2] = readings.wrenches[:, 2] * gains + zeros

    expected = {'payload.mass': (2.0, 0.05), 'payload.position': (POSITION, 0.03)}
    for foot, gain, zero in zip(robots.robot('go2').feet, gains, zeros, strict=True):
        expected[f'wrench.{foot.name}.scale'] = 1 / gain, 0.01 / gain
        expected[f'wrench.{foot.name}.offset'] = [0, 0, zero, 0, 0, 0], 0.3 * gain
    assert_finds(fit(ticks, FRICTION | {'simulator.sensors.feet': 'one_axis'}, plant), expected)


def test_a_urdf_that_is_light_all_over_is_not_blamed_on_the_sensors(ticks):
    calibration = fit(ticks, PAYLOAD | FRICTION | {'mass_scale': 0.9})
    assert_finds(calibration, {'mass_scale': (1.0, 0.005)})


def test_a_faint_coordinate_is_no_rival_of_another(ticks):
    near = {'payload.mass': 1.0, 'payload.position': [0.154, -0.06, 0.135]}
    expected = {'payload.mass': (2.0, 0.05), 'payload.position': (POSITION, 0.03)}
    assert_finds(fit(ticks, near | FRICTION), expected)


def test_a_wrong_centre_of_mass_is_not_a_payload(ticks):
    calibration = fit(ticks, {'payload.com_shift': [0.03, 0, 0], **PAYLOAD, **FRICTION} | NO_FEET)
    (correction,) = calibration.corrections
    parameters = robots.parameters('go2', PAYLOAD | {'payload.com_shift': [0.03, 0, 0]})
    mended = load_robot(updated(parameters, {correction.name: correction.value.tolist()}))
    right = load_robot(robots.parameters('go2', PAYLOAD))
    assert mended.model.inertias[1].lever == pytest.approx(right.model.inertias[1].lever, abs=1e-3)


def test_standing_leaves_out_the_height_and_friction_and_says_how_to_move(ticks):
    calibration = fit(ticks[:STANDING], FRICTION)
    expected = {'payload.mass': (2.0, 0.1), 'payload.position': ([*POSITION[:2], 0], 0.02)}
    assert_finds(calibration, expected)
    untold = set(map(str, calibration.untold))
    assert {'payload.position (z)', 'joint.FL_hip_joint.friction'} <= untold
    assert 'Roll and pitch' in ' '.join(calibration_text(calibration).replace('#', '').split())


def test_mass_and_effort_scale_need_motion_or_weighing(ticks):
    calibration = fit(ticks[:STANDING], NO_FEET | FRICTION)
    assert not calibration.corrections
    assert {'payload.mass', 'joints.effort_scale'} in [
        set(map(str, r)) for r in calibration.rivals
    ]
    weighed = fit(ticks[:STANDING], NO_FEET | FRICTION, mass=robots.robot('go2').mass + 2.0)
    assert [each.name for each in weighed.corrections] == [*PAYLOAD]


def flipped(readings):
    readings.wrenches[0] *= -1


@pytest.mark.parametrize(
    ('count', 'values', 'plant', 'complaint'),
    [
        (0, {}, lambda readings: None, 'joint_states'),
        (200, {}, lambda readings: None, 'under a second'),
        (800, NO_FEET | NO_EFFORTS, lambda readings: None, 'has neither'),
        (1200, PAYLOAD, flipped, 'FL_foot.scale comes out with the opposite sign'),
    ],
)
def test_data_that_cannot_be_fitted_is_refused(ticks, count, values, plant, complaint):
    with pytest.raises(CalibrationError, match=complaint):
        fit(ticks[:count], values, plant)


def test_a_recorded_leg_has_friction_in_its_knee(capsys):
    folder = robots.shared('recordings/leg_hop')
    options = [
        '--urdf',
        folder / 'robot.urdf',
        '--set',
        'base_type=fixed',
        '--set',
        'feet=contact',
    ]
    assert main(['calibrate', *map(str, (folder / 'bag', *options))]) == 0
    output = capsys.readouterr().out
    assert 'joint.KFE.friction' in output
    assert 'payload' not in output
