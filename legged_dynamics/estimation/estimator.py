"""One estimator for whatever sensors a robot has.

Everything rests on the momentum `p = M q̇`, whose rate is `ṗ = τ + Jᵀf + Cᵀq̇ − G`. Since
`Ṁ = C + Cᵀ`, what the motors and the feet must supply over one sample is

    τ + Jᵀf = Δp/Δt − Cᵀq̇ + G = M Δq̇/Δt + C q̇ + G

The observer runs on `Δq̇` rather than `Δp`, where each joint's noise is its own. Measured forces
then give `τ`, efforts give `f`, and both together leave the external torques.
"""

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.base import Base, OdometryBase
from legged_dynamics.estimation.contacts import Contacts, LoadCells
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.estimation.footing import FootingBase
from legged_dynamics.estimation.forces import EffortForces, MeasuredForces, ModelForces, grounded
from legged_dynamics.estimation.inertial import InertialBase
from legged_dynamics.estimation.motion import Motion
from legged_dynamics.estimation.sources import Sources
from legged_dynamics.estimation.torques import Torques
from legged_dynamics.model import Dynamics, Robot, State
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.wire import SECOND

GAP = 0.25  # s: after a longer one, the motion before it says nothing
SLOW_WORK = 0.0295  # s: how often noise is learnt, and an IMU's base corrected by the feet
SLOW_SAMPLES = 0.007  # s: it is done at every sample, if samples are this far apart

BASES = {base.source: base for base in (Base, FootingBase, InertialBase, OdometryBase)}


class Estimator:
    """Call `update` for a sample's answer, and `correct` once that answer is on its way."""

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self.sources = Sources(robot, parameters)
        self._robot, self._joints = robot, slice(6 * robot.floating, None)
        self._dynamics, self._motion = Dynamics(robot), Motion(robot)
        self._contacts, self._torques = Contacts(robot), Torques(robot)
        self._lowest, self._cells = Contacts(robot), LoadCells(robot)
        self._normal = [0.0] * len(robot.feet)  # by efforts or kinematics, to teach the load cells
        self._measured = MeasuredForces(robot, parameters)
        self._from_efforts = EffortForces(robot)
        self._from_model = ModelForces(robot, parameters.friction_coefficient)
        self._rubs = bool(robot.friction.any() or robot.damping.any())
        self._base: Base | None = None
        self._stamp = self._corrected = 0
        self._dt = 0.0

    @property
    def base_step(self) -> Array:
        """The last sample's change of the base's twist (6,), the filter's corrections aside."""
        return np.zeros(6) if self._base is None else self._base.step

    def update(self, sample: Sample) -> Estimate | None:
        """Return the estimate, or nothing while the base's own source is stale."""
        if sample.restarted:
            self._base = None
        source = self.sources.base(sample)
        if source is None:
            return None
        dt, self._stamp = (sample.stamp - self._stamp) / SECOND, sample.stamp
        if self._base is None or self._base.source != source:
            self._base, dt = BASES[source](self._robot), 0.0
        if not 0 < dt <= GAP:
            dt, self._corrected = 0.0, 0
        base, motion, self._dt = self._base, self._motion, dt
        velocities = motion.velocities(sample, dt)
        base.advance(sample, velocities, dt)
        state = State(base.pose, base.twist, sample.positions, velocities)
        dynamics = self._dynamics.update(state)
        acceleration = motion.acceleration(base.step)
        needed = dynamics.inverse_dynamics(acceleration)
        if self._rubs:
            needed[self._joints] += self._robot.losses(velocities)

        measured = None
        if sample.wrenches is not None:
            measured = self._measured(sample.wrenches, sample.wrench_frames, dynamics)
        source, sound = self.sources.forces(sample)
        self._wrenches = wrenches = self._find_wrenches(source, sample, measured, needed)
        if not sound:
            return Estimate(sample, state, acceleration, dynamics, source, measured, *[None] * 3)

        if source == 'efforts' and all(sample.measured_efforts.tolist()):
            torques, external = sample.efforts, None
        else:
            pushed = dynamics.generalized_force(wrenches)
            torques, external = self._torques.update(sample, source, needed, pushed, motion.dt)
        return Estimate(
            sample, state, acceleration, dynamics, source, measured, wrenches, torques, external
        )

    def correct(self, estimate: Estimate) -> bool:
        """Do the slower work if it is due, and tell whether it was."""
        dt = (estimate.stamp - self._corrected) / SECOND if self._corrected else 0.0
        base, due = self._base, not 0 < dt < SLOW_WORK or self._dt >= SLOW_SAMPLES
        if base and (due or base.eager):
            base.correct(estimate.sample, self._dynamics, self._wrenches, dt)
        if not due:
            return False
        self._corrected = estimate.stamp
        self._motion.learn(estimate.sample)
        if estimate.sample.loads is not None:
            self._cells.learn(estimate.sample.loads, self._normal)
        return True

    def _find_wrenches(
        self, source: str, sample: Sample, measured: Array | None, needed: Array
    ) -> Array:
        contacts, dynamics = self._contacts, self._dynamics
        if source == 'wrenches':
            assert measured is not None
            return grounded(measured, contacts.from_sensors(measured[:, 2].tolist()))
        if source == 'efforts':
            assert sample.efforts is not None
            solver, unexplained = self._from_efforts, needed.copy()
            unexplained[self._joints] -= sample.efforts
            self._normal = normal = solver.weigh(unexplained, sample.measured_efforts, dynamics)
            if sample.loads is not None:
                return solver.solve(
                    contacts.from_sensors(self._cells.forces(sample.loads, normal))
                )
            rises = () if sample.hidden_motion else dynamics.foot_twists[:, 2].tolist()
            return solver.solve(contacts.from_estimates(normal, rises))
        down = self._lowest.from_kinematics(dynamics)
        self._normal = [self._robot.weight * standing / sum(down) for standing in down]
        if sample.loads is not None:
            down = contacts.from_sensors(self._cells.forces(sample.loads, self._normal))
        return self._from_model(needed, down, dynamics)
