"""The manifests and the generated page say what the code does."""

import ast
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

from docs.parameter_reference import page
from legged_dynamics import __version__
from legged_dynamics.errors import EXTRAS

ROOT = Path(__file__).parents[1]
MANIFEST = ElementTree.parse(ROOT / 'package.xml')

# Modules whose rosdep key is neither their name nor python3-<name>.
BROUGHT_BY = {'coal': 'pinocchio'}
# What the extras bring, and Unitree's messages, which are their user's to install.
OPTIONAL = {
    *' '.join(EXTRAS.values()).split(),
    *('backports', 'compression', 'lz4'),
    *('unitree_go', 'unitree_hg'),
}


def modules_used():
    """Yield the top-level modules that the package imports, or whose messages it names."""
    for path in [*ROOT.glob('legged_dynamics/**/*.py'), *ROOT.glob('launch/*.py')]:
        source = path.read_text(encoding='utf-8')
        yield from re.findall(r"'(\w+)/msg/\w+'", source)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition('.')[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition('.')[0]


def test_package_xml_lists_every_dependency():
    keys = {key.text.removeprefix('python3-') for key in MANIFEST.iter('exec_depend')}
    needed = {BROUGHT_BY.get(module, module) for module in modules_used()}
    assert needed - keys - OPTIONAL - sys.stdlib_module_names == {'legged_dynamics'}


def test_the_version_is_the_same_everywhere():
    newest = re.search(r'^## (\S+)', (ROOT / 'CHANGELOG.md').read_text(encoding='utf-8'), re.M)
    assert __version__ == MANIFEST.findtext('version') == newest[1]


def test_the_parameter_page_is_current():
    saved = (ROOT / 'docs/parameters.md').read_text(encoding='utf-8')
    assert saved == page() + '\n', 'Run `make docs`.'
