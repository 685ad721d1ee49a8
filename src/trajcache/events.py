"""The frozen records that ``on_event`` receives."""

from trajcache.core.events import (
    ActionPerformed,
    AgentPrompted,
    AgentSaid,
    CheckEvaluated,
    Compared,
    Event,
    FlowFinished,
    FlowStarted,
    Missed,
    ModelCalled,
    Noted,
    PlaybookChanged,
    StepFinished,
    StepStarted,
    ToolCalled,
)

__all__ = [
    "ActionPerformed",
    "AgentPrompted",
    "AgentSaid",
    "CheckEvaluated",
    "Compared",
    "Event",
    "FlowFinished",
    "FlowStarted",
    "Missed",
    "ModelCalled",
    "Noted",
    "PlaybookChanged",
    "StepFinished",
    "StepStarted",
    "ToolCalled",
]
