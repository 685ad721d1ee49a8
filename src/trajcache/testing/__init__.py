"""Testing with no hosted model: a scripted one, and conformance tests for a host's own seams."""

from trajcache.testing import script
from trajcache.testing.model_server import ModelServer, serve_model
from trajcache.testing.scripted import ScriptedModel

__all__ = ["ModelServer", "ScriptedModel", "script", "serve_model"]
