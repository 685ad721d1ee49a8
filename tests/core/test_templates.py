"""Templates, formats and masking, over any text."""

from datetime import date
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from trajcache.core import formats, templates
from trajcache.core.addresses import path_fits, path_pattern
from trajcache.core.secrets import Redactor, Secret
from trajcache.core.templates import Placeholder
from trajcache.engine.sources import Sources

BRACY = st.text("{}ab@*#|: é\n") | st.text()
PARTS = st.lists(
    BRACY
    | st.builds(Placeholder, st.sampled_from(["a", "@b", "^c"]), st.sampled_from(["", "upper"]))
)


@given(BRACY)
def test_escaped_text_renders_as_itself(text):
    assert templates.render(templates.escape(text), {}) == text


@given(BRACY)
def test_a_value_is_never_expanded(value):
    assert templates.render("<{a}>", {"a": value, "b": "x"}) == f"<{value}>"


@given(BRACY)
def test_any_text_is_a_template_that_survives_being_written_back(text):
    parts = templates.parse(text)
    assert templates.parse(templates.join(parts)) == parts


@given(PARTS)
def test_joined_parts_keep_their_placeholders(parts):
    parsed = templates.parse(templates.join(parts))
    assert [p for p in parsed if not isinstance(p, str)] == [
        p for p in parts if not isinstance(p, str)
    ]


@given(BRACY, BRACY, BRACY)
def test_typed_text_comes_back_from_its_template(before, value, other):
    values = {"a": value, "b": other}
    template, _ = Sources("Type {a} {b}", values, {}, Redactor()).of_typed_text(f"{before} {value}")
    assert templates.render(template, values) == f"{before} {value}"


@given(st.dates(date(1900, 1, 1)).map(str) | st.decimals(-(10**9), 10**9, places=2).map(str))
def test_each_spelling_of_a_value_is_what_its_format_gives(text):
    assert all(formats.apply(text, spec) == spelled for spec, spelled in formats.spellings(text))


@given(st.text(min_size=4), st.sampled_from([str, quote, quote_plus, repr]))
def test_a_secret_is_masked_however_it_is_spelled(secret, spell):
    assume(len(secret.strip()) >= 4 and secret.lower() not in "[secret]")
    redactor = Redactor()
    redactor.add(Secret(secret))
    masked = redactor.text(f"«{spell(secret)}»")
    assert spell(secret) not in masked
    assert redactor.text(masked) == masked


@given(st.lists(st.text("ab1é{}% ", min_size=1).map(quote), max_size=5))
def test_a_path_fits_its_own_pattern_and_a_longer_one_does_not(segments):
    url = "https://app.test/" + "/".join(segments)
    rendered = templates.pattern(path_pattern(url), {})
    assert path_fits(rendered, f"{url}?utm_source=x")
    assert not path_fits(rendered, f"{url}/more")


@pytest.mark.parametrize(
    ("recorded", "now", "fits"),
    [("issue5", "issue81", True), ("issue5", "user5", False), ("form1", "form2", False)],
)
def test_a_digit_after_a_word_is_an_id_only_if_the_word_is_for_a_record(recorded, now, fits):
    rendered = templates.pattern(path_pattern(f"https://app.test/{recorded}"), {})
    assert path_fits(rendered, f"https://app.test/{now}") is fits
