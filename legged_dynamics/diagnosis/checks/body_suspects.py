"""What may be wrong with the model's mass and its centre, or with where the IMU finds gravity."""

import math
from collections.abc import Iterator

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.balance import Balance, Suspect
from legged_dynamics.diagnosis.checks.findings import Fault, rounded
from legged_dynamics.diagnosis.checks.imu import mounting_fault
from legged_dynamics.diagnosis.checks.rotations import angle, between
from legged_dynamics.sensing.samples import Mount

MASS = 0.05  # of the robot's: cables, covers and sensors' gains make up less
MASS_BY_EFFORTS = 0.08  # efforts are the cruder scales
MOST_MASS = 1.55  # a larger factor is likelier a wrong unit
CENTRE = 0.035  # leg lengths, of the whole robot's CoM
TILT = math.radians(10)
WEIGH = 'If it stood on its feet alone, correct the URDF.'


class BodySuspects:
    """Mass is added to the link that has the payload, or else to the heaviest."""

    def __init__(self, balance: Balance) -> None:
        self._balance, self._signals = balance, balance.signals
        robot, motion, trunk = balance.robot, balance.motion, balance.trunk
        self._robot, self._payload = robot, balance.signals.parameters.payload
        self._link = self._payload.link or robot.base_link
        if not (self._payload.mass or any(self._payload.com_shift)):
            self._link = max(robot.links, key=robot.description.mass)
        frame = robot.model.frames[robot.frame(self._link)]
        body = robot.model.inertias[frame.parentJoint]
        self._mass, self._centre = body.mass, frame.placement.actInv(body.lever)
        centre = pin.SE3(frame.placement.rotation, body.lever)
        track = motion.track(Mount(self._link, frame.parentJoint, centre))
        force = trunk.force + motion.carried(track, trunk.turning)

        # Standing shows nothing of the centre's height, so only level shifts are tried.
        self._level = track.rotations.mean(axis=0).T[:, :2]
        levers = (track.rotations @ self._level).transpose(0, 2, 1)
        wrenches = np.zeros((len(force), 3, 6))
        wrenches[:, 0, :3], wrenches[:, 1:, 3:] = force, np.cross(levers, force[:, None])
        self._added = balance.view((wrenches @ track.jacobians).transpose(0, 2, 1))
        self._scaled = balance.view(balance.needed)[..., None]
        tipped = np.cross(np.eye(3)[:2], trunk.force[:, None]) @ motion.axes
        tilts = balance.base_inertia @ tipped.transpose(0, 2, 1)
        self._tilts = balance.view(tilts)
        self._pushes = balance.view(tilts * (np.arange(robot.nv) < 6)[:, None])

    def __iter__(self) -> Iterator[Suspect]:
        balance, robot = self._balance, self._robot
        tolerance = MASS_BY_EFFORTS if self._signals.wrenches is None else MASS
        for column, unit in (self._added[..., :1], robot.mass), (self._scaled, 1.0):
            # A steady push, a slope or a crooked IMU moves the CoP too, but leaves a level force.
            # Only a shift that shows with and without that force is the CoM's.
            columns = np.concatenate((column, self._added[..., 1:], self._pushes), axis=2)
            amounts, tilted = balance.fit(columns[..., :3]), balance.fit(columns)
            if np.linalg.norm(tilted[1:3]) < np.linalg.norm(amounts[1:3]):
                amounts = tilted
            share, moment = amounts[0] / unit, self._level @ amounts[1:3]
            shift = float(np.linalg.norm(moment)) / robot.mass
            if not 1 / MOST_MASS < 1 + share < MOST_MASS or shift > 0.4 * robot.leg_length:
                continue
            faults = []
            if abs(share) > tolerance:
                whole = unit == 1.0 or share * robot.mass < -0.7 * self._mass
                faults = [self._mass_fault(share, moment, whole)]
            elif shift > CENTRE * robot.leg_length:
                faults = [self._centre_fault(moment)]
            yield Suspect(columns[..., : len(amounts)] @ amounts, 1.5 + (unit == 1.0) / 2, faults)
        yield from self._tilt()

    def _mass_fault(self, share: float, moment: Array, whole: bool) -> Fault:
        mass, payload = self._robot.mass, self._payload
        evidence = f'The feet carry {mass * (1 + share):.4g} kg, but the model has {mass:.4g} kg.'
        if self._signals.wrenches is None or self._signals.efforts is None:
            sensors = 'efforts' if self._signals.wrenches is None else 'wrenches'
            evidence += f' A scale error in all {sensors} would look the same.'
        total = payload.mass + share * mass
        if whole or abs(total) < MASS * mass / 2:
            cure = {'mass_scale': rounded(self._signals.parameters.mass_scale * (1 + share))}
            if np.linalg.norm(moment) > CENTRE * self._robot.leg_length * mass / 2:
                cure |= self._centre_fault(moment / (1 + share)).cure
        else:
            first = payload.mass * np.array(payload.position) + share * mass * self._centre
            cure = {
                'payload.link': self._link,
                'payload.mass': rounded(total, 3),
                'payload.position': (np.round((first + moment) / total, 3) + 0.0).tolist(),
            }
        return Fault('mass', 'robot', evidence, WEIGH, cure)

    def _centre_fault(self, moment: Array) -> Fault:
        x, y = 1000 * moment @ self._level / self._robot.mass
        evidence = (
            f"The robot's CoM is {x:.0f} mm along x and {y:.0f} mm along y from the model's."
        )
        own = self._mass - self._payload.mass
        shift = (np.round(self._payload.com_shift + moment / own, 4) + 0.0).tolist()
        cure = {'payload.link': self._link, 'payload.com_shift': shift}
        return Fault('com', 'robot', evidence, WEIGH, cure)

    def _tilt(self) -> Iterator[Suspect]:
        """With no IMU, or by a little, gravity may be off: that is the slope of the ground."""
        balance, motion = self._balance, self._balance.motion
        amounts = balance.fit(self._tilts)
        rotation = pin.exp3(np.r_[amounts, 0.0])
        felt, up = balance.trunk.force.mean(axis=0), motion.up.mean(axis=0)
        if motion.by_imu is None or angle(rotation) < TILT:
            yield Suspect(self._tilts @ amounts, 2)
        elif between(rotation @ felt, up) < between(felt, up) - TILT / 2:  # the feet agree
            axes = motion.imu.rotations[0]
            evidence = 'Gravity is at an angle to the forces on the feet'
            fault = mounting_fault(self._signals, axes.T @ rotation @ axes, evidence)
            yield Suspect(self._tilts @ amounts, 2, [fault])
