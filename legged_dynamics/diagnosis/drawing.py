"""What the robot is doing and what it plans to do, as shapes whose sizes scale with it."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis import shapes
from legged_dynamics.diagnosis.shapes import Colour, Shape, faded, outline, ring
from legged_dynamics.estimation.bodies import COM, FEET, Bodies
from legged_dynamics.model import Robot, capture_point, centre_of_pressure
from legged_dynamics.model.pressure import LEAST_LOAD
from legged_dynamics.model.state import rotation
from legged_dynamics.planning import Trajectory, trajectory
from legged_dynamics.planning.support import hull

# In leg lengths.
LINE, SHAFT, MARK, BALL = 0.008, 0.02, 0.08, 0.11
CONE, SHARE = 0.22, 0.3  # a friction cone's height; the arrow of a foot's even share of the weight
LAYER = 0.004  # between marks on the ground, which would flicker in one plane

SWING_POINTS = 8


class Drawing:
    def __init__(self, robot: Robot, friction: float) -> None:
        self._robot, self._friction, self._size = robot, friction, robot.leg_length
        self._time = math.sqrt(robot.leg_length / robot.gravity)
        self._up = np.array([0.0, 0.0, LAYER * self._size])
        rim = (ring(10) * friction + [0, 0, 1]) * CONE * self._size
        self._cone = np.concatenate((outline(rim), np.insert(rim[::2], range(5), 0.0, axis=0)))
        self._ring = outline(ring(12)) * MARK * 0.7 * self._size
        self._soles = [
            outline(foot.corners if foot.flat else ring(8) * MARK * self._size / 2)
            for foot in robot.feet
        ]
        joints = robot.description.joint_above.items()
        self._links = {joint.get('name'): link for link, joint in joints}
        self._limits = dict(zip(robot.joint_names, robot.effort_limits.tolist(), strict=True))

    def measured(self, bodies: Bodies, angular_momentum: Array | None) -> Iterator[Shape]:
        """Draw the CoM, the forces and the points that tell of balance."""
        robot, com, velocity = self._robot, bodies.poses[COM, :3], bodies.twists[COM, :3]
        points, wrenches, down = bodies.poses[FEET, :3], bodies.wrenches[FEET], bodies.contacts
        yield self._shape('com', 'ball', com[None], BALL, shapes.YELLOW)
        yield from self._arrow('com_velocity', com, velocity * 2 * self._time, shapes.YELLOW)
        if angular_momentum is not None:
            spin = angular_momentum * 40 * self._time / (robot.mass * self._size)
            yield from self._arrow('angular_momentum', com, spin, shapes.PURPLE)
        reach = SHARE * len(down) * self._size
        for foot in np.flatnonzero(down).tolist():
            point, wrench = points[foot], wrenches[foot]
            if robot.feet[foot].flat and wrench[2] > LEAST_LOAD * robot.weight:
                point = centre_of_pressure(point[None], wrench[None], point[2])
            holds = math.hypot(*wrench[:2]) <= self._friction * wrench[2]
            colour, force = shapes.GREEN if holds else shapes.RED, wrench[:3] / robot.weight
            yield from self._arrow('forces', point, force * reach, colour, foot)
            cone = point + self._cone
            yield self._shape('friction_cones', 'lines', cone, LINE / 2, colour, foot)
        if not (robot.floating and down.any()):
            return
        ground = float(points[down, 2].mean())
        yield from self._support(bodies, ground)
        capture = capture_point(com, velocity, com[2] - ground, robot.gravity)
        yield self._shape('capture_point', 'ball', capture[None], MARK * 0.6, shapes.PURPLE)
        if wrenches[:, 2].sum() > LEAST_LOAD * robot.weight:
            cop = centre_of_pressure(points, wrenches, ground)
            yield self._shape('cop', 'ball', cop[None], MARK * 0.7, shapes.ORANGE)
            yield self._shape('pendulum', 'strip', np.array([cop, com]), LINE, shapes.ORANGE)

    def planned(self, plan: Trajectory, stamp: int) -> Iterator[Shape]:
        """Draw the reference CoP at a time, and the paths and footsteps from then on."""
        now, times, places = plan.at(stamp), plan.times + plan.stamp, plan.motion[:, 0]
        later = times > stamp
        cops = np.vstack((now.cop, places[later, trajectory.COP, :3])) + 3 * self._up
        coms = np.vstack((now.com, places[later, trajectory.COM, :3]))
        yield self._shape('cop_reference', 'lines', cops[0] + self._ring, 1.5 * LINE, shapes.BLUE)
        if later.any():
            yield self._shape('cop_path', 'strip', cops, LINE, shapes.BLUE)
            yield self._shape('com_path', 'strip', coms, LINE / 2, shapes.YELLOW)
        landings = plan.contacts[1:] & ~plan.contacts[:-1] & later[1:, None]
        for foot in np.flatnonzero(landings.any(axis=0)).tolist():
            prints = [
                place[:3] + self._up + self._soles[foot] @ pin.rpy.rpyToMatrix(0, 0, place[3]).T
                for place in places[1:, trajectory.FEET][landings[:, foot], foot]
            ]
            yield self._shape('footsteps', 'lines', np.vstack(prints), LINE, shapes.WHITE, foot)
            if not now.contacts[foot]:
                swing = np.linspace(0, times[1:][landings[:, foot]][0] - stamp, SWING_POINTS)
                path = np.array([plan.at(stamp + int(t)).foot_positions[foot] for t in swing])
                yield self._shape('swings', 'strip', path, LINE / 2, shapes.WHITE, foot)

    def loads(self, torques: Mapping[str, float]) -> Iterator[Shape]:
        """Draw a ball on each joint, which grows and reddens towards the joint's effort limit."""
        usual, origin = self._robot.weight * self._size / 2, np.zeros((1, 3))
        for index, (name, limit) in enumerate(self._limits.items()):
            if name not in torques:
                continue
            share = min(abs(torques[name]) / (limit if limit < math.inf else usual), 1.0)
            colour = shapes.GREEN if share < 0.5 else shapes.ORANGE if share < 0.8 else shapes.RED
            colour = colour if limit < math.inf else shapes.WHITE
            width = (0.3 + 1.2 * share) * BALL * self._size
            yield Shape('joint_loads', index, 'ball', origin, width, colour, self._links[name])

    def _support(self, bodies: Bodies, ground: float) -> Iterator[Shape]:
        feet = zip(self._robot.feet, bodies.poses[FEET], bodies.contacts, strict=True)
        corners = np.vstack(
            [
                pose[:3] + foot.flat * foot.corners @ rotation(pose[3:]).T
                for foot, pose, down in feet
                if down
            ]
        )
        if len(corners) < 2:
            return
        around = hull([complex(x, y) for x, y, _ in corners.tolist()])
        edge = np.array([(point.real, point.imag, ground) for point in around]) + self._up
        yield self._shape('support', 'lines', outline(edge), 1.5 * LINE, shapes.GREEN)
        if fan := [edge[i] for k in range(1, len(edge) - 1) for i in (0, k, k + 1)]:
            yield self._shape(
                'support', 'triangles', np.array(fan), 1, faded(shapes.GREEN, 0.25), 1
            )

    def _arrow(
        self, group: str, start: Array, vector: Array, colour: Colour, index: int = 0
    ) -> Iterator[Shape]:
        if math.hypot(*vector) > SHAFT * self._size:  # a shorter one has no direction to show
            yield self._shape(
                group, 'arrow', np.array([start, start + vector]), SHAFT, colour, index
            )

    def _shape(
        self,
        group: str,
        kind: shapes.Kind,
        points: Array,
        width: float,
        colour: Colour,
        index: int = 0,
    ) -> Shape:
        return Shape(group, index, kind, points, width * self._size, colour)
