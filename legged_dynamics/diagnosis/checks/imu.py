"""The IMU against gravity, against itself and against the legs."""

import math

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.balance import Balance
from legged_dynamics.diagnosis.checks.blocks import coarser, rms
from legged_dynamics.diagnosis.checks.findings import Fault, Results, as_unit, rounded
from legged_dynamics.diagnosis.checks.motion import Motion
from legged_dynamics.diagnosis.checks.rotations import angle, between, described, squared, turned
from legged_dynamics.diagnosis.checks.signals import Signals

SCALE = 1.25  # a factor that no bias explains
STEEPEST = math.radians(30)  # ground; a smaller tilt is left to the balance of forces
ASKEW = math.radians(38)  # about the vertical, which the legs show only roughly
BRIEF = 2.5  # s: a shorter run needs a wider angle than that
TURNING = 0.02  # rad/s: less is lost in a gyroscope's bias
SWAY = 0.08  # m/s², RMS: enough to tell which way the IMU faces
AGREEMENT = 0.45  # the correlation at which two signals are taken to be one


def accelerometer(motion: Motion) -> Results:
    signals, gravity = motion.signals, motion.robot.gravity
    if signals.imu_mount is None:
        yield 'The IMU: there is none.'
    if signals.acceleration is None:
        return
    topic, own = signals.sensors.imu.topic, signals.parameters.imu
    force = motion.blocks.smooth(motion.from_imu(signals.acceleration))
    size = float(np.linalg.norm(coarser(force, 8), axis=1).mean())
    gain = as_unit(gravity / size)
    if _opposed(motion):
        gain = -gain
    if 1 / SCALE < gain < SCALE:
        return
    evidence = f'On average {topic} reads {math.copysign(size, gain):.4g} upward, not {gravity:g}.'
    if size < 0.7 * rms(np.linalg.norm(motion.blocks.mean(signals.acceleration), axis=1)) / 2:
        advice = 'Have the driver leave gravity in the acceleration.'
        yield Fault('imu_units', topic, evidence, advice, signals.without(topic))
    else:
        cure = {'imu.accelerometer_scale': rounded(own.accelerometer_scale * gain)}
        yield Fault('imu_units', topic, evidence, cure=cure)


def orientation(motion: Motion) -> Results:
    signals = motion.signals
    if signals.orientation is None or signals.acceleration is None:
        return
    blocks = motion.blocks
    up, felt = (blocks.smooth(blocks.mean(x)) for x in (_ups(signals), signals.acceleration))
    if (apart := between(up.mean(axis=0), felt.mean(axis=0))) > STEEPEST / 2:
        topic = signals.sensors.imu.topic
        yield Fault(
            'imu_orientation',
            topic,
            f'The orientation on {topic} is {math.degrees(apart):.0f}° from the gravity it feels.',
            'It should be x, y, z, w, in a world whose z is up.',
            {'imu.use_orientation': False},
        )


def gyroscope(motion: Motion) -> Results:
    """Compare sizes, which do not depend on the mounting."""
    signals, blocks = motion.signals, motion.blocks
    if signals.turning is None:
        return
    read = blocks.smooth(blocks.mean(signals.turning))
    if signals.orientation is None and _tumbled(motion):
        yield "The gyroscope's scale: the robot did not stay on its feet."
        return
    if signals.orientation is None:
        witness, margin = 'the legs show', 8.0
        own = np.einsum('bij,bj->bi', motion.imu.jacobians[:, 3:, 6:], motion.velocities)
        true = blocks.smooth(motion.by_legs.turning + own)
    else:
        witness, margin = 'its orientation shows', 1.6
        true = blocks.smooth(_orientation_rate(motion))
    fast, real = (float(np.median(np.linalg.norm(x, axis=1))) for x in (read, true))
    if fast > margin * real + 2 * TURNING:
        gain = as_unit(real / fast, 0.2) if real / fast > 0.1 else math.pi / 180
    elif real > margin * fast + 5 * TURNING and signals.orientation is not None:
        gain = as_unit(real / fast, 0.2) if fast else 0.0
    else:
        gain = 1.0
    if signals.orientation is not None and real > 2 * TURNING:
        gain *= -1 if np.mean(read * true) < -AGREEMENT * rms(read) * rms(true) else 1
    topic = signals.sensors.imu.topic
    if gain and gain != 1:
        sign = ', the other way' if gain < 0 else ''
        evidence = f'{topic} turns at about {fast:.3g}, where {witness} {real:.3g} rad/s{sign}.'
        cure = {'imu.gyroscope_scale': rounded(signals.parameters.imu.gyroscope_scale * gain, 7)}
        yield Fault('imu_units', topic, evidence, cure=cure)
    elif real < TURNING:
        yield "The gyroscope's scale: the trunk did not turn."


def mounting(motion: Motion) -> Results:
    """Gravity gives the IMU's tilt, and the trunk's sway the way it faces."""
    signals, smooth = motion.signals, motion.blocks.smooth
    if signals.imu_mount is None:
        return
    readings = _ups(signals) if signals.acceleration is None else signals.acceleration
    felt, up = smooth(motion.from_imu(readings)).mean(axis=0), smooth(motion.up).mean(axis=0)
    tilt = between(felt, up)
    rotation = pin.Quaternion.FromTwoVectors(felt, up).matrix()
    yaw = _yaw(motion, rotation)
    if tilt < STEEPEST and abs(yaw or 0.0) < ASKEW:
        if yaw is None:
            yield 'Which way the IMU faces about the vertical: the trunk did not sway enough.'
        return
    weighs = signals.wrenches is not None or signals.efforts is not None
    lying = _tumbled(motion) or not motion.erect.any() or (weighs and Balance(motion, False).light)
    if lying:
        yield "The IMU's mounting: the robot did not stay on its feet."
        return
    axes = motion.imu.rotations[0]
    rotation = axes.T @ pin.exp3(up * (yaw or 0.0)) @ rotation @ axes
    if yaw is None:  # any turn about the vertical will do, so take one that is square
        options = [
            rotation @ pin.exp3(axes.T @ felt / np.linalg.norm(felt) * turn)
            for turn in np.linspace(0, math.pi / 2, 46)
        ]
        rotation = min(options, key=lambda option: angle(squared(option, math.pi).T @ option))
    evidence = (
        f'Gravity is {math.degrees(tilt):.0f}° from where the feet put it'
        if tilt >= STEEPEST
        else 'The sway that it feels is at an angle to what the legs do'
    )
    yield mounting_fault(signals, squared(rotation, STEEPEST * 2 / 3), evidence)


def mounting_fault(signals: Signals, rotation: Array, evidence: str) -> Fault:
    assert signals.imu_mount is not None
    return Fault(
        'imu_mounting',
        signals.sensors.imu.topic,
        f"The IMU is turned {described(rotation)} against '{signals.imu_mount.link}'. {evidence}.",
        'If the robot stood upright, correct that frame.',
        {'imu.rotation': turned(signals.parameters.imu.rotation, rotation)},
    )


def _yaw(motion: Motion, levelling: Array) -> float | None:
    """Return the turn about the vertical that best fits the IMU to the legs, if one is clear."""
    signals, smooth, legs = motion.signals, motion.blocks.smooth, motion.by_legs
    if signals.acceleration is None:
        return None
    felt = smooth(motion.from_imu(signals.acceleration)) @ levelling.T
    expected = smooth(legs.force + motion.carried(motion.imu, legs.turning))
    a, b = ((x - x.mean(axis=0)) @ [1, 1j, 0] for x in (coarser(felt, 1), coarser(expected, 1)))
    sizes, shared = (rms(abs(a)), rms(abs(b))), np.mean(a.conj() * b)
    least = max(AGREEMENT, 3.0 / math.sqrt(len(a)))  # a short run correlates by chance
    clear = min(sizes) > SWAY and abs(shared) > least * sizes[0] * sizes[1]
    yaw = float(np.angle(shared))
    doubtful = ASKEW <= abs(yaw) < ASKEW * math.sqrt(BRIEF / motion.blocks.seconds)
    return yaw if clear and not doubtful else None


def _tumbled(motion: Motion) -> bool:
    """Tell whether gravity moved around the robot, rather than sitting at a wrong angle."""
    if motion.signals.acceleration is None:
        return False
    felt = coarser(motion.blocks.smooth(motion.from_imu(motion.signals.acceleration)), 5)
    apart = [between(each, np.median(felt, axis=0)) for each in felt]
    return bool(np.percentile(apart, 90) > STEEPEST / 2)


def _opposed(motion: Motion) -> bool:
    """Tell whether the legs side with the orientation against the accelerometer."""
    signals = motion.signals
    if signals.orientation is None or signals.acceleration is None:
        return False
    up, felt = (motion.from_imu(x).mean(axis=0) for x in (_ups(signals), signals.acceleration))
    return max(between(up, -felt), between(up, motion.up.mean(axis=0))) < STEEPEST


def _ups(signals: Signals) -> Array:
    """Return the world's z in the IMU's axes, by its orientation."""
    assert signals.orientation is not None
    x, y, z, w = signals.orientation.T
    return np.c_[2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z]


def _orientation_rate(motion: Motion) -> Array:
    quaternions = motion.signals.orientation
    assert quaternions is not None
    flips = np.sum(quaternions[1:] * quaternions[:-1], axis=1) < 0
    means = motion.blocks.mean(quaternions * np.cumprod(np.r_[1, 1 - 2 * flips])[:, None])
    rates = motion.blocks.rate(means)
    vector = means[:, 3:] * rates[:, :3] - rates[:, 3:] * means[:, :3]
    return np.asarray(2 * (vector - np.cross(means[:, :3], rates[:, :3])))
