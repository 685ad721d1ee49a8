"""The bundle file, a zip.

bundle.json        the format number, and which of the flow files are tests
flows/...          the tests, with their folders' setups, teardowns and rules
playbooks/*.json   each step's playbook
pictures/<hash>    their pictures
"""

import json
import os
import re
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from attrs import field, frozen

from trajcache.core.errors import PlaybookError, UsageError
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Playbook
from trajcache.exporters.output import replacing
from trajcache.flows.flow import READERS
from trajcache.playbooks import dumps, file_name, files, loads

FORMAT = 1
MAX_BYTES = 512 * 2**20
MAX_FILES = 50_000

_MANIFEST = "bundle.json"
_LEADS_ELSEWHERE = re.compile(r"[\\:\x00-\x1f]|(^|/)[. ]*(/|$)")


class BundleError(UsageError):
    """A bundle cannot be made or read, or asks for more than it was allowed."""


@frozen
class Bundle:
    """``sources`` holds each flow file by its relative path, and ``tests`` names some of them."""

    tests: tuple[str, ...]
    sources: Mapping[str, bytes] = field(repr=False)
    playbooks: tuple[Playbook, ...]

    def write(self, path: str | os.PathLike[str]) -> None:
        """Equal bundles give equal bytes."""
        manifest = {"format": FORMAT, "tests": self.tests}
        members = {_MANIFEST: json.dumps(manifest, indent=2).encode()}
        members |= {f"flows/{name}": content for name, content in self.sources.items()}
        for playbook in self.playbooks:
            members[f"playbooks/{file_name(playbook.key)}"] = dumps(playbook)
            pictures = files.pictures_of(playbook)
            members |= {f"pictures/{p.name}": data for p in pictures if (data := p.read())}
        if odd := next(filter(_LEADS_ELSEWHERE.search, members), None):
            raise BundleError(f'Not every system can have a file called "{odd}". Rename it.')
        with replacing(path) as file, ZipFile(file, "w") as archive:
            for name, content in members.items():
                archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Bundle:
        """Raises ``BundleError``. Nothing is unpacked to disk."""
        try:
            with ZipFile(path) as archive:
                return _bundle(_members(archive))
        except OSError as error:
            raise BundleError(f"{path} cannot be read: {error.strerror or error}.") from error
        except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error, PlaybookError) as error:
            raise BundleError(
                f"{path} is not a bundle that can be imported: {str(error).rstrip('.')}. "
                "Make one with `trajcache playbooks export`."
            ) from None


def _members(archive: ZipFile) -> dict[str, bytes]:
    listed = [info for info in archive.infolist() if not info.filename.endswith("/")]
    if len(listed) > MAX_FILES or sum(info.file_size for info in listed) > MAX_BYTES:
        raise ValueError(f"it has over {MAX_FILES:,} files or {MAX_BYTES >> 20} MiB")
    members = {}
    for info in listed:
        if _LEADS_ELSEWHERE.search(info.filename):
            raise ValueError(f"the name {info.filename!r:.200} leads out of it")
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError(f"{info.filename!r:.200} is compressed in an unusual way")
        with archive.open(info) as member:
            # Without a size, all of it is inflated before the size that it claims is checked.
            members[info.filename] = member.read(info.file_size)
    return members


def _bundle(members: Mapping[str, bytes]) -> Bundle:
    def under(folder: str, *suffixes: str) -> dict[str, bytes]:
        return {
            name.removeprefix(folder): content
            for name, content in members.items()
            if name.startswith(folder) and PurePosixPath(name).suffix.lower() in suffixes
        }

    sources = under("flows/", *READERS)
    match json.loads(members.get(_MANIFEST, b"null")):
        case {"format": int(version)} if version > FORMAT:
            raise ValueError(f"it has format {version}, which needs a newer trajcache")
        case {"format": int(), "tests": [_, *_] as tests}:
            pass
        case _:
            raise ValueError(f"it has no {_MANIFEST} with a format and tests")
    if lacking := [test for test in tests if not isinstance(test, str) or test not in sources]:
        raise ValueError(f"it lacks the flow {lacking[0]!r:.200}")
    pictures = {Picture.of(data).name: data for data in under("pictures/", ".png", ".jpg").values()}
    fetch = partial(_picture, pictures)
    stored = under("playbooks/", ".json").items()
    playbooks = (files.with_pictures(loads(content, name), fetch) for name, content in stored)
    return Bundle(tuple(tests), sources, tuple(playbooks))


def _picture(pictures: Mapping[str, bytes], name: str) -> Picture:
    return Picture(name, pictures.get(name))
