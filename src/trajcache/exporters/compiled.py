"""Keeping compiled templates, since compiling takes longer than drawing any usual page."""

import sys
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache


class CompiledTemplates(FileSystemBytecodeCache):
    """They lie where Python keeps the bytecode of ``module``, and only if it may keep that.

    ``module`` sets up their environment. A change to it or to Jinja discards them.
    """

    def __init__(self, module: str) -> None:
        file = Path(module)
        self._version = [path.stat().st_mtime_ns for path in (file, Path(jinja2.__file__))]
        pattern = f"%s.{sys.implementation.cache_tag}.jinja"
        super().__init__(str(file.with_name("__pycache__")), pattern)

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(f"{self._version} {source}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)
