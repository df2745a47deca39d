"""The cheap checks that run all the time, and stop outputs that cannot be right.

They only tell that an input is wrong. `legged-dynamics check` finds out how, and gives the cure.
"""

import math
from operator import gt

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.reach import leg_joints, widest
from legged_dynamics.diagnosis.running.doubt import Doubt
from legged_dynamics.diagnosis.running.hits import Hits
from legged_dynamics.diagnosis.running.spikes import Spikes
from legged_dynamics.diagnosis.running.stuck import Stuck
from legged_dynamics.diagnosis.running.support import Support
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level, Status

PULL = 0.3  # of a foot's even share of the weight: more than a sensor's offset
LINGER = 4  # times its length: a brief pull is a sensor that rings after an impact
HOLD = 8 * SECOND // 10  # outlasts a swing, in which a flipped sensor looks sound
LONGEST_STEP = 0.1  # s that one review may count for
ADVICE = 'Run `legged-dynamics check`.'


class Monitor:
    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self.distrust = ''  # `wrenches` or `efforts`, while a check finds them wrong
        self.halted = False  # while the joints or the IMU are wrong, and so every output
        self._robot, self._legs = robot, leg_joints(robot)
        self._pull = -PULL * robot.weight / len(robot.feet)
        self._pulled_from = self._pulled_until = self._reviewed = 0
        self._widest = widest(robot).tolist()
        self._degrees, self._pulling = Doubt('joints'), Doubt('wrenches')
        self._support, self._hits, self._spikes = Support(robot), Hits(robot), Spikes(robot)

        feet, names = robot.feet, robot.joint_names
        self._wrenches = Stuck(
            'wrenches',
            [f"The wrench of '{foot.name}'" for foot in feet],
            [list(foot.joints) for foot in feet],
            [math.inf] * len(feet),
        )
        self._efforts = Stuck(
            'efforts',
            [f"The effort of '{name}'" for name in names],
            [[joint] * (joint in self._legs) for joint in range(len(names))],
            robot.effort_limits.tolist(),
        )
        # The most basic first, as each makes those after it fail too.
        imu, *forces = self._support.doubts
        stuck = self._wrenches.doubt, self._efforts.doubt
        self._doubts = self._degrees, imu, self._pulling, *stuck, *forces, self._spikes.doubt

    def screen(self, estimate: Estimate) -> None:
        """Check an answer before it goes out, and take its forces and torques out if wrong."""
        if not self._reviewed:
            self._check_positions(estimate)
            self._conclude()
        wrenches = estimate.measured_wrenches
        pulls = wrenches is not None and min(wrenches[:, 2].tolist()) < self._pull
        if not (pulls and self._pulled(estimate.stamp, wrenches)) and self._pulling.message:
            hold = min(LINGER * (self._pulled_until - self._pulled_from), HOLD)
            if not 0 <= estimate.stamp - self._pulled_until < hold:
                self._pulling.message = ''
                self._conclude()
        if self.distrust == estimate.source or self._spikes.found(estimate):
            estimate.wrenches = estimate.torques = estimate.external_torques = None

    def review(self, estimate: Estimate) -> None:
        """Run the slower checks, some thirty times a second, after the answer is out."""
        sample = estimate.sample
        dt = min(max(sample.stamp - self._reviewed, 0) / SECOND, LONGEST_STEP)
        dt, self._reviewed = dt if self._reviewed else 0.0, sample.stamp
        self._check_positions(estimate)
        wrenches, efforts = sample.wrenches, sample.efforts
        self._wrenches.review([] if wrenches is None else wrenches[:, 2].tolist(), sample)
        self._efforts.review([] if efforts is None else efforts.tolist(), sample)
        self._support.review(estimate, dt)
        self._hits.review(estimate, dt)
        self._spikes.review(sample.stamp)
        self._conclude()

    def statuses(self) -> list[Status]:
        """Return `checks`, and `collision` while the sensors can feel one."""
        status = Status('checks', Level.OK, 'OK')
        if doubt := next((doubt for doubt in self._doubts if doubt.message), None):
            message = f'Nothing is published. {doubt.message}' if self.halted else doubt.message
            level = Level.ERROR if doubt.about else Level.WARN
            status = Status('checks', level, f'{message} {ADVICE}')
        trusted = self._hits.possible and not (self.halted or self.distrust)
        return [status, self._hits.status()] if trusted else [status]

    def _conclude(self) -> None:
        doubted = [doubt.about for doubt in self._doubts if doubt.message]
        self.halted = 'joints' in doubted or 'imu' in doubted
        self.distrust = 'wrenches' if 'wrenches' in doubted else 'efforts' * ('efforts' in doubted)

    def _check_positions(self, estimate: Estimate) -> None:
        positions = estimate.sample.positions.tolist()
        self._degrees.message = ''
        if any(beyond := list(map(gt, map(abs, positions), self._widest))):
            joint = beyond.index(True)
            self._degrees.message = (
                f"'{self._robot.joint_names[joint]}' cannot be at {positions[joint]:.4g} rad. "
                "If that is degrees, set 'joints.position_scale'."
            )

    def _pulled(self, stamp: int, wrenches: Array) -> bool:
        """Take note of a pull, unless it is the friction of an obstacle that a foot rubs on."""
        index = int(wrenches[:, 2].argmin())
        x, y, z = wrenches[index, :3].tolist()
        if math.hypot(x, y) > -z:
            return False
        if not self._pulling.message:
            self._pulled_from = stamp
        self._pulled_until, foot = stamp, self._robot.feet[index].name
        self._pulling.message = (
            f"The ground pulls '{foot}' down with {-z:.0f} N. If its sensor gives the foot's "
            f"wrench on the ground, set 'wrench.{foot}.scale: -1'."
        )
        self.distrust = 'wrenches'
        return True
