"""What a step's life gives back to its flow."""

from attrs import frozen

from trajcache.core.playbook import Trajectory
from trajcache.core.steps import Source, StepStatus


@frozen
class Ending:
    """How a step that did not fail came to its end."""

    source: Source
    trajectory: Trajectory | None = None
    status: StepStatus = "passed"
    reason: str = ""
    cacheable: bool = True
