"""Shapes as the MarkerArray that rviz draws."""

from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker, MarkerArray

from legged_dynamics.diagnosis.shapes import Shape
from legged_dynamics.sensing.wire import SECOND

TYPES = {
    'ball': Marker.SPHERE,
    'arrow': Marker.ARROW,
    'strip': Marker.LINE_STRIP,
    'lines': Marker.LINE_LIST,
    'triangles': Marker.TRIANGLE_LIST,
}
LIFETIME = Duration(sec=1)  # so that they also vanish if this node dies
FARTHEST = 1e9  # m: rviz draws in single precision


class MarkerWriter:
    """Keeps its messages from one picture to the next: building them costs more than the rest."""

    def __init__(self, frame_prefix: str) -> None:
        self._prefix = frame_prefix
        self._markers: dict[tuple[str, int], tuple[Marker, list[Point]]] = {}
        self._shown: set[tuple[str, int]] = set()

    def write(self, shapes: Iterable[Shape], stamp: int, world: str) -> MarkerArray:
        """Return the shapes, and the deletion of those that were there the last time."""
        time, markers, shown = Time(sec=stamp // SECOND, nanosec=stamp % SECOND), [], set()
        for shape in shapes:
            if np.abs(shape.points).max() + shape.width < FARTHEST:  # and so not NaN
                marker = self._marker(shape)
                marker.header.stamp = time
                marker.header.frame_id = self._prefix + shape.link if shape.link else world
                markers.append(marker)
                shown.add((shape.group, shape.index))
        for key in sorted(self._shown - shown):
            marker = self._markers[key][0]
            marker.action, marker.points = Marker.DELETE, []
            markers.append(marker)
        self._shown = shown
        return MarkerArray(markers=markers)

    def _marker(self, shape: Shape) -> Marker:
        key, width = (shape.group, shape.index), float(shape.width)
        if key not in self._markers:
            marker = Marker(ns=shape.group, id=shape.index, type=TYPES[shape.kind])
            # A link's transform may be older than the stamp. This takes the latest.
            marker.lifetime, marker.frame_locked = LIFETIME, bool(shape.link)
            self._markers[key] = marker, []
        marker, points = self._markers[key]
        if shape.kind == 'ball':
            places = [marker.pose.position]
        else:
            points += [Point() for _ in range(len(shape.points) - len(points))]
            marker.points = places = points[: len(shape.points)]
        for place, (x, y, z) in zip(places, shape.points.tolist(), strict=True):
            place.x, place.y, place.z = x, y, z
        scale, colour, marker.action = marker.scale, marker.color, Marker.ADD
        scale.x, scale.y, scale.z = {
            'arrow': (width, 2.2 * width, 3 * width),  # shaft, then the head's width and length
            'triangles': (1.0, 1.0, 1.0),
        }.get(shape.kind, (width, width, width))
        colour.r, colour.g, colour.b, colour.a = shape.colour
        return marker
