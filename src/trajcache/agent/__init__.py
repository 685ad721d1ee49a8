"""The built-in agent: it does a step with a model, and reviews the replay of a candidate."""

from trajcache.agent.conversation import run_agent
from trajcache.agent.reviewing import review

__all__ = ["review", "run_agent"]
