"""Each call of the Python API against the bare Pinocchio calls under it, from 2 to 60 joints."""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pinocchio as pin

from legged_dynamics.model import (
    CentroidalModel,
    Dynamics,
    Leg,
    PendulumModel,
    RigidBodyModel,
    Robot,
    SingleRigidBodyModel,
    load_robot,
)
from legged_dynamics.parameters import load_parameters

Call = Callable[[], object]

# Legs, and joints in each, of the made-up robots; then shipped configs.
SHAPES = [(1, 2), (4, 3), (10, 3), (20, 3)]
SHIPPED = ['go2', 'talos']

LINK = (
    '<link name="{}"><inertial><origin xyz="0 0 -0.1"/><mass value="1"/><inertia ixx="0.004" '
    'iyy="0.004" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>{}</link>'
)
BALL = (
    '<collision><origin xyz="0 0 -0.2"/><geometry><sphere radius="0.02"/></geometry></collision>'
)
JOINT = (
    '<joint name="{1}_joint" type="revolute"><parent link="{0}"/><child link="{1}"/><origin '
    'xyz="{2}"/><axis xyz="{3}"/><limit lower="-2.6" upper="1" effort="30" velocity="20"/></joint>'
)


def centipede(legs: int, joints: int) -> str:
    """Return the URDF of a trunk with two rows of legs."""
    parts = [LINK.format('trunk', '')]
    for leg in range(legs):
        parent, place = 'trunk', f'{0.3 * (leg // 2 - (legs - 2) / 4)} {0.1 * (-1) ** leg} 0'
        for part, axis in [('hip', '1 0 0'), ('thigh', '0 1 0'), ('shin', '0 1 0')][-joints:]:
            name = f'{part}_{leg}'
            parts += [
                JOINT.format(parent, name, place, axis),
                LINK.format(name, BALL * (part == 'shin')),
            ]
            parent, place = name, '0 0 0' if part == 'hip' else '0 0 -0.2'
    return f'<robot name="centipede">{"".join(parts)}</robot>'


def calls(robot: Robot) -> dict[str, tuple[Call, Call]]:
    """Return each of our calls, from a new state, with the bare calls that do its work."""
    model, data, state = robot.model, robot.model.createData(), robot.standing_state()
    state.velocities += 1.0
    terms, rest = Dynamics(robot), np.zeros(model.nv)
    q, v = robot.configuration(state.positions, state.base_pose), np.ones(model.nv)
    frames, axes = [foot.contact_frame for foot in robot.feet], pin.LOCAL_WORLD_ALIGNED
    wrenches, torques = np.ones((len(frames), 6)), np.ones(len(state.positions))

    def positions() -> object:
        pin.forwardKinematics(model, data, q)
        return [pin.updateFramePlacement(model, data, frame).translation for frame in frames]

    def jacobians() -> object:
        pin.computeJointJacobians(model, data, q)
        return [pin.getFrameJacobian(model, data, frame, axes) for frame in frames]

    def drifts() -> object:
        pin.forwardKinematics(model, data, q, v, rest)
        return [pin.getFrameClassicalAcceleration(model, data, f, axes).vector for f in frames]

    bare: dict[str, Call] = {
        'mass_matrix': lambda: pin.crba(model, data, q),
        'coriolis_matrix': lambda: pin.computeCoriolisMatrix(model, data, q, v),
        'generalized_gravity': lambda: pin.computeGeneralizedGravity(model, data, q),
        'bias_forces': lambda: pin.nonLinearEffects(model, data, q, v),
        'com': lambda: pin.centerOfMass(model, data, q, False),
        'centroidal_map': lambda: pin.computeCentroidalMap(model, data, q),
        'centroidal_drift': lambda: pin.computeCentroidalMomentumTimeVariation(
            model, data, q, v, rest
        ),
        'centroidal_momentum': lambda: pin.computeCentroidalMomentum(model, data, q, v),
        'centroidal_inertia': lambda: pin.ccrba(model, data, q, v),
        'foot_positions': positions,
        'foot_jacobians': jacobians,
        'foot_drift': drifts,
    }

    def ours(*names: str) -> Call:
        return lambda: [getattr(each, name) for each in [terms.update(state)] for name in names]

    def theirs(*names: str) -> Call:
        return lambda: [bare[name]() for name in names]

    pairs = {name: (ours(name), theirs(name)) for name in bare}
    pairs['all of those'] = ours(*bare), theirs(*bare)

    leg, rigid = Leg(robot, robot.feet[0].name), RigidBodyModel(robot)
    centroidal, body = CentroidalModel(robot), SingleRigidBodyModel(robot)
    pendulum = PendulumModel(robot)
    of_leg, whole = leg.reduce(state, wrenches, torques), rigid.reduce(state, wrenches, torques)
    reduction = theirs('centroidal_momentum', 'foot_positions')
    return pairs | {
        'Leg.derivative': (
            lambda: leg.derivative(*of_leg),
            lambda: (
                pin.aba(model, data, q, v, rest),
                pin.computeFrameJacobian(model, data, q, frames[0], axes),
            ),
        ),
        'RBD derivative': (
            lambda: rigid.derivative(*whole),
            lambda: (pin.aba(model, data, q, v, rest), jacobians()),
        ),
        'CD derivative': (
            lambda: centroidal.derivative(*whole),
            theirs('centroidal_map', 'centroidal_drift', 'foot_positions'),
        ),
        'SRBD reduce': (lambda: body.reduce(state, wrenches), reduction),
        'LIP reduce': (lambda: pendulum.reduce(state, wrenches), reduction),
    }


def best(ours: Call, bare: Call, number: int, repeat: int) -> tuple[float, float]:
    """Return the shortest time in seconds of one call of each. They take turns."""
    times = [[timeit.timeit(f, number=number) for f in (ours, bare)] for _ in range(repeat)]
    return tuple(np.min(times, axis=0) / number)


def measure(config: str | None, urdf: str | None) -> dict[str, str]:
    """Return each row's time with its ratio to the bare calls."""
    parameters = load_parameters(config, {'urdf': urdf} if urdf else None)
    robot, cells = load_robot(parameters), {}
    for name, pair in calls(robot).items():
        ours, bare = best(*pair, number=40, repeat=9)
        cells[name] = f'{ours * 1e6:.1f} µs {ours / bare:4.1f}×'
    text, root = robot.urdf, pin.JointModelFreeFlyer()

    def python(*arguments: str) -> Call:
        return lambda: subprocess.run(
            [sys.executable, *arguments], check=True, capture_output=True
        )

    slow = {
        'load_robot': (lambda: load_robot(parameters), lambda: pin.buildModelFromXML(text, root)),
        'init, against import': (
            python('-m', 'legged_dynamics.cli', 'init', parameters.urdf),
            python('-c', 'import pinocchio'),
        ),
    }
    for name, pair in slow.items():
        ours, bare = best(*pair, number=1, repeat=3)
        cells[name] = f'{ours * 1e3:.0f} ms {ours / bare:4.1f}×'
    return cells


def main() -> None:
    """Print the table."""
    columns = {}
    with tempfile.TemporaryDirectory() as folder:
        for legs, joints in SHAPES:
            path = Path(folder, 'centipede.urdf')
            path.write_text(centipede(legs, joints))
            columns[f'{legs * joints} joints'] = measure(None, str(path))
    columns |= {name: measure(name, None) for name in SHIPPED}
    print('Time of one call from a new state, and its ratio to the bare Pinocchio calls\n')
    print(' ' * 21, *(f'{title:>14}' for title in columns))
    for row in columns[SHIPPED[0]]:
        print(f'{row:21}', *(f'{cells[row]:>14}' for cells in columns.values()))


if __name__ == '__main__':
    main()
