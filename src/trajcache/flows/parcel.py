"""Carrying closures and pictures to another process and back."""

import io
import os
import pickle
import sys
from functools import cache
from itertools import accumulate
from types import FunctionType, ModuleType
from typing import Any, cast

import cloudpickle

from trajcache.core.pictures import Picture


@cache
def _only_here(name: str) -> bool:
    """Whether a module was loaded by its path, as pytest can load a test file."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None or name == "__main__" or name.partition(".")[0] in sys.stdlib_module_names:
        return False
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
    spec = None
    for level in accumulate(name.split("."), lambda above, part: f"{above}.{part}"):
        path = list(spec.submodule_search_locations or ()) if spec else None
        spec = next(filter(None, (finder.find_spec(level, path) for finder in finders)), None)
        if spec is None:
            return True
    return spec is None or os.path.realpath(spec.origin or "") != os.path.realpath(file)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Picture):
            return Picture, (value.name, value.read())
        if isinstance(value, FunctionType | type | ModuleType):
            home = value.__name__ if isinstance(value, ModuleType) else value.__module__
            if isinstance(home, str) and _only_here(home):
                cloudpickle.register_pickle_by_value(sys.modules[home])
        return super().reducer_override(value)


def pack(value: object) -> bytes:
    """A pickle that needs no file of this machine: each picture has its bytes in it."""
    buffer = io.BytesIO()
    _Packer(buffer).dump(value)
    return buffer.getvalue()


class Parcel[T]:
    """A value that is packed only if an executor pickles it, so threads share it as it is.

    It is unpacked by ``open``, so a worker that lacks a module fails one job and not the executor.
    """

    def __init__(self, value: T | None, packed: bytes | None = None) -> None:
        self._value = value
        self._packed = packed

    def __reduce__(self) -> tuple[Any, ...]:
        if self._packed is None:
            self._packed = pack(self._value)
        return Parcel, (None, self._packed)

    def open(self) -> T:
        return cast(
            "T", pickle.loads(self._packed) if self._value is None and self._packed else self._value
        )
