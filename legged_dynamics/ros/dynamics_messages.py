"""An estimate as the serialised messages of `dynamics/…`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.bodies import bodies_template, write_bodies
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters, topic_token
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Template

BASE_COORDINATES = [f'base.{part}.{axis}' for part in ('linear', 'angular') for axis in 'xyz']
MATRICES = (
    'mass_matrix',
    'coriolis_matrix',
    'generalized_gravity',
    'centroidal_map',
    'contact_jacobian',
)

# These take little time to write, so they go out before the others are worked out.
QUICK = {
    f'dynamics/{name}'
    for name in (
        'estimated_torques',
        'external_torques',
        'com',
        'centroidal_momentum/linear',
        'centroidal_momentum/angular',
        'odometry',
    )
}

Writer = Callable[[Estimate], bytes | None]  # nothing where an input is stale


@dataclass(frozen=True, slots=True)
class Output:
    type: str
    write: Writer


def coordinates(robot: Robot) -> bytes:
    return wire.joint_state([*BASE_COORDINATES * robot.floating, *robot.joint_names]).write(0)


def outputs(robot: Robot, parameters: Parameters, world: str) -> dict[str, Output]:
    """Return the writer of each topic, the most urgent first."""
    prefix, feet = parameters.frame_prefix, [foot.name for foot in robot.feet]
    base = prefix + robot.base_link
    torques = wire.joint_state(robot.joint_names, 'effort')
    point, vector = Template(wire.POINT, [world]), Template(wire.VECTOR, [world])
    numbers: dict[str, tuple[Template, Callable[[Estimate], Array | None]]] = {
        'estimated_torques': (torques, attrgetter('torques')),
        'external_torques': (torques, attrgetter('external_torques')),
        'com': (point, attrgetter('dynamics.com')),
        'cop': (point, attrgetter('cop')),
        'capture_point': (point, attrgetter('capture_point')),
        'centroidal_momentum/linear': (vector, lambda e: e.dynamics.centroidal_momentum[:3]),
        'centroidal_momentum/angular': (vector, lambda e: e.dynamics.centroidal_momentum[3:]),
        'contacts': (wire.joint_state(feet, 'position', 'effort'), _contacts),
        'odometry': (Template(wire.ODOMETRY, [world, base]), _odometry),
    }
    for index, foot in enumerate(feet):
        numbers[f'contact_force/{topic_token(foot)}'] = (
            Template(wire.WRENCH, [prefix + foot]),
            partial(Estimate.link_wrench, foot=index),
        )
    writers = {name: _stamped(*source) for name, source in numbers.items()}
    writers['bodies'] = Output(wire.BODIES, partial(_bodies, bodies_template(world, feet)))
    writers |= {name: Output(wire.MATRIX, partial(_matrix, name)) for name in MATRICES}

    topics = {f'dynamics/{name}': writer for name, writer in writers.items()}
    if parameters.tf != 'none':
        child = parameters.tf == 'child'
        template = Template(wire.TRANSFORMS, [base, world] if child else [world, base], [1])
        topics['/tf'] = _stamped(template, partial(_transform, child))
    return topics


def _stamped(template: Template, numbers: Callable[[Estimate], Array | None]) -> Output:
    def write(estimate: Estimate) -> bytes | None:
        values = numbers(estimate)
        return None if values is None else template.write(estimate.sample.stamp, values)

    return Output(template.type, write)


def _contacts(estimate: Estimate) -> Array | None:
    if estimate.wrenches is None:
        return None
    rows = estimate.wrenches.tolist()
    return np.array([*map(any, rows), *(row[2] for row in rows)], float)


def _odometry(estimate: Estimate) -> Array:
    numbers = np.zeros(85)
    numbers[:7], numbers[43:49] = estimate.state.base_pose, estimate.state.base_twist
    return numbers


def _transform(child: bool, estimate: Estimate) -> Array | None:
    if estimate.sample.odometry:  # whoever publishes that also owns its transform
        return None
    return estimate.world_in_base if child else estimate.state.base_pose


def _bodies(template: Template, estimate: Estimate) -> bytes | None:
    bodies = estimate.bodies
    return None if bodies is None else write_bodies(template, bodies)


def _matrix(name: str, estimate: Estimate) -> bytes:
    return wire.write_matrix(estimate.stamp, getattr(estimate.dynamics, name))
