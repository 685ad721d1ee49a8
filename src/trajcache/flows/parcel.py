"""Carrying closures and pictures to another process and back."""

from __future__ import annotations

import io
import pickle
import sys
from functools import cache
from importlib.machinery import PathFinder
from types import FunctionType
from typing import Any, Generic, TypeVar, cast

import cloudpickle

from trajcache.core.pictures import Picture

T = TypeVar("T")


@cache
def _is_importable(module: str) -> bool:
    """False for a module that was loaded by its path, as pytest can load a test file."""
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top == "__main__" or module not in sys.modules:
        return True
    finders = [f for f in sys.meta_path if "pytest" not in type(f).__module__] or [PathFinder]
    return any(finder.find_spec(top, None) for finder in finders)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Picture):
            return Picture, (value.name, value.read())
        if isinstance(value, FunctionType | type) and not _is_importable(value.__module__ or ""):
            cloudpickle.register_pickle_by_value(sys.modules[value.__module__])
        return super().reducer_override(value)


def pack(value: object) -> bytes:
    """A pickle that needs no file of this machine: each picture has its bytes in it."""
    buffer = io.BytesIO()
    _Packer(buffer).dump(value)
    return buffer.getvalue()


class Parcel(Generic[T]):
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
