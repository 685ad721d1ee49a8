"""The selectors in a trace as the Python that makes them."""

import json
import re

from trajcache.authoring.snippets.texts import quoted

_STRING = r'"(?:\\.|[^"\\])*"'
_PART = re.compile(rf"(?:{_STRING}|\\.|(?! >> ).)+", re.DOTALL)
_VALUE = rf"{_STRING}[is]?|/(?:\\.|[^\\])*?/[a-z]*(?=\]|$)"
_ATTRIBUTE = re.compile(rf"\[([\w-]+)=({_VALUE}|\w+)\]", re.DOTALL)
_BY_ATTRIBUTE = {"placeholder": "placeholder", "title": "title", "alt": "alt_text"}


def locator(page: str, selector: str) -> str:
    """Code for the selector. A part with no method of its own is left for the reader to judge."""
    code, at = page, 0
    while part := _PART.match(selector, at):
        code += _link(page, part[0].strip())
        at = part.end() + len(" >> ")
    return code


def pattern(source: str) -> str:
    return f"re.compile({quoted(source)})"


def _words(value: str) -> str:
    """The arguments for ``"Save"i``, ``"Save"s`` or ``/Save/``."""
    if value.startswith("/"):
        return pattern(value[1 : value.rindex("/")])
    text = json.loads(value[: value.rindex('"') + 1], strict=False)
    return quoted(text) + ", exact=True" * (not value.endswith("i"))


def _link(page: str, part: str) -> str:
    engine, _, body = part.partition("=")
    attributes = dict(_ATTRIBUTE.findall(body))
    match engine.removeprefix("internal:"):
        case "role":
            name = f", name={_words(attributes.pop('name'))}" if "name" in attributes else ""
            others = "".join(
                f", {re.sub(r'[^a-z]', '_', key)}={int(v) if v.isdecimal() else True}"
                for key, v in attributes.items()
            )
            return f".get_by_role({quoted(body.partition('[')[0])}{name}{others})"
        case "text" | "label" as way if re.fullmatch(_VALUE, body, re.DOTALL):
            return f".get_by_{way}({_words(body)})"
        case "text":
            return f".get_by_text({quoted(body)})"
        case "attr" if (key := next(iter(attributes), "")) in _BY_ATTRIBUTE:
            return f".get_by_{_BY_ATTRIBUTE[key]}({_words(attributes[key])})"
        case "testid" if body.endswith('"s]'):
            return f".locator({quoted(body[:-2] + ']')})"
        case "has-text":
            return f".filter(has_text={_words(body).removesuffix(', exact=True')})"
        case "has" | "has-not" as option:
            return f".filter({option.replace('-', '_')}={locator(page, json.loads(body))})"
        case "and":
            return f".and_({locator(page, json.loads(body))})"
        case "chain":
            return locator(page, json.loads(body)).removeprefix(page)
        case "control":
            return ".content_frame" if body == "enter-frame" else ".frame_locator()"
        case "nth":
            return f".nth({int(body)})"
        case "visible":
            return f".filter(visible={body == 'true'})"
        case "describe":
            return ""
    return f".locator({quoted(part)})"
