"""Flows as files, the settings of a project, and the Runner."""

from trajcache.flows.errors import (
    DeviceBusy,
    DeviceNeeded,
    FlowError,
    RerunRefused,
    RunInterrupted,
    SettingsError,
)
from trajcache.flows.flow import Flow
from trajcache.flows.folders import Folder, Folders, find_flows
from trajcache.flows.progress import (
    DeviceAwaited,
    EntryEvent,
    EntryFinished,
    EntryStarted,
    Progress,
    RunStarted,
    Stopping,
)
from trajcache.flows.reruns import source_of
from trajcache.flows.runner import Runner
from trajcache.flows.settings import Device, Plan, Settings
from trajcache.flows.statements import FlowStep

__all__ = [
    "Device",
    "DeviceAwaited",
    "DeviceBusy",
    "DeviceNeeded",
    "EntryEvent",
    "EntryFinished",
    "EntryStarted",
    "Flow",
    "FlowError",
    "FlowStep",
    "Folder",
    "Folders",
    "Plan",
    "Progress",
    "RerunRefused",
    "RunInterrupted",
    "RunStarted",
    "Runner",
    "Settings",
    "SettingsError",
    "Stopping",
    "find_flows",
    "source_of",
]
