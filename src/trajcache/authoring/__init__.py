"""Authoring and repair: playbooks as Playwright code, and playbooks from what was done before."""

from trajcache.authoring.problems import Problem, SnippetError
from trajcache.authoring.snippets.write_steps import action_code, to_snippet

__all__ = ["Problem", "SnippetError", "action_code", "to_snippet"]
