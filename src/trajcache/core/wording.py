"""Targets, conditions and actions in a person's words."""

from collections.abc import Mapping

from trajcache.core.actions import Action, Condition, Target
from trajcache.core.secrets import Value
from trajcache.core.templates import show

_PARTS = {"near": "near", "column": "in the column"}
_TESTS = {
    "visible": ("is visible", "is not visible"),
    "looks": ("looks as recorded", "does not look as recorded"),
    "contains": ("contains '{}'", "does not contain '{}'"),
    "shows": ("shows '{}'", "does not show '{}'"),
    "value": ("has the value '{}'", "does not have the value '{}'"),
    "count": ("has {} items", "does not have {} items"),
    "state": ("is {}", "is not {}"),
    "url": ("has '{}' in its address", "does not have '{}' in its address"),
}


def say_target(target: Target | None, values: Mapping[str, Value]) -> str:
    """Such as "the button 'Delete' in the row 'Ann Lee'"."""
    if target is None:
        return "the page"
    if target.kind == "point":
        return "the recorded point"
    name = show(target.name, values)
    words = [
        f"the {target.kind} '{name}'" if name else f"the {'icon ' * bool(target.icon)}{target.kind}"
    ]
    said = set()
    for anchor in target.anchors:
        if anchor.part not in said or anchor.part == "row":
            place = _PARTS.get(anchor.part, f"in the {anchor.part}")
            words.append(f"{'and' if anchor.part in said else place} '{show(anchor.text, values)}'")
            said.add(anchor.part)
    return " ".join(words)


def say_condition(condition: Condition, values: Mapping[str, Value]) -> str:
    """Such as "shows 'Ann Lee'"."""
    return _TESTS[condition.test][condition.absent].format(show(condition.expected, values))


def say_action(action: Action, values: Mapping[str, Value] | None = None) -> str:
    """Such as "fill the field 'Email' with 'a@example.test'". Secrets stay as placeholders."""
    values = values or {}
    target = say_target(action.target, values)
    argument = show(action.argument or "", values)
    if action.condition:
        return f"expect that {target} {say_condition(action.condition, values)}"
    sentences = {
        "fill": f"fill {target} with '{argument}'",
        "type": f"type '{argument}' into {target}",
        "select": f"select '{argument}' in {target}",
        "set_checked": f"{'tick' if argument == 'on' else 'untick'} {target}",
        "press": f"press {argument} on {target}",
        "drag": f"drag {target} to {say_target(action.to, values)}",
        "upload": f"upload '{argument}' to {target}",
        "goto": f"go to {argument}",
        "back": "go back",
        "switch_tab": f"switch to tab {argument}",
        "close_tab": "close the tab",
        "depends_on": f"rely on {target}",
        "tool": f"call the tool {argument}",
        "judge": "ask the model",
    }
    return sentences.get(action.verb, f"{action.verb.replace('_', '-')} {target}")
