"""A URDF or xacro file, or a URDF's text, as an XML tree."""

import re
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from legged_dynamics.errors import UrdfError
from legged_dynamics.model.packages import locate

MAX_BYTES = 10_000_000


def find_urdf(uri: str) -> Path:
    """Return the file that the `urdf` parameter names."""
    path = locate(uri)
    if path is not None:
        return path.absolute()
    if uri.startswith('package://example-robot-data/'):
        cure = 'Is it installed? pip install example-robot-data'
    elif uri.startswith('package://'):
        cure = "Source the workspace that holds the package, or set 'urdf' to a path."
    else:
        cure = "Set 'urdf' to the path or package:// URI of a URDF or xacro file."
    raise UrdfError(f'no such file. {cure}')


def read_urdf(path: Path) -> Element:
    """Return the `<robot>` of a file, with xacro expanded."""
    try:
        with path.open('rb') as file:
            robot = parse_urdf(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise UrdfError(f'{error.strerror}.') from None
    return parse_urdf(_expand(path)) if path.suffix == '.xacro' or is_xacro(robot) else robot


def parse_urdf(text: str | bytes) -> Element:
    """Return the `<robot>` of a URDF's text."""
    if len(text) > MAX_BYTES:
        raise UrdfError(f'larger than the limit of {MAX_BYTES // 10**6} MB. Is it a URDF?')
    if not text.strip():
        raise UrdfError('it is empty.')
    # Without namespaces, as ROS reads it: Gazebo's tags often have an undeclared prefix.
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.buffer_text = True
    try:
        parser.Parse(text.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise UrdfError(f'not valid XML: {error}. Mend it there, and save it as UTF-8.') from None
    robot = builder.close()
    if robot.tag != 'robot':
        raise UrdfError(f'not a URDF: it starts with <{robot.tag}>, not <robot>.')
    return robot


def is_xacro(robot: Element) -> bool:
    """Tell whether a tree still holds xacro's tags."""
    return any(element.tag.startswith('xacro:') for element in robot.iter())


def _expand(path: Path) -> str:
    import xacro
    from xacro import substitution_args

    def find(package: str) -> str:
        folder = locate(f'package://{package}', path.parent)
        if folder is None:
            raise UrdfError(f"package '{package}' not found. Source the workspace that holds it")
        return str(folder)

    # xacro's own `$(find ...)` needs a sourced ROS, and has no hook.
    original, substitution_args._eval_find = substitution_args._eval_find, find
    try:
        with redirect_stderr(StringIO()):  # its warnings are for the file's author
            return xacro.process_file(str(path)).toxml()
    except Exception as error:  # xacro lets through whatever the file's expressions raise
        reason = re.sub(r'\s+', ' ', str(error))
        raise UrdfError(f'xacro cannot expand it: {reason}.') from None
    finally:
        substitution_args._eval_find = original
