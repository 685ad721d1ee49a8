"""Playbooks in a folder, made to be committed.

<folder>/<name>.json                  a playbook
<folder>/pictures/<name>/<hash>.png   its pictures
<folder>/.lock/                       the lock and half-written files; git ignores it
"""

import heapq
import logging
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path

from trajcache.core.errors import PlaybookError, UsageError
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Change, Playbook
from trajcache.core.steps import StepKey
from trajcache.playbooks import files
from trajcache.playbooks.names import file_name

_PATIENCE = 60
"""Seconds to wait for another writer."""
_SHORTLIST = 20

_log = logging.getLogger("trajcache")


class FolderStore:
    """One file per step. Any number of threads and processes may read and write at once.

    Reading takes no lock and creates nothing. The folder is made by the first write.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()

    def __repr__(self) -> str:
        return f"FolderStore({str(self.path)!r})"

    def path_of(self, key: StepKey) -> Path:
        """The step's file, whether or not it exists."""
        return self.path / file_name(key)

    def get(self, key: StepKey) -> Playbook | None:
        """The step's playbook, or None. A damaged or newer one raises ``PlaybookError``."""
        return read(self.path_of(key))

    def update(self, key: StepKey, change: Change) -> None:
        """Store ``change(current)``; None deletes. If nothing changes, nothing is written.

        ``change`` is called a second time if another writer got in first.
        """
        before = self.get(key)
        if (after := changed(key, before, change)) == before:
            return
        try:
            with self._locked():
                if (current := self.get(key)) != before:
                    after = changed(key, current, change)
                if after != current:
                    self._write(self.path_of(key), after)
        except OSError as error:
            raise PlaybookError(
                f"{self.path_of(key)} cannot be written: {error}. Make the folder writable, "
                "or wrap the store in ReadOnlyStore."
            ) from error

    def list(self) -> Iterable[Playbook]:
        """Every playbook that can be read, by file name. The others are logged as warnings."""
        found = []
        for entry in self._entries(self._names()):
            if isinstance(entry, Playbook):
                found.append(entry)
            else:
                _log.warning("%s", entry)
        return found

    def problems(self) -> Iterable[PlaybookError]:
        """What is wrong with each file that ``list`` leaves out."""
        return [entry for entry in self._entries(self._names()) if isinstance(entry, PlaybookError)]

    def resembling(self, key: StepKey) -> Iterable[Playbook]:
        """A few playbooks whose file names are most like the step's. No other file is opened."""
        wanted = set(file_name(key).split("-")[:-1])

        def overlap(name: str) -> float:
            found = set(name.split("-")[:-1])
            return len(found & wanted) / len(found | wanted)

        names = (name for name in self._names() if name.startswith(key.kind))
        best = self._entries(heapq.nlargest(_SHORTLIST, names, key=overlap))
        return [entry for entry in best if isinstance(entry, Playbook)]

    def _names(self) -> Iterable[str]:
        try:
            with os.scandir(self.path) as entries:
                names = [entry.name for entry in entries]
        except FileNotFoundError:
            return []
        except OSError as error:
            raise _unreadable(self.path, error) from error
        return sorted(n for n in names if n.endswith(".json") and not n.startswith("."))

    def _entries(self, names: Iterable[str]) -> Iterator[Playbook | PlaybookError]:
        for name in names:
            try:
                if playbook := read(self.path / name):
                    yield playbook
            except PlaybookError as error:
                yield error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        private = self.path / ".lock"
        private.mkdir(parents=True, exist_ok=True)
        with FileLock(private / "writer", timeout=_PATIENCE):
            if not (private / ".gitignore").exists():
                self._put(private / ".gitignore", b"*\n")
            yield

    def _write(self, path: Path, playbook: Playbook | None) -> None:
        """New pictures first and old ones last, so that a kill leaves no picture missing."""
        album = _album(path)
        pictures = [*files.pictures_of(playbook)] if playbook else []
        if playbook is None:
            path.unlink()
        else:
            content = files.dumps(playbook)
            for picture in pictures:
                if not (album / picture.name).exists() and (data := picture.read()):
                    album.mkdir(parents=True, exist_ok=True)
                    self._put(album / picture.name, data)
            self._put(path, content)
        if album.is_symlink() or album.parent.is_symlink():
            return
        used = {picture.name for picture in pictures}
        for old in album.glob("[0-9a-f]" * 20 + ".[pj][np]g"):
            if old.name not in used:
                old.unlink()
        with suppress(OSError):
            album.rmdir()
            album.parent.rmdir()

    def _put(self, path: Path, content: bytes) -> None:
        draft = self.path / ".lock" / "draft"
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def changed(key: StepKey, current: Playbook | None, change: Change) -> Playbook | None:
    """``change(current)``, which must be this step's playbook or None."""
    after = change(current)
    if after is not None and after.key != StepKey.of(key.kind, key.text):
        raise UsageError(
            f'An update of the {key.kind} step "{key.text}" gave the playbook of the '
            f'{after.kind} step "{after.step}". Update with that playbook\'s own key.'
        )
    return after


def read(path: Path) -> Playbook | None:
    """The playbook in a file of a store, or None if there is no such file."""
    try:
        with path.open("rb") as file:
            content = file.read(min(os.fstat(file.fileno()).st_size, files.MAX_BYTES) + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unreadable(path, error) from error
    return _parsed(path, content)


# Keyed by content: two writes within one tick of the clock can leave the same size, time and inode.
@lru_cache(maxsize=2048)
def _parsed(path: Path, content: bytes) -> Playbook:
    playbook = files.loads(content, str(path))
    if (right := file_name(playbook.key)) != unicodedata.normalize("NFC", path.name):
        raise PlaybookError(
            f'{path} holds the step "{playbook.step}", whose file is called {right}. '
            "It has been left as it is. Rename it, or put its step's text back."
        )
    album = _album(path)
    return files.with_pictures(playbook, lambda name: Picture(name, partial(_image, album / name)))


def _album(path: Path) -> Path:
    return path.parent / "pictures" / path.stem


def _image(path: Path) -> bytes | None:
    """The bytes, if they are what the name says: no other file is ever sent to a model."""
    with suppress(OSError):
        if path.is_file() and Picture.of(data := path.read_bytes()).name == path.name:
            return data
    return None


def _unreadable(path: Path, error: OSError) -> PlaybookError:
    return PlaybookError(
        f"{path} cannot be read: {error.strerror}. Give a readable folder for playbooks."
    )
