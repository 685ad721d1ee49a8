"""The viewer's addresses, one blueprint for each subject."""

from trajcache.viewer.pages import dashboard, files, playbooks, prompts, reruns, runs, tests

BLUEPRINTS = tuple(
    module.routes for module in (runs, tests, files, reruns, playbooks, prompts, dashboard)
)
