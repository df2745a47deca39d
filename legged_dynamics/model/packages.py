"""Paths behind `package://` URIs, with or without ROS."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote


def locate(uri: str, near: Path | None = None) -> Path | None:
    """Return the file or folder that a URI or path names, or None if there is none.

    `near` is the folder of the file that holds the URI.
    """
    return next((path for path in _candidates(uri, near) if os.path.exists(path)), None)


def _candidates(uri: str, near: Path | None) -> Iterator[Path]:
    scheme, _, rest = uri.partition('://')
    if scheme == 'file':
        yield (near or Path()) / unquote(rest)
    elif scheme == 'package':
        package, _, inside = rest.partition('/')
        above = [near, *near.parents] if near else []
        for folder in [*_shares(), *above]:
            yield folder / package / inside
        # A package that was downloaded and not installed often has another folder name.
        yield from (folder / inside for folder in above[:3] if inside)
    else:
        yield (near or Path()) / os.path.expanduser(uri)


def _shares() -> list[Path]:
    """Return the folders that hold installed packages: ROS's, conda's, then pip's."""
    prefixes = [*_listed('AMENT_PREFIX_PATH'), Path(sys.prefix)]
    prefixes += [Path(folder, 'cmeel.prefix') for folder in sys.path]
    return [*_listed('ROS_PACKAGE_PATH'), *(prefix / 'share' for prefix in prefixes)]


def _listed(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, '').split(os.pathsep) if entry]
