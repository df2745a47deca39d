"""How a parameter is declared, and how dotted names and loose values become typed groups.

A group is a frozen dataclass. Each field is a `parameter()`, another group, or a mapping from a
name of the user's (a foot, a joint) to a group. `None` stands for "work it out from the robot".
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import Field, dataclass, field, fields, is_dataclass, replace
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from legged_dynamics.errors import ConfigError, suggestion

Group = TypeVar('Group')


@dataclass(frozen=True)
class Rule:
    """What one parameter means and which values it takes."""

    description: str
    unit: str = ''
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    lengths: tuple[int, ...] = ()  # of a list; any length if empty
    live: bool = False  # may change while a node runs


def parameter(default: Any, description: str, **rule: Any) -> Any:
    """Declare a parameter. The keywords are the fields of `Rule`."""
    return field(default=default, metadata={'rule': Rule(description, **rule)})


def per(key: str) -> Any:
    """Declare one group for each foot or joint. `key` is the placeholder shown in the docs."""
    return field(default_factory=dict, metadata={'key': key})


@dataclass(frozen=True)
class Entry:
    """One parameter under its dotted name."""

    name: str
    kind: Any  # bool, int, float, str, or a tuple of float or of str
    rule: Rule
    value: Any


def entries(group: Any, prefix: str = '', placeholders: bool = False) -> Iterator[Entry]:
    """List a group's parameters. With `placeholders`, mappings show as `wrench.<foot>.topic`."""
    for item in fields(group):
        name, value = prefix + item.name, getattr(group, item.name)
        if 'rule' in item.metadata:
            yield Entry(name, _kind(item), item.metadata['rule'], value)
        elif is_dataclass(value):
            yield from entries(value, f'{name}.', placeholders)
        else:
            members = {f'<{item.metadata["key"]}>': _member(item)} if placeholders else value
            for key, member in members.items():
                yield from entries(member, f'{name}.{key}.', placeholders)


def updated(group: Group, values: Mapping[str, Any]) -> Group:
    """Return a copy of a group with the given dotted names set, each checked by its rule."""
    for name, value in values.items():
        try:
            group = _assign(group, name, value)
        except KeyError:
            key = '.'.join(name.split('.')[1:-1])
            valid = [entry.name for entry in entries(group, placeholders=True)]
            if key:
                valid = [n.replace('<foot>', key).replace('<joint>', key) for n in valid]
            raise ConfigError(f"'{name}' is not a parameter. {suggestion(name, valid)}") from None
        except ValueError as error:
            given = 'empty' if value is None else repr(value)
            raise ConfigError(f"'{name}' is {given}, but must be {error}.") from None
    return group


def _kind(item: Field[Any]) -> Any:
    return get_args(item.type)[0] if isinstance(item.type, UnionType) else item.type


def _member(item: Field[Any]) -> Any:
    return get_args(item.type)[1]()


def _assign(group: Any, name: str, value: Any) -> Any:
    head, _, rest = name.partition('.')
    item = {item.name: item for item in fields(group)}[head]
    current = getattr(group, head)
    if 'rule' in item.metadata:
        if rest:
            raise KeyError(name)
        value = _convert(value, _kind(item), item.metadata['rule'])
    elif is_dataclass(current):
        value = _assign(current, rest, value)
    else:
        key, _, leaf = rest.rpartition('.')  # a link's name may hold dots
        if not key:
            raise KeyError(name)
        value = {**current, key: _assign(current.get(key, _member(item)), leaf, value)}
    return replace(group, **{head: value})


def _convert(value: Any, kind: Any, rule: Rule) -> Any:
    """Return the value as its declared type, or raise ValueError with what it must be."""
    if get_origin(kind) is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        if rule.lengths and len(items) not in rule.lengths:
            raise ValueError(f'a list of {" or ".join(map(str, rule.lengths))} values')
        return tuple(_convert(item, get_args(kind)[0], rule) for item in items)
    if kind is bool:
        if not isinstance(value, bool):
            raise ValueError('true or false')
        return value
    if kind is str:
        if rule.choices and value not in rule.choices:
            raise ValueError(f'one of {", ".join(rule.choices)}')
        if not isinstance(value, str):
            raise ValueError('text; put it in quotes')
        return value
    return _number(value, kind, rule)


def _number(value: Any, kind: type, rule: Rule) -> Any:
    try:
        number = float(value)  # also takes `1e-3`, which YAML 1.1 reads as text
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if isinstance(value, bool) or not math.isfinite(number):
        raise ValueError('a number, with a point for decimals and no unit')
    if kind is int and not number.is_integer():
        raise ValueError('a whole number')
    if not rule.low <= number <= rule.high:
        raise ValueError(f'from {rule.low:g} to {rule.high:g} {rule.unit}'.rstrip())
    return kind(number)
