"""A node's parameters: taken off its command line, checked by our schema, then declared to ROS."""

from collections.abc import Callable, Sequence
from typing import Any

import yaml
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from legged_dynamics.errors import ConfigError, LeggedDynamicsError
from legged_dynamics.parameters import Parameters, load_parameters, updated
from legged_dynamics.parameters.files import read_values
from legged_dynamics.parameters.schema import entries

_FILE, _RULES = '--params-file', ('-p', '--param')


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the arguments for rclpy, and the parameter options, which it reads too strictly."""
    rest, options = [], []
    words = iter(arguments)
    for word in words:
        if word == _FILE or word in _RULES:
            options.append((word, next(words, '')))
        else:
            rest.append(word)
    return rest, options


class Settings:
    """The current parameters of a node. Those marked `live` follow `ros2 param set`."""

    def __init__(self, node: Node, options: Sequence[tuple[str, str]]) -> None:
        values: dict[str, Any] = {}
        for flag, value in options:
            if flag == _FILE:
                values |= read_values(value, node.get_fully_qualified_name())
            else:
                values |= _rule(value, node.get_name())
        self.parameters = load_parameters(overrides=values)
        # Called with the new parameters. It may refuse them by raising one of our errors.
        self.on_change: Callable[[Parameters], None] = lambda parameters: None

        simulated = values.get('use_sim_time', False)
        if not isinstance(simulated, bool):
            raise ConfigError(f"'use_sim_time' is {simulated!r}, but must be true or false.")
        node.set_parameters([Parameter('use_sim_time', value=simulated)])
        declarations = [
            (
                entry.name,
                (list(entry.value) or None) if isinstance(entry.value, tuple) else entry.value,
                ParameterDescriptor(
                    description=entry.rule.description,
                    additional_constraints=', '.join(entry.rule.choices) or entry.rule.unit,
                    read_only=not entry.rule.live,
                    dynamic_typing=True,  # so that `1` may stand for `1.0`
                ),
            )
            for entry in entries(self.parameters)
        ]
        node.declare_parameters('', declarations, ignore_override=True)
        node.add_on_set_parameters_callback(self._set)

    def _set(self, changes: list[Parameter]) -> SetParametersResult:
        values = {
            change.name: change.value if _is_scalar(change.value) else list(change.value)
            for change in changes
            if change.name != 'use_sim_time'
        }
        try:
            parameters = updated(self.parameters, values)
            self.on_change(parameters)
        except LeggedDynamicsError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.parameters = parameters
        return SetParametersResult(successful=True)


def _is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)


def _rule(rule: str, node: str) -> dict[str, Any]:
    """Read `name:=value`, or `node:name:=value`."""
    target, separator, text = rule.partition(':=')
    if not separator:
        raise ConfigError(f"'-p {rule}' must have the form name:=value.")
    owner, _, name = target.rpartition(':')
    if owner not in ('', node):
        return {}
    try:
        return {name: text if not text or text.lstrip().startswith('<') else yaml.safe_load(text)}
    except (yaml.YAMLError, ValueError):
        raise ConfigError(f"'-p {name}' has a value that is not valid YAML.") from None
