"""A small customer desk to try trajcache on, and a scripted model that knows its steps.

``python -m trajcache.testing.demo`` learns a flow on it, replays it, and repairs it.
"""

from trajcache.testing.demo.app import Customer, DemoApp, serve
from trajcache.testing.demo.scripts import scripted_model

__all__ = ["Customer", "DemoApp", "scripted_model", "serve"]
