"""Foot sensors that the balance of forces cannot judge: by their frames, or with one axis."""

from itertools import combinations

import numpy as np

from legged_dynamics.diagnosis.checks.blocks import rms
from legged_dynamics.diagnosis.checks.findings import Fault, Results
from legged_dynamics.diagnosis.checks.motion import Motion
from legged_dynamics.diagnosis.checks.signals import Signals
from legged_dynamics.diagnosis.checks.wrench_faults import scale_fault, sign_fault, swap_fault
from legged_dynamics.sensing.samples import Mount

AGREEMENT = 0.5  # the correlation of a foot's load with its stance
LEAST, MOST = 0.3, 2.0  # weights that one-axis sensors add up to, as they tilt with the feet


def wrench_frames(signals: Signals) -> Results:
    """A frame on another foot gives a swap away at once."""
    sensors, robot = signals.sensors.wrenches, signals.robot
    bodies = [robot.model.frames[foot.contact_frame].parentJoint for foot in robot.feet]
    strays = {
        foot: bodies.index(sensor.mount.joint)
        for foot, sensor in enumerate(sensors)
        if sensor.count and sensor.mount.joint in set(bodies) - {bodies[foot]}
    }
    for foot, other in strays.items():
        name, link = robot.feet[foot].name, sensors[foot].mount.link
        evidence = f"{sensors[foot].topic} is in the frame '{link}', which is on another foot."
        if strays.get(other) != foot:
            advice = f"If it is that foot's, correct 'wrench.{name}.topic'."
            yield Fault('wrench_axes', name, evidence, advice, {f'wrench.{name}.frame': name})
        elif foot < other:
            yield swap_fault(signals, foot, other, evidence, frames=False)


def pulling_feet(motion: Motion) -> Results:
    """On a stand there is no weight to compare with, but the ground still only pushes."""
    signals, robot = motion.signals, motion.robot
    if robot.floating or signals.wrenches is None or signals.efforts is not None:
        return
    for foot, sensor in enumerate(signals.sensors.wrenches):
        up = motion.track(Mount('', sensor.mount.joint, sensor.mount.placement)).rotations[:, 2]
        forces = motion.blocks.mean(signals.wrenches[:, foot, :3])
        normal = np.sum(up * forces, axis=1)
        if -normal.mean() > max(0.5 * rms(np.linalg.norm(forces, axis=1)), 0.05 * robot.weight):
            yield sign_fault(signals, [foot])


def one_axis_sensors(motion: Motion) -> Results:
    """With efforts the estimator learns their zero and unit, so only a swap is then a fault."""
    signals, robot = motion.signals, motion.robot
    if signals.loads is None:
        if signals.wrenches is None:
            yield 'Foot sensors: there are none.'
        return
    if not robot.floating:
        return
    loads, stance = (
        motion.blocks.smooth(x) for x in (motion.blocks.mean(signals.loads), motion.stance)
    )
    if signals.efforts is None:
        pulling = np.flatnonzero(loads.mean(axis=0) < -0.1 * abs(loads).mean()).tolist()
        carried = abs(loads).sum(axis=1).mean() / robot.weight
        if carried > LEAST and pulling:
            groups = [pulling] if len(pulling) == len(robot.feet) else [[f] for f in pulling]
            yield from (sign_fault(signals, feet) for feet in groups)
            return
        if carried > MOST:
            yield scale_fault(signals, range(len(robot.feet)), 1 / carried)
            return
    if min(stance.std(axis=0)) < 0.15 or not loads.std(axis=0).all():
        yield 'Swapped feet: not every foot was lifted.'
        return
    count = len(robot.feet)
    fit = np.corrcoef(loads.T, stance.T)[:count, count:] * np.sign(loads.mean(axis=0))[:, None]
    swapped: set[int] = set()
    for a, b in combinations(range(count), 2):
        crossed = min(fit[a, b], fit[b, a]) > AGREEMENT and max(fit[a, a], fit[b, b]) < 0.1
        if crossed and not swapped & {a, b}:
            swapped |= {a, b}
            yield swap_fault(signals, a, b, 'Each is loaded while the other foot is down.')
    yield 'Swaps between one-axis sensors whose feet always step together.'
