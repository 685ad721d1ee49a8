"""Playbooks: their data classes, their file format, and the stores that keep them."""

from trajcache.core.actions import (
    Action,
    Anchor,
    Condition,
    NativeDialog,
    Outcome,
    Snapshot,
    Target,
    Write,
)
from trajcache.core.errors import PlaybookError
from trajcache.core.pictures import Picture, Point
from trajcache.core.playbook import (
    Lesson,
    Place,
    Playbook,
    PlaybookStore,
    Recording,
    Trajectory,
    ValuePin,
)
from trajcache.core.steps import StepKey
from trajcache.playbooks.changes import PlaybookConflict, revise, set_custom_prompt
from trajcache.playbooks.files import FORMAT, dumps, loads
from trajcache.playbooks.folder import FolderStore
from trajcache.playbooks.lookup import find, nearest
from trajcache.playbooks.names import file_name
from trajcache.playbooks.stores import (
    LayeredStore,
    MemoryStore,
    ReadOnlyStore,
    StoreLike,
    open_store,
    problems,
)

__all__ = [
    "FORMAT",
    "Action",
    "Anchor",
    "Condition",
    "FolderStore",
    "LayeredStore",
    "Lesson",
    "MemoryStore",
    "NativeDialog",
    "Outcome",
    "Picture",
    "Place",
    "Playbook",
    "PlaybookConflict",
    "PlaybookError",
    "PlaybookStore",
    "Point",
    "ReadOnlyStore",
    "Recording",
    "Snapshot",
    "StepKey",
    "StoreLike",
    "Target",
    "Trajectory",
    "ValuePin",
    "Write",
    "dumps",
    "file_name",
    "find",
    "loads",
    "nearest",
    "open_store",
    "problems",
    "revise",
    "set_custom_prompt",
]
