"""The errors a user can cause. Each reads as one line that names the cause and the cure."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

# By name, because installing an extra itself would put PyPI's Pinocchio over that of ROS.
EXTRAS = {'simulation': 'mujoco example-robot-data', 'bags': 'jinja2 orjson plotly rosbags'}


class LeggedDynamicsError(Exception):
    """Base of every error that the package raises on bad input."""


class ConfigError(LeggedDynamicsError):
    """A parameter, or the file that holds it, is wrong."""


class UrdfError(LeggedDynamicsError):
    """A robot description cannot be read, or describes no usable robot."""


class MessageError(LeggedDynamicsError):
    """A serialised message does not have the layout of its type."""


class BagError(LeggedDynamicsError):
    """A bag cannot be read, or lacks what is needed."""


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the valid name nearest to a wrong one."""
    folded = {choice.casefold(): choice for choice in valid}
    nearest = get_close_matches(name.casefold(), folded, n=1, cutoff=0.0)
    return f"Did you mean '{folded[nearest[0]]}'?" if nearest else 'There is none to choose from.'


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say in one line which extra provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise LeggedDynamicsError(
            f"{error.name} is not installed (the '{extra}' extra). "
            f'Run: pip install {EXTRAS[extra]}'
        ) from None


def require_ros() -> None:
    """Say in one line if there is no ROS to reach a running robot with."""
    if not find_spec('rclpy'):
        raise LeggedDynamicsError("ROS 2 is not installed. Source it, or run 'make setup'.")
