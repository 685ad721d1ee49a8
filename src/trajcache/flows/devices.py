"""Making a device ready for a run: its secrets, its saved sign-in, and its lock."""

import getpass
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen
from filelock import FileLock, Timeout

from trajcache.core import templates
from trajcache.core.playbook import digest
from trajcache.core.secrets import Secret, Value
from trajcache.flows.errors import DeviceBusy, SettingsError
from trajcache.flows.progress import DeviceAwaited, Progress
from trajcache.flows.settings import Device, Settings


@frozen
class ReadyDevice:
    """A device as a worker needs it, with nothing left to read from this machine."""

    device: Device
    storage_state: Any = field(repr=False)
    secrets: dict[str, Value]


def make_ready(settings: Settings, name: str | None) -> ReadyDevice:
    """Raises ``SettingsError``."""
    device = settings.device_named(name)
    secrets: dict[str, Value] = {}
    for variable in templates.names(device.endpoint or ""):
        if variable[0] != "$" or not os.environ.get(variable[1:]):
            raise SettingsError(
                f'The endpoint of the device "{name}" needs {{{variable}}}. '
                "Write it as {$NAME}, and set NAME in the environment."
            )
        secrets[variable] = Secret(os.environ[variable[1:]])
    state = None
    if device.storage_state:
        file = settings.path(device.storage_state)
        try:
            state = json.loads(file.read_bytes())
        except (OSError, ValueError) as error:
            raise SettingsError(
                f'The storage state of the device "{name}" cannot be read from {file}: {error}. '
                "Save one with `playwright codegen --save-storage`."
            ) from error
    endpoint = device.endpoint and templates.render(device.endpoint, secrets)
    return ReadyDevice(evolve(device, endpoint=endpoint), state, secrets)


@contextmanager
def taking(
    devices: Mapping[str, Device], directory: Path, *, queue: bool, tell: Callable[[Progress], None]
) -> Iterator[None]:
    """Hold exclusive devices against this user's other runs on this machine, whatever their store.

    They are taken in one order, so that two queued runs never wait for each other.
    """
    identities = {
        d.endpoint or f"{directory.resolve()} {name}": name for name, d in devices.items()
    }
    with ExitStack() as held:
        for identity, name in sorted(identities.items()):
            lock = FileLock(_locks() / f"{digest(identity)}.lock")
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                if not queue:
                    raise DeviceBusy(
                        f'The device "{name}" is taken by another run. '
                        "Try again when that has ended, or queue this run behind it."
                    ) from None
                tell(DeviceAwaited(name))
                held.enter_context(lock.acquire())
        yield


def _locks() -> Path:
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir(), f"trajcache-devices-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
