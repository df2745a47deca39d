"""Robots for tests. They are cached, so a test must not change one."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from legged_dynamics.model import State, load_robot
from legged_dynamics.model.packages import locate
from legged_dynamics.parameters import load_parameters, shipped_configs

SHARED = Path(__file__).parents[3] / 'shared'

RECORDED = {
    'icub_walk': {'feet': ['l_sole', 'r_sole']},
    'leg_hop': {'feet': ['contact'], 'base_type': 'fixed'},
}


def shared(relative):
    """Return a path in `../shared`, or skip the test where it is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent: it is others' data, and not shipped")
    return path


def example(relative):
    """Return a path in example-robot-data's `robots` folder."""
    return locate(f'package://example-robot-data/robots/{relative}')


def parameters(name, overrides=None):
    """Return the parameters of a shipped config, a recording, a vendor or an example URDF.

    Such as `go2`, `icub_walk`, `nao` or `bolt_description/robots/bolt.urdf`.
    """
    if name in shipped_configs():
        return load_parameters(name, overrides)
    if name in RECORDED:
        values = {'urdf': str(shared(f'recordings/{name}/robot.urdf')), **RECORDED[name]}
    elif name.endswith('.urdf'):
        values = {'urdf': str(example(name))}
    else:
        values = {'urdf': str(shared(f'urdf/{name}/{name}.urdf'))}
    return load_parameters(None, {**values, **(overrides or {})})


@cache
def robot(name):
    """Return the robot of `parameters(name)`."""
    return load_robot(parameters(name))


def random_state(robot, rng):
    """Return a moving state near the standing pose, anywhere and at any orientation."""
    joints = len(robot.joint_names)
    positions, velocities = (
        robot.standing + rng.uniform(-0.5, 0.5, joints),
        rng.normal(size=joints),
    )
    if not robot.floating:
        return State(np.array([0.0, 0, 0, 0, 0, 0, 1]), np.zeros(6), positions, velocities)
    quaternion = rng.normal(size=4)
    pose = np.concatenate((rng.normal(size=3), quaternion / np.linalg.norm(quaternion)))
    return State(pose, rng.normal(size=6), positions, velocities)
