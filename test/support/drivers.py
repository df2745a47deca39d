"""Robots as the drivers' users have them, and Unitree's messages by a serialiser not ours."""

from functools import cache
from pathlib import Path

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import get_types_from_msg
from support import bags, robots

INTERFACES = Path(__file__).parents[1] / 'interfaces'


def sensor(reference, name, kind='force_torque', inside=''):
    return (
        f'<gazebo reference="{reference}"><sensor name="{name}" type="{kind}">{inside}</sensor>'
        '</gazebo>'
    )


def with_tags(name, *tags):
    """Return the URDF of a robot, with more elements."""
    return robots.robot(name).urdf.replace('</robot>', ''.join(tags) + '</robot>')


def gazebo_go2():
    """Return a Go2 with an IMU on its side, and a force sensor of another kind on each foot."""
    flipped = '<force_torque><measure_direction>parent_to_child</measure_direction></force_torque>'
    turned = '<pose>0 0 0 0.5 -0.7 2</pose><force_torque><frame>sensor</frame></force_torque>'
    return with_tags(
        'go2',
        sensor('imu', 'trunk', 'imu', '<topic>imu</topic><pose>0 0 0 1.5 0 1</pose>'),
        sensor('FL_foot_joint', 'ft_a', inside='<topic>/ft/a</topic>'),
        sensor('FR_foot_joint', 'ft_b', inside=f'<topic>ft/b</topic>{flipped}'),
        sensor('RL_foot_joint', 'ft_c', inside=f'<topic>ft/c</topic>{turned}'),
        sensor('RR_calf_joint', 'ft_d', inside='<topic>ft/d</topic><pose>0 0 0 1 0 0</pose>'),
    )


@cache
def unitree_store():
    """Return `bags.typestore()`, which from now on knows the types in `test/interfaces`."""
    store = bags.typestore()
    for file in INTERFACES.glob('unitree_*/msg/*.msg'):
        store.register(get_types_from_msg(file.read_text(), f'{file.parts[-3]}/msg/{file.stem}'))
    return store


def filled(type, rng):
    """Return a message of Unitree's with a random number in every field."""
    store = unitree_store()

    def numbers(name, count):
        return (rng.normal(size=count) if 'float' in name else rng.integers(1, 127, count)).astype(
            name
        )

    def value(kind, details):
        if kind == Nodetype.NAME:
            return filled(details, rng)
        if kind == Nodetype.BASE:
            return numbers(details[0], 1).item()
        (kind, inner), count = details
        if kind == Nodetype.NAME:
            return [filled(inner, rng) for _ in range(count)]
        return numbers(inner[0], count)

    message = store.types[type](
        **{name: value(*field) for name, field in store.fielddefs[type][1]}
    )
    if hasattr(message, 'mode_pr'):
        message.mode_pr = 0
    return message


def serialised(message):
    return bytes(unitree_store().serialize_cdr(message, message.__msgtype__))


def read(message):
    """Return a serialised `Message` as an object."""
    return unitree_store().deserialize_cdr(message.data, message.type)


def xyz(vector, axes='xyz'):
    return np.array([getattr(vector, axis) for axis in axes])
