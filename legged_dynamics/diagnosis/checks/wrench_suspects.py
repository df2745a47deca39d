"""What may be wrong with the feet's sensors: sign, axes, scale, offset, or whose they are."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import combinations
from typing import Any

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.balance import Balance, Suspect
from legged_dynamics.diagnosis.checks.findings import Fault, as_unit, rounded
from legged_dynamics.diagnosis.checks.rotations import SQUARE, angle, described, turned
from legged_dynamics.diagnosis.checks.signals import Signals

SCALE = 1.18  # a factor beyond honest calibration
MASS_LIKE = 1.5  # a factor on all feet that is likelier a wrong mass, unless efforts can tell
TURN = math.radians(25)
OFFSET = 0.04  # weights; for a torque, at a quarter of the leg length
CROSSTALK = 0.3  # of its load: what a real sensor may show on its other axes

AXES = ('force.x', 'force.y', 'force.z', 'torque.x', 'torque.y', 'torque.z')
# Single axes, the torques, the forces, and left-handed axes.
FLIPS = [1 - 2 * flipped for flipped in np.eye(6)] + [np.repeat([1, -1], 3), np.repeat([-1, 1], 3)]
FLIPS += [np.r_[d, sign * d] for d in 1 - 2 * np.eye(3) for sign in (1, -1)]


class WrenchSuspects:
    def __init__(self, balance: Balance) -> None:
        self._balance, self._signals, self._feet = balance, balance.signals, balance.robot.feet
        jacobians, wrenches = balance.sensor_jacobians, balance.wrenches
        every = range(len(self._feet))
        # Reading `j` taken as axis `i`: a linear map `Q` of a foot's wrench has the effect
        # `terms · Q`.
        self._terms = [
            balance.view(-jacobians[:, f, :, :, None] * wrenches[:, f, None, None, :]).reshape(
                *balance.residual.shape, 36
            )
            for f in every
        ]
        self._offsets = [balance.view(jacobians[:, f]) for f in every]
        self._swaps = {
            (a, b): balance.view(
                (jacobians[:, a] - jacobians[:, b]) @ (wrenches[:, a] - wrenches[:, b])[..., None]
            )[..., 0]
            for a, b in combinations(every, 2)
        }
        self._groups = [[f] for f in every] + [list(every)] * (len(every) > 1)

    def __iter__(self) -> Iterator[Suspect]:
        for feet in self._groups:
            terms = sum(self._terms[foot] for foot in feet)
            yield from self._scales(feet, terms)
            yield from self._axes(feet, terms)
            yield from self._offset(feet)
        pairs = list(self._swaps)
        # Left for right, or front for rear, swaps two pairs at once.
        twice = [[a, b] for a, b in combinations(pairs, 2) if not set(a) & set(b)]
        for swaps in [[pair] for pair in pairs] + twice:
            evidence = "Each one's wrench fits the other's leg."
            faults = [swap_fault(self._signals, *pair, evidence) for pair in swaps]
            yield Suspect(sum(self._swaps[pair] for pair in swaps), len(swaps) - 1, faults)

    def _scales(self, feet: list[int], terms: Any) -> Iterator[Suspect]:
        balance = self._balance
        yield Suspect(terms @ (-2 * np.eye(6)).ravel(), 0, [sign_fault(self._signals, feet)])
        parts = {'wrench': np.ones(6)}
        if all(self._feet[foot].flat for foot in feet):
            parts |= {'torque': np.repeat([0.0, 1.0], 3), 'force': np.repeat([1.0, 0.0], 3)}
        for part, axes in parts.items():
            column = terms @ np.diag(axes).ravel()
            gain = 1 + float(balance.fit(column[..., None])[0])
            whole = len(feet) > 1 and self._signals.efforts is None and part != 'torque'
            limit = MASS_LIKE if whole or part == 'torque' else SCALE
            faults = []
            if not 1 / limit < gain < limit:
                if not self._plausible(feet, gain if part != 'torque' else 1.0):
                    continue
                reads = f'The {part} on {self._whose(feet)} reads {1 / gain:.3g} times'
                cure = scaled(self._signals, feet, 1 + axes * (as_unit(gain, 0.04) - 1))
                evidence = f"{reads} what the robot's weight and motion need."
                faults = [
                    Fault('wrench_scale', _subject(self._signals, feet), evidence, cure=cure)
                ]
            elif whole:
                continue
            yield Suspect(column * (gain - 1), 1 + (part != 'wrench'), faults)

    def _plausible(self, feet: list[int], gain: float) -> bool:
        """Refuse a gain that only silences a sensor, or makes a load of its noise."""
        balance = self._balance
        forces = balance.wrenches[balance.kept][:, feet, :3]
        steady, size = np.linalg.norm(forces.mean(axis=0)), np.linalg.norm(forces.std(axis=0))
        return bool(steady > size / 4 and abs(gain) * steady > 0.05 * balance.robot.weight)

    def _axes(self, feet: list[int], terms: Any) -> Iterator[Suspect]:
        balance, signals, subject = self._balance, self._signals, _subject(self._signals, feet)
        options = [(rotation, np.ones(6)) for rotation in SQUARE]
        options += [(np.eye(3), signs) for signs in FLIPS]
        options += [(rotation, -np.ones(6)) for rotation in SQUARE[1:]]
        maps = np.array([(_both(rotation) * signs).ravel() for rotation, signs in options])
        changes = terms @ (maps - np.eye(6).ravel()).T
        best = int((balance.costs(changes) + 1e-3 * np.arange(len(maps))).argmin())
        square, signs = options[best]
        rotation, change = square, changes[..., best]
        for _ in range(3):
            turns = [(_both(pin.skew(axis) @ rotation) * signs).ravel() for axis in np.eye(3)]
            rotation = pin.exp3(balance.fit(terms @ np.transpose(turns), change)) @ rotation
            change = terms @ (_both(rotation) * signs - np.eye(6)).ravel()

        for turn, result, freedom in (square, changes[..., best], 1), (rotation, change, 4):
            cure, found = scaled(signals, feet, signs) if signs.min() < 0 else {}, []
            if angle(turn) > TURN:
                found.append(f'is turned {described(turn)} against its frame')
                for foot in feet:
                    key = f'wrench.{self._feet[foot].name}.rotation'
                    cure[key] = turned(signals.wrench(foot).rotation, turn)
            if signs.min() < 0:
                flipped = ', '.join(np.array(AXES)[signs < 0]) if signs.max() > 0 else 'every axis'
                found.append(f'has the wrong sign on {flipped}')
            evidence = f'The sensor of {self._whose(feet)} {" and ".join(found)}.'
            # Standing, only what turns the load itself is clear of the sensor's crosstalk.
            loads = balance.wrenches[balance.kept][:, feet, :3].mean(axis=0)
            moved = np.linalg.norm(loads * signs[:3] @ turn.T - loads) / np.linalg.norm(loads)
            if not found:
                yield Suspect(result, freedom)
            elif moved > TURN or not self._steady(feet):
                yield Suspect(
                    result, freedom, [Fault('wrench_axes', subject, evidence, cure=cure)]
                )

    def _offset(self, feet: list[int]) -> Iterator[Suspect]:
        balance, robot = self._balance, self._balance.robot
        count = 6 if any(self._feet[foot].flat for foot in feet) else 3
        columns = np.concatenate([self._offsets[foot][..., :count] for foot in feet], axis=2)
        amounts = balance.fit(columns)
        offsets = np.pad(amounts.reshape(-1, count), ((0, 0), (0, 6 - count)))
        share = robot.weight / len(self._feet)
        # Under a steady load, an offset can stand in for any other fault.
        steady = self._steady(feet)
        far_fetched = len(feet) > 1 or abs(amounts).max() > 0.8 * share
        if steady and far_fetched and self._signals.efforts is None:
            return
        faults = [f for pair in zip(feet, offsets, strict=True) for f in self._offset_fault(*pair)]
        yield Suspect(columns @ amounts, len(amounts) * (2 if steady else 0.5), faults)

    def _offset_fault(self, foot: int, offset: Array) -> Iterator[Fault]:
        balance, robot, name = self._balance, self._balance.robot, self._feet[foot].name
        levers = np.repeat([1.0, robot.leg_length / 4], 3)
        readings, most = balance.wrenches[:, foot], OFFSET * robot.weight * levers
        lifted = balance.motion.stance[:, foot] < 0.01
        if lifted.mean() > 0.05:
            # What the sensor reads in the air must bear the fit out.
            idle = np.median(readings[lifted], axis=0)
            shown = np.where(idle * offset > 0, np.minimum(abs(idle), abs(offset)), 0.0)
        else:
            load = np.median(readings[:, :3], axis=0) - offset[:3]
            across = np.r_[1 - (load / np.linalg.norm(load)) ** 2, 1, 1, 1]
            shown = abs(offset) - CROSSTALK * np.linalg.norm(load) * across * levers
        if (shown > most).any():
            own, axis = self._signals.wrench(foot), int((shown / most).argmax())
            reads = f'{offset[axis]:.3g} N{"·m" * (axis > 2)} on {AXES[axis]}'
            evidence = f"The sensor of '{name}' reads {reads} with no load."
            cure = {f'wrench.{name}.offset': rounded(own.offset + offset / own.scale, 3)}
            yield Fault('wrench_offset', name, evidence, 'Zero it in the air.', cure)

    def _steady(self, feet: list[int]) -> bool:
        """Tell whether some foot's load hardly changes."""
        loads = np.linalg.norm(self._balance.forces[self._balance.kept][:, feet], axis=2)
        return bool((loads.std(axis=0) < 0.3 * loads.mean(axis=0)).any())

    def _whose(self, feet: list[int]) -> str:
        return 'each foot' if len(feet) > 1 else f"'{self._feet[feet[0]].name}'"


def sign_fault(signals: Signals, feet: Sequence[int]) -> Fault:
    subject = _subject(signals, feet)
    whose = 'every foot' if len(feet) > 1 else f"'{subject}'"
    evidence = f'The ground seems to pull on {whose}: its sensor has the opposite sign.'
    return Fault('wrench_sign', subject, evidence, cure=scaled(signals, feet, -np.ones(6)))


def swap_fault(signals: Signals, a: int, b: int, evidence: str, frames: bool = True) -> Fault:
    """Give each foot the other's topic and calibration. With `frames`, each keeps its frame."""
    sensors, names = signals.sensors.wrenches, [foot.name for foot in signals.robot.feet]
    cure: dict[str, Any] = {}
    for foot, other in (a, b), (b, a):
        key, mine, theirs = sensors[foot].key, signals.wrench(foot), signals.wrench(other)
        for name in (item.name for item in fields(mine) if item.name not in ('frame', 'rotation')):
            if getattr(theirs, name) not in (None, getattr(mine, name)):
                cure[f'{key}.{name}'] = getattr(theirs, name)
        cure[f'{key}.topic'] = sensors[other].topic
        if frames:
            cure[f'{key}.frame'] = sensors[foot].mount.link
    evidence = f"The topics of '{names[a]}' and '{names[b]}' are swapped. {evidence}"
    return Fault('swapped_feet', f'{names[a]}, {names[b]}', evidence, cure=cure)


def scaled(signals: Signals, feet: Sequence[int], gains: Array) -> dict[str, Any]:
    """Return the parameters that multiply some feet's readings by a gain for each axis."""
    cure = {}
    for foot in feet:
        scale = [rounded(value) for value in gains * signals.wrench(foot).scale]
        key = f'{signals.sensors.wrenches[foot].key}.scale'
        cure[key] = scale if np.ptp(scale) else scale[0]
    return cure


def _subject(signals: Signals, feet: Sequence[int]) -> str:
    return 'feet' if len(feet) > 1 else signals.robot.feet[feet[0]].name


def _both(rotation: Array) -> Array:
    """Return the map that turns a force and a torque alike."""
    both = np.zeros((6, 6))
    both[:3, :3] = both[3:, 3:] = rotation
    return both
