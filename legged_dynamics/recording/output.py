"""Output that appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from legged_dynamics.errors import LeggedDynamicsError


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a folder for drafts, which move into `folder` only if the block ends well.

    They replace the files of the same names there. Any other file is left alone.
    """
    if folder.is_file():
        raise LeggedDynamicsError(f'{folder} is a file. Name a folder for the output.')
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix='.draft-', dir=folder) as draft:
            yield Path(draft)
            targets = {file: folder / file.name for file in Path(draft).iterdir()}
            if blocked := [target for target in targets.values() if target.is_dir()]:
                raise LeggedDynamicsError(f'{blocked[0]} is a folder. Move it out of the way.')
            for file, target in targets.items():
                file.replace(target)
    except BaseException:
        with suppress(OSError):
            for path in made:
                path.rmdir()
        raise
