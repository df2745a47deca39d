"""ROS parameter files, read and checked without ROS."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from legged_dynamics.errors import ConfigError, suggestion
from legged_dynamics.parameters.schema import updated
from legged_dynamics.parameters.tree import DRIVERS, Parameters

# Parameters that ROS itself gives every node.
BUILT_IN = ('use_sim_time', 'start_type_description_service', 'qos_overrides')

# A link to the repository's `config/`, which installs carry as package data.
SHIPPED = Path(__file__).parents[1] / 'config'


def shipped_configs() -> dict[str, Path]:
    """Return the configs that come with the package, by name."""
    return {path.stem: path for path in sorted(SHIPPED.glob('*.yaml'))}


def find_config(config: str | Path) -> Path:
    """Return the file that a path, or the name of a shipped config, stands for."""
    path, shipped = Path(config).expanduser(), shipped_configs()
    if path.exists() and not path.is_dir():
        return path
    if str(config) in shipped:
        return shipped[str(config)]
    raise ConfigError(f'{config}: no such file, nor a shipped config ({", ".join(shipped)}).')


def load_parameters(
    config: str | Path | None = None, overrides: Mapping[str, Any] | None = None
) -> Parameters:
    """Return the defaults, changed by a config file or shipped config, then by dotted names."""
    values = {**(read_values(config) if config else {}), **(overrides or {})}
    return updated(Parameters(), _ours(over_driver(values)))


def over_driver(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return values by dotted name, with the rest of those that their `driver` sets."""
    driver = values.get('driver')
    usual = read_values(SHIPPED / 'drivers' / f'{driver}.yaml') if driver in DRIVERS else {}
    return {**usual, **values}


def read_values(config: str | Path, node: str | None = None) -> dict[str, Any]:
    """Return a file's checked values by dotted name: those for one fully named node, or all."""
    path = find_config(config)
    try:
        values = dict(_sections(yaml.load(path.read_bytes(), _Loader), node))
        updated(Parameters(), _ours(values))
    except OSError as error:
        raise ConfigError(f'{path}: {error.strerror}.') from None
    except yaml.reader.ReaderError as error:
        raise ConfigError(
            f'{path}: byte {error.position} is not text: save it as UTF-8.'
        ) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError(
            f'{path}: not valid YAML at line {line}: {error.problem}. Indent with spaces, and put '
            'a plain space after each colon.'
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ConfigError(f'{path}: not valid YAML: {" ".join(str(error).split())}') from None
    except ConfigError as error:
        raise ConfigError(f'{path}: {error}') from None
    if values.get('urdf') and '://' not in values['urdf']:
        values['urdf'] = str(path.absolute().parent / Path(values['urdf']).expanduser())
    return values


class _Loader(yaml.SafeLoader):
    """Keeps keys as text, and refuses one given twice, of which YAML would drop the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != '<<':
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise ConfigError(f"line {line} gives '{key.value}' again. Merge the two.")
                seen.add(key.value)
                key.tag = 'tag:yaml.org,2002:str'
        return super().construct_mapping(node, deep)


def _decimal(loader: _Loader, node: yaml.ScalarNode) -> Any:
    """Read a number as it looks. To YAML 1.1, `010` is 8 and `1:30` is 90."""
    if ':' in node.value:
        return node.value
    if re.fullmatch(r'[-+]?\d+', node.value):
        return int(node.value)
    return yaml.SafeLoader.yaml_constructors[node.tag](loader, node)


_Loader.add_constructor('tag:yaml.org,2002:int', _decimal)
_Loader.add_constructor('tag:yaml.org,2002:float', _decimal)
# How `ros2 launch` writes a list.
_Loader.add_constructor(
    'tag:yaml.org,2002:python/tuple', _Loader.yaml_constructors[_Loader.DEFAULT_SEQUENCE_TAG]
)


def _ours(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name.split('.')[0] not in BUILT_IN}


def _sections(tree: Any, node: str | None, pattern: str = '') -> Iterator[tuple[str, Any]]:
    if not isinstance(tree, dict):
        found = f"'{pattern.rpartition('/')[2]}' is misplaced" if pattern else 'no parameters'
        raise ConfigError(f"{found}. Put parameters under '/**:', then 'ros__parameters:'.")
    for key, branch in tree.items():
        if key == 'ros__parameters':
            if node is None or _matches(pattern or '/**', node):
                yield from _once(_flatten(branch or {}))
        elif 'param' in key and not key.startswith('/') and pattern:
            raise ConfigError(f"'{key}' is unknown. {suggestion(key, ['ros__parameters'])}")
        else:
            yield from _sections(branch, node, f'{pattern}/{key.strip("/")}')


def _matches(pattern: str, node: str) -> bool:
    wildcards = {'**': r'(/\w+)*', '*': r'/\w+'}
    parts = (wildcards.get(part, '/' + re.escape(part)) for part in pattern.split('/') if part)
    return re.fullmatch(''.join(parts), node) is not None


def _once(values: Iterable[tuple[str, Any]]) -> Iterable[tuple[str, Any]]:
    """Refuse a parameter that is given both by its dotted name and in a nested group."""
    found: dict[str, Any] = {}
    for name, value in values:
        if name in found:
            raise ConfigError(f"'{name}' is given twice. Remove one.")
        found[name] = value
    return found.items()


def _flatten(tree: Any, prefix: str = '') -> Iterator[tuple[str, Any]]:
    if not isinstance(tree, dict):
        raise ConfigError("'ros__parameters' must hold lines of the form 'name: value'.")
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, f'{prefix}{key}.')
        else:
            yield prefix + key, value
