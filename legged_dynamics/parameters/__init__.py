"""Every parameter, declared once with its type, unit, range, default and description."""

from legged_dynamics.parameters.files import find_config, load_parameters, shipped_configs
from legged_dynamics.parameters.schema import updated
from legged_dynamics.parameters.tree import Parameters, topic_token

__all__ = [
    'Parameters',
    'find_config',
    'load_parameters',
    'shipped_configs',
    'topic_token',
    'updated',
]
