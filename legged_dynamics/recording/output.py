"""Output that appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a folder for drafts, which move into `folder` only if the block ends well.

    They replace the files of the same names there. Any other file is left alone.
    """
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix='.draft-', dir=folder) as draft:
            yield Path(draft)
            for file in sorted(Path(draft).iterdir()):
                file.replace(folder / file.name)
    except BaseException:
        with suppress(OSError):
            for path in made:
                path.rmdir()
        raise
