"""A web app for runs and playbooks: ``serve`` it on loopback, or mount ``create_app()``."""

from trajcache.viewer.entry import create_app, serve

__all__ = ["create_app", "serve"]
