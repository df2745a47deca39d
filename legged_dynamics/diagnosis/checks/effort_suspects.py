"""What may be wrong with the efforts: a sign, a unit, or only friction that the URDF lacks."""

from collections.abc import Iterator

import numpy as np

from legged_dynamics.diagnosis.checks.balance import Balance, Suspect
from legged_dynamics.diagnosis.checks.blocks import coarser, rms
from legged_dynamics.diagnosis.checks.findings import Fault, as_unit, rounded
from legged_dynamics.model.mechanism import STICTION

SCALE = 1.4  # a factor beyond what efforts from motor current are honestly off by
JOINT_SCALE = 1.7  # the same for one joint, whose friction counts for more
# In weights times leg lengths: a steady effort, or a varying one, that stands out from friction.
LOADED, VARYING = 0.015, 0.001


class EffortSuspects:
    def __init__(self, balance: Balance) -> None:
        self._balance, self._signals, motion = balance, balance.signals, balance.motion
        efforts = coarser(balance.efforts[balance.kept], 3)
        self._sizes = rms(efforts, 0) / balance.moment
        varying = efforts.std(axis=0) > VARYING * balance.moment
        moving = np.ptp(motion.positions[:, self._signals.leg_joints], axis=0).max() > 0.05
        self.testable = (self._sizes > LOADED) | (varying & moving)
        joints = np.eye(efforts.shape[1])
        self._terms = balance.view(balance.at_joints(-balance.efforts[..., None] * joints))
        # Friction, damping and rotor inertia, each the same for all joints.
        velocities = motion.velocities
        drives = np.tanh(velocities / STICTION), velocities, motion.blocks.rate(velocities)
        self._drives = balance.view(balance.at_joints(np.stack(drives, axis=2)))

    def __iter__(self) -> Iterator[Suspect]:
        balance, terms = self._balance, self._terms
        yield Suspect(self._drives @ balance.fit(self._drives), 3)
        yield from self._all()
        joints = np.array([j for j in np.flatnonzero(self.testable) if self._may_be_flipped(j)])
        for joint in joints:
            yield Suspect(-2 * terms[..., joint], 0, [self._sign(joint)])
        for joint in np.flatnonzero(self._sizes):
            if joint in self._signals.leg_joints:
                yield from self._one(joint)
        if len(joints) > 1:  # a mirrored leg flips several at once
            flipped = joints[balance.fit(terms[..., joints]) < -1.3]
            if 1 < len(flipped) < self.testable.sum():
                faults = [self._sign(joint) for joint in flipped]
                yield Suspect(-2 * terms[..., flipped].sum(axis=2), len(flipped), faults)

    def _all(self) -> Iterator[Suspect]:
        balance, scale = self._balance, self._signals.parameters.joints.effort_scale
        column = self._terms.sum(axis=2)
        evidence = 'Every effort opposes what the weight and the motion need.'
        cure = {'joints.effort_scale': -scale}
        yield Suspect(-2 * column, 0, [Fault('effort_sign', 'joints', evidence, cure=cure)])
        gain = 1 + float(balance.fit(column[..., None])[0])
        if 1 / SCALE < gain < SCALE:
            if self._signals.wrenches is not None:  # with efforts alone, it is a matter of mass
                yield Suspect(column * (gain - 1), 1)
        elif 1 / SCALE < -gain < SCALE:
            return  # that is the sign
        elif abs(gain) * self._sizes.max() > LOADED and (gain > 0 or not balance.light):
            evidence = f'The efforts are {1 / gain:.3g} times what the weight and the motion need.'
            cure = {'joints.effort_scale': rounded(scale * as_unit(gain, 0.04), 3)}
            fault = Fault('effort_units', 'joints', evidence, cure=cure)
            yield Suspect(column * (gain - 1), 1, [fault])

    def _one(self, joint: int) -> Iterator[Suspect]:
        column, name = self._terms[..., joint], self._signals.robot.joint_names[joint]
        gain = 1 + float(self._balance.fit(column[..., None])[0])
        off = not 1 / JOINT_SCALE < gain < JOINT_SCALE
        if off and min(gain, abs(gain - 1) / 2) * self._sizes[joint] > LOADED:
            evidence = f"The effort of '{name}' is {1 / gain:.3g} times what its load needs."
            scale = rounded(self._signals.joint(joint).effort_scale * gain, 3)
            fault = Fault(
                'effort_units', name, evidence, cure={f'joint.{name}.effort_scale': scale}
            )
            yield Suspect(column * (gain - 1), 2, [fault])

    def _may_be_flipped(self, joint: int) -> bool:
        """A small steady effort may be friction or a mass's error, so its changes must tell."""
        return self._sizes[joint] > LOADED or self._balance.follows(-2 * self._terms[..., joint])

    def _sign(self, joint: int) -> Fault:
        name, size = self._signals.robot.joint_names[joint], self._sizes[joint]
        evidence = (
            f"The effort of '{name}', {size * self._balance.moment:.3g} N·m RMS, opposes what its "
            'load and motion need.'
        )
        cure = {f'joint.{name}.effort_scale': -self._signals.joint(joint).effort_scale}
        return Fault('effort_sign', name, evidence, cure=cure)
