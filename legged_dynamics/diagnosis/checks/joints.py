"""Positions in the wrong unit or range, and velocities that disagree with them."""

import math
from collections.abc import Iterator

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.blocks import Blocks, rms
from legged_dynamics.diagnosis.checks.findings import Fault, Results, as_unit, rounded
from legged_dynamics.diagnosis.checks.signals import Signals
from legged_dynamics.diagnosis.reach import widest

DEGREE = math.pi / 180
OVERREACH = 0.5  # rad past a limit: URDFs often give narrower ones than the real stops
MOVING = 0.1  # rad/s, RMS: enough to compare a velocity with its position
DISAGREEMENT = 0.3  # of the motion


def position_units(signals: Signals) -> Results:
    robot, positions = signals.robot, signals.positions
    wrong = _outside(signals, positions)
    wrong &= ~_outside(signals, positions * DEGREE) & (abs(positions).max(axis=0) > math.pi)
    suspects = np.flatnonzero(wrong)
    if not len(suspects):
        return
    gains = _velocity_gains(signals, positions * DEGREE)
    for joint in suspects[:1] if len(suspects) > 1 else suspects:
        name, shared = robot.joint_names[joint], len(suspects) > 1
        key = 'joints' if shared else f'joint.{name}'
        own = signals.parameters.joints if shared else signals.joint(joint)
        cure = {f'{key}.position_scale': rounded(own.position_scale * DEGREE, 7)}
        if gains and np.median([gains[j] for j in suspects]) < math.sqrt(DEGREE):
            cure[f'{key}.velocity_scale'] = rounded(own.velocity_scale * DEGREE, 7)
        reach = positions[abs(positions[:, joint]).argmax(), joint]
        evidence = f"'{name}' reads {reach:.4g}, which is in its range only as degrees"
        evidence += f', and so do {len(suspects) - 1} more joints.' if shared else '.'
        yield Fault('position_units', 'joints' if shared else name, evidence, cure=cure)


def position_ranges(signals: Signals) -> Results:
    robot, positions = signals.robot, signals.positions
    for joint in np.flatnonzero(_outside(signals, positions, 50)):
        if joint not in signals.leg_joints or not positions[:, joint].any():
            continue
        name, own = robot.joint_names[joint], signals.joint(joint)
        evidence = (
            f"'{name}' is at {np.median(positions[:, joint]):.2f}, far outside its limits of "
            f'{robot.lower_limits[joint]:.2f} to {robot.upper_limits[joint]:.2f}.'
        )
        advice = f"Correct the URDF's axis or limits, or 'joint.{name}.position_offset'."
        cure = {}
        if not _outside(signals, -positions)[joint]:
            cure = {f'joint.{name}.position_scale': -own.position_scale}
        yield Fault('position_range', name, evidence, advice, cure)


def velocities(signals: Signals) -> Results:
    if signals.velocities is None:
        yield 'Velocities: the driver gives none, or only zeros.'
        return
    names = signals.robot.joint_names
    rates, reported = _compared(signals, signals.positions)
    given = np.nan_to_num(signals.velocities).any(axis=0)
    given[signals.leg_joints] = True
    least = np.full(len(names), 3 * MOVING)  # necks and hands are often crudely measured
    least[signals.leg_joints] = MOVING
    moving = given & (rms(rates, 0) > least)
    # A driver's filter delays its velocities, which is no fault.
    delayed = [reported, (reported + np.roll(reported, -1, 0)) / 2]
    error = np.min([rms(rates - values, 0) for values in delayed], axis=0)
    wrong = given & (error > least + DISAGREEMENT * rms(rates, 0))
    wrong |= moving & (error > 2 * DISAGREEMENT * rms(rates, 0))
    if not wrong.any():
        if not moving.any():
            yield "Velocities' signs and units: no joint moved."
        return
    if wrong.sum() > max(moving.sum() / 2, 1):
        groups = [('joints', 'joints', signals.parameters.joints.velocity_scale, wrong | moving)]
    else:
        groups = [
            (names[j], f'joint.{names[j]}', signals.joint(j).velocity_scale, np.array([j]))
            for j in np.flatnonzero(wrong)
        ]
    for subject, key, scale, chosen in groups:
        yield from _velocity_fault(subject, key, scale, rates[:, chosen], reported[:, chosen])


def _velocity_fault(
    subject: str, key: str, scale: float, rates: Array, reported: Array
) -> Iterator[Fault]:
    whose = 'The velocities' if subject == 'joints' else f"The velocities of '{subject}'"
    agreement = float(np.mean(rates * reported) / (rms(rates) * rms(reported) + 1e-12))
    if abs(agreement) > 0.85:
        gain = as_unit(math.copysign(rms(rates) / rms(reported), agreement))
        evidence = f"{whose} are {1 / gain:.3g} times the positions' rate of change."
        cure = {f'{key}.velocity_scale': rounded(scale * gain)}
        yield Fault('velocity_mismatch', subject, evidence, cure=cure)
    else:
        evidence = f"{whose} are {rms(rates - reported):.2f} rad/s RMS from the positions' rate."
        advice = 'Check their order and unit in the driver.'
        yield Fault(
            'velocity_mismatch', subject, evidence, advice, {'joints.use_velocities': False}
        )


def _outside(signals: Signals, positions: Array, percentile: float = 90) -> Array:
    """Tell which joints spend a good part of their time well past a limit."""
    robot = signals.robot
    lower = np.maximum(robot.lower_limits, -widest(robot))
    upper = np.minimum(robot.upper_limits, widest(robot))
    excess = np.maximum(lower - positions, positions - upper).clip(0.0)
    return np.asarray(np.percentile(excess, percentile, axis=0) > OVERREACH)


def _compared(signals: Signals, positions: Array) -> tuple[Array, Array]:
    """Return the positions' rates and the reported velocities, smoothed alike."""
    assert signals.velocities is not None
    blocks = Blocks(signals)
    rates = blocks.rate(blocks.mean(np.unwrap(positions, axis=0)))
    return blocks.smooth(rates), blocks.smooth(blocks.mean(signals.velocities))


def _velocity_gains(signals: Signals, positions: Array) -> list[float]:
    """Return roughly what would bring each velocity to its position's rate, or to rest."""
    if signals.velocities is None:
        return []
    rates, reported = _compared(signals, positions)
    return list(np.maximum(rms(rates, 0), MOVING / 4) / (rms(reported, 0) + 1e-12))
