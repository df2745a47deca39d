"""The equations of motion, term by term: `M q̈ + h − Sᵀτ − Jᵀf` should vanish.

Each wiring fault changes that residual in its own way, and nearly linearly. The cost of a residual
is its negative log-likelihood when each row has an unknown variance, so a row that is poorly
modelled cannot drown one that tells.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.blocks import coarser
from legged_dynamics.diagnosis.checks.findings import Fault
from legged_dynamics.diagnosis.checks.motion import Motion, Trunk
from legged_dynamics.model import Dynamics, State
from legged_dynamics.sensing.samples import Mount

# What a sound robot leaves in a row, in weights, or weights times leg lengths.
FORCE_FLOOR, MOMENT_FLOOR, JOINT_FLOOR = 0.01, 0.005, 0.001
LEVEL_ROWS, LEAN = [0, 1, 3, 4], 6.0  # honest errors may leave so many floors in their means
SLOW = 6  # the second, slower view of each row, in which errors of timing average out
FOLLOWS = 0.4  # a fall in cost: a row's variance down by a third
GLITCH = 8.0  # times the usual peak of the residual: one bad message
LIGHT = 0.4  # weights
LEAST_BLOCKS = 20
UNLOADED = 0.2  # of the feet's usual load: below it the robot is held, flying or lying


@dataclass(frozen=True)
class Suspect:
    """One explanation of the residual. It has no faults if it is within honest error."""

    change: Array  # (times, rows): what correcting it adds to the residual
    freedom: float  # how many numbers were fitted
    faults: Sequence[Fault] = field(default_factory=list)


class Balance:
    """`view` turns generalized forces (blocks, nv, …) into residual terms (times, rows, …)."""

    def __init__(self, motion: Motion, use_imu: bool = True) -> None:
        self.motion, self.signals, self.robot = motion, motion.signals, motion.robot
        signals, robot, blocks = self.signals, self.robot, motion.blocks
        self.base = base = 6 * robot.floating
        self.moment = robot.weight * robot.leg_length
        self.trunk = self._trunk(use_imu)
        self.needed, self.base_inertia = self._inverse_dynamics()
        self.efforts = np.zeros_like(motion.positions)
        if signals.efforts is not None:
            self.efforts = blocks.mean(signals.efforts)
        unexplained = self.needed + self.at_joints(robot.losses(motion.velocities) - self.efforts)

        floors = np.repeat([FORCE_FLOOR * robot.weight, MOMENT_FLOOR * self.moment], 3)[:base]
        floors = np.r_[floors, np.full(len(robot.joint_names), JOINT_FLOOR * self.moment)]
        known = np.r_[[True] * base, signals.measured_efforts & (signals.efforts is not None)] > 0
        self._rows = (self._about_ground() / floors[:, None])[:, known]
        if signals.wrenches is None:
            self.forces = self._eliminate_forces(unexplained)
        else:
            self.wrenches = blocks.mean(signals.wrenches)  # (blocks, feet, 6), in sensor axes
            self.to_trunk, below = self._sensors()
            self.sensor_jacobians = motion.jacobians.transpose(0, 1, 3, 2) @ self.to_trunk
            self.forces = (self.to_trunk[:, :, :3] @ self.wrenches[..., None])[..., 0]
            unexplained -= np.einsum('bfnk,bfk->bn', self.sensor_jacobians, self.wrenches) + below
        loads = np.linalg.norm(self.forces, axis=2).sum(axis=1)
        loaded = np.convolve(loads, np.ones(25), 'full')[12:-12]  # flight belongs to a gait
        standing = blocks.usable & motion.erect & (loaded >= UNLOADED * np.percentile(loaded, 90))
        sizes = np.linalg.norm(self._rows @ unexplained[..., None], axis=(1, 2))
        standing &= sizes <= GLITCH * np.percentile(sizes, 95)
        self.stood = standing.sum() >= LEAST_BLOCKS
        self.kept = standing if self.stood else blocks.usable
        # Light feet are held up, or their sensors read too little.
        self.light = robot.floating and loads[self.kept].mean() < LIGHT * robot.weight
        self.residual = self.view(unexplained)

    @property
    def carried(self) -> float:
        """The share of the weight that the feet's forces hold up."""
        up = self.trunk.force[self.kept].mean(axis=0)
        return float(
            self.forces[self.kept].sum(axis=1).mean(axis=0) @ up / (up @ up) / self.robot.mass
        )

    def steady(self, feet: list[int]) -> bool:
        """Tell whether the load on one of some feet hardly changes."""
        loads = np.linalg.norm(self.forces[self.kept][:, feet], axis=2)
        return bool((loads.std(axis=0) < 0.3 * loads.mean(axis=0)).any())

    def at_joints(self, torques: Array) -> Array:
        """Return joint torques (blocks, joints, …) as generalized forces."""
        return np.concatenate(
            (np.zeros((len(torques), self.base, *torques.shape[2:])), torques), 1
        )

    def view(self, forces: Array) -> Array:
        terms = self._rows @ forces.reshape(*forces.shape[:2], -1)
        fast = coarser(terms[self.kept], 3)
        self._split = len(fast)
        both = np.concatenate((fast, coarser(fast, SLOW)))
        return both.reshape(*both.shape[:2], *forces.shape[2:])

    def costs(self, changes: Array) -> Array:
        """Return the cost that each of some changes (times, rows, …) would leave."""
        return np.asarray(
            np.log(self._variances((self.residual.T + changes.T).T)).sum(axis=(0, 1))
        )

    def follows(self, change: Array) -> bool:
        """Tell whether a change explains how the residual varies, and not just its mean."""
        before, after = (
            x[: self._split].var(axis=0) for x in (self.residual, self.residual + change)
        )
        return bool(np.log((1 + before) / (1 + after)).sum() > FOLLOWS)

    def fit(self, columns: Array, change: Array | float = 0.0) -> Array:
        """Return the amounts of some terms (times, rows, k) that best cancel the residual."""
        left = residual = self.residual + change
        sizes = self._split, len(residual) - self._split
        for _ in range(5):
            weights = np.repeat((self._variances(left).T * sizes).T ** -0.5, sizes, axis=0)
            A = (columns * weights[..., None]).reshape(-1, columns.shape[2])
            normal = A.T @ A
            normal += np.diag(normal.diagonal() * 1e-6 + 1e-30)
            amounts = np.linalg.solve(normal, -A.T @ (residual * weights).ravel())
            left = residual + columns @ amounts
        return amounts

    @property
    def leanings(self) -> Array:
        """Terms (times, rows, k) of steady level forces and moments, as a crooked IMU leaves."""
        rows = np.eye(self.residual.shape[1])[:, LEVEL_ROWS[: self.base]]
        return np.broadcast_to(rows, (len(self.residual), *rows.shape))

    def forgiven(self, changes: Array) -> Array:
        """Return some changes (times, rows, k), each with the honest leanings that suit it."""
        leanings = self.leanings[0]
        left = self.residual.mean(axis=0)[:, None] + changes.mean(axis=0)
        return changes - leanings @ (leanings.T @ left).clip(-LEAN, LEAN)

    def _variances(self, residual: Array) -> Array:
        parts = np.split(residual * residual, [self._split])
        return np.array([1.0 + part.mean(axis=0) for part in parts])

    def _about_ground(self) -> Array:
        """Return maps that take the base's rows to the ground, where level forces have no lever.

        Real sensors measure those forces worst.
        """
        motion = self.motion
        maps = np.tile(np.eye(self.robot.nv), (len(motion.positions), 1, 1))
        if self.base:
            heights = np.einsum('bfi,bi->bf', motion.points, motion.up).min(axis=1)
            levers = np.cross(motion.up[:, None] * heights[:, None, None], np.eye(3))
            maps[:, :3, :3] = maps[:, 3:6, 3:6] = motion.axes
            maps[:, 3:6, :3] = levers @ motion.axes
        return maps

    def _trunk(self, use_imu: bool) -> Trunk:
        motion, gravity = self.motion, self.robot.gravity
        if not self.robot.floating:
            still = np.zeros((len(motion.positions), 3))
            return Trunk(still, still + np.array([0.0, 0.0, gravity]))
        trunk = (use_imu and motion.by_imu) or motion.by_legs
        # An accelerometer that reads a few per cent high must not pass for mass.
        felt = np.linalg.norm(coarser(motion.blocks.smooth(trunk.force), 8), axis=1).mean()
        return Trunk(trunk.turning, trunk.force * (gravity / felt))

    def _inverse_dynamics(self) -> tuple[Array, Array]:
        motion, trunk, rate = self.motion, self.trunk, self.motion.blocks.rate
        twists = np.c_[np.zeros_like(trunk.turning), trunk.turning @ motion.axes]
        linear = (trunk.force - [0.0, 0.0, self.robot.gravity]) @ motion.axes
        accelerations = np.c_[linear, rate(twists[:, 3:]), rate(motion.velocities)]
        dynamics, needed, inertia = Dynamics(self.robot), [], []
        for twist, positions, velocities, acceleration in zip(
            twists, motion.positions, motion.velocities, accelerations, strict=True
        ):
            dynamics.update(State(motion.pose, twist, positions, velocities))
            needed.append(dynamics.inverse_dynamics(acceleration[6 - self.base :]))
            inertia.append(dynamics.mass_matrix[:, :3].copy())
        return np.array(needed), np.array(inertia)

    def _eliminate_forces(self, unexplained: Array) -> Array:
        """Keep only what no forces at the feet could explain, and return the likeliest forces."""
        rows = self.robot.contact_rows
        effects = self._rows @ self.motion.jacobians[:, rows].transpose(0, 2, 1)
        inverse = np.linalg.pinv(effects, rcond=1e-6) @ self._rows
        self._rows = self._rows - effects @ inverse
        wrenches = np.zeros((len(effects), *rows.shape))
        wrenches[:, rows] = (inverse @ unexplained[..., None])[..., 0]
        return wrenches[..., :3]

    def _sensors(self) -> tuple[Array, Array]:
        """Return the maps from readings to the feet's wrenches, and what `mass_below` adds."""
        motion, robot, maps = self.motion, self.robot, []
        below = np.zeros_like(self.needed)
        for index, (foot, sensor) in enumerate(
            zip(robot.feet, self.signals.sensors.wrenches, strict=True)
        ):
            rotations, lowered = motion.rotations[:, index], np.eye(6)
            if sensor.frame == foot.contact_frame:
                lowered[3:, :3] = pin.skew(np.array([0.0, 0.0, foot.radius]))
            else:
                frame = robot.model.frames[sensor.frame]
                rotations = motion.track(Mount('', frame.parentJoint, frame.placement)).rotations
            turned = rotations[:, None] @ sensor.transform.reshape(2, 3, 6)
            maps.append(lowered @ turned.reshape(-1, 6, 6))
            weight = self.signals.wrench(index).mass_below * self.trunk.force
            below += np.einsum('bin,bi->bn', motion.jacobians[:, index, :3], weight)
        return np.stack(maps, axis=1), below
