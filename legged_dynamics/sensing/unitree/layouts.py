"""Where the fields lie in a serialised LowState, which has no part of variable length."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec

from legged_dynamics.errors import LeggedDynamicsError

GO = 'unitree_go/msg/LowState'
HG = 'unitree_hg/msg/LowState'


@dataclass(frozen=True)
class Layout:
    """Offsets in bytes, CDR's header included."""

    size: int
    tick: int  # uint32, in ms
    imu: int  # float32: quaternion w x y z, gyroscope, accelerometer
    motors: range  # of each one's float32 q, dq, ddq and tau_est
    foot_force: int | None = None  # four int16, in raw counts
    mode_pr: int | None = None  # uint8: 1 while parallel joints report their motors' angles


LAYOUTS = {
    GO: Layout(1180, tick=1100, imu=28, motors=range(84, 1044, 48), foot_force=1084),
    HG: Layout(2092, tick=16, imu=20, motors=range(76, 2036, 56), mode_pr=12),
}


def low_state_topic(types: Mapping[str, str], wanted: str) -> str:
    """Return the LowState topic to read, given the types by topic, or nothing if in doubt.

    It is the one wanted, or else that of the only robot, which also has a slow `lf/lowstate`.
    """
    found = [name for name, type in types.items() if type in LAYOUTS]
    fast = [name for name in found if '/lf/' not in name] or found
    return wanted if wanted in found else fast[0] if len(fast) == 1 else ''


def require_messages(*types: str) -> None:
    """Refuse to go on without the package of at least one of these types."""
    packages = [type.partition('/')[0] for type in types]
    if not any(map(find_spec, packages)):
        raise LeggedDynamicsError(
            f"Unitree's message package {' or '.join(packages)} is not installed. Build and "
            'source it from https://github.com/unitreerobotics/unitree_ros2.'
        )
