"""Which joint each entry of `motor_state` is, and which link carries the IMU."""

from itertools import pairwise

from legged_dynamics.errors import ConfigError, suggestion
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters


def _joints(sides: str, parts: str) -> tuple[str, ...]:
    return tuple(f'{side}_{part}_joint' for side in sides.split() for part in parts.split())


_SHOULDER = 'shoulder_pitch shoulder_roll shoulder_yaw'
_ARMS = _joints('left right', f'{_SHOULDER} elbow wrist_roll wrist_pitch wrist_yaw')
_H1_2 = (
    *_joints('left right', 'hip_yaw hip_pitch hip_roll knee ankle_pitch ankle_roll'),
    'torso_joint',
)

# The orders of Unitree's SDK, by the joint names of its URDFs. A model with fewer joints leaves
# their entries unused.
ORDERS = (
    _joints('FR FL RR RL', 'hip thigh calf'),  # Go2, B2
    (  # G1
        *_joints('left right', 'hip_pitch hip_roll hip_yaw knee ankle_pitch ankle_roll'),
        *_joints('waist', 'yaw roll pitch'),
        *_ARMS,
    ),
    (  # H1
        *_joints('right left', 'hip_roll hip_pitch knee'),
        'torso_joint',
        *_joints('left right', 'hip_yaw'),
        '',
        *_joints('left right', 'ankle'),
        *_joints('right left', f'{_SHOULDER} elbow'),
    ),
    (*_H1_2, *_ARMS),
    (*_H1_2, *_joints('left right', f'{_SHOULDER} elbow_pitch elbow_roll wrist_pitch wrist_yaw')),
)


def motor_joints(robot: Robot, parameters: Parameters) -> tuple[str, ...]:
    """Return the joint of each motor, with an empty name for one that the robot lacks."""
    names, given = robot.joint_names, parameters.unitree.motors
    for name in filter(None, given):
        if name not in names:
            hint = suggestion(name, names)
            raise ConfigError(f"'unitree.motors': the robot has no joint '{name}'. {hint}")
        if given.count(name) > 1:
            raise ConfigError(f"'unitree.motors' lists '{name}' twice. Remove one.")
    if given:
        return given

    def fit(order: tuple[str, ...]) -> tuple[int, int]:
        """Count shared names. Legs alone can share all with two orders, but not their sequence."""
        return len(set(order) & set(names)), len(set(pairwise(order)) & set(pairwise(names)))

    order = max(ORDERS, key=fit)
    for foot in robot.feet:
        if strangers := [names[joint] for joint in foot.joints if names[joint] not in order]:
            raise ConfigError(
                f"No motor order of Unitree has the joint '{strangers[0]}'. Set 'unitree.motors' "
                "to the URDF's joints in the order of motor_state."
            )
    return tuple(name if name in names else '' for name in order)


def sensed_feet(robot: Robot, motors: tuple[str, ...]) -> list[str]:
    """Return the foot of each entry of `foot_force`, which follows the motors of four legs."""
    feet = {robot.joint_names[foot.joints[-1]]: foot.name for foot in robot.feet if foot.joints}
    ordered = [feet[name] for name in motors if name in feet]
    return ordered if len(ordered) == 4 else []


def imu_link(robot: Robot, parameters: Parameters) -> str:
    """Return the link of LowState's IMU. Of a G1's two, that is the one in the pelvis."""
    if parameters.imu.frame:
        return parameters.imu.frame
    links = [link for link in robot.links if link.lower().startswith('imu')]
    frames = robot.model.frames
    return min(links, key=lambda link: frames[robot.frame(link)].parentJoint, default='') or (
        robot.base_link
    )
