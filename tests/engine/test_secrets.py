"""A secret reaches the page and nothing else."""

from urllib.parse import quote, quote_plus

import pytest

from tests.support.markup import button, named, page_of
from trajcache import ActionError, CacheMiss, Secret, StepFailed, UsageError
from trajcache.events import ActionPerformed

FIRST, SECOND = "hunter 2&é/x", "correct+horse"
STEP = "Sign in with {key}"
SIGN_IN = page_of(
    "<label>Password <input type=password id=p></label><p id=echo></p>",
    button(
        "Go",
        "echo.textContent = 'Tried ' + p.value; send(p.value, '/api?p=' + encodeURIComponent(p.value))",
    ),
    button("Done"),
)


def signs_in(task):
    task.fill(task.page.get_by_label("Password"), task.values["key"])
    task.click(named(task, "Go"))
    task.observe()
    task.click(named(task, "Done"))


def leaks(folder, *more):
    written = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    everything = b"".join([*written, *(repr(each).encode() for each in more)])
    spellings = (spell(secret) for secret in (FIRST, SECOND) for spell in (str, quote, quote_plus))
    return [spelling for spelling in spellings if spelling.encode() in everything]


@pytest.mark.parametrize("wrap", [Secret, str], ids=["declared", "typed into a password field"])
def test_a_secret_is_typed_and_is_in_no_file_or_picture(bench, tmp_path, wrap):
    options = {"runs": tmp_path / "runs", "pictures": True}
    bench.run(SIGN_IN, STEP, signs_in, options=options, key=wrap(FIRST))
    assert bench.received == [FIRST, "Done"]
    bench.events.clear()
    bench.run(SIGN_IN, STEP, options=options, key=wrap(SECOND))
    assert bench.received == [SECOND, "Done"]
    assert leaks(tmp_path, bench.events) == []
    pictures = [
        event.picture is not None for event in bench.events if isinstance(event, ActionPerformed)
    ]
    assert pictures == [True, True, False]


def test_the_agent_sees_a_placeholder_and_a_mask_where_the_page_echoes_it(bench):
    seen = []

    def agent(task):
        signs_in(task)
        seen.extend([task.instruction, task.observe(picture=True)])

    bench.run(SIGN_IN, STEP, agent, key=Secret(FIRST))
    assert (seen[0], seen[1].picture) == (STEP, None)
    assert "Tried [secret]" in seen[1].text


def test_an_error_does_not_quote_a_secret(bench, tmp_path):
    with pytest.raises(StepFailed) as failed:
        bench.run(SIGN_IN, STEP, lambda task: task.fail(f"{FIRST} was refused"), key=Secret(FIRST))
    assert "[secret] was refused" in str(failed.value)
    assert leaks(tmp_path, failed.value, bench.events) == []


def test_a_password_that_is_not_a_value_is_typed_but_never_cached(bench):
    bench.run(SIGN_IN, "Sign in", lambda task: task.fill(task.page.get_by_label("Password"), FIRST))
    assert (bench.page.get_by_label("Password").input_value(), bench.files) == (FIRST, {})


def test_a_secret_is_typed_on_another_origin_only_if_the_host_allows_it(bench):
    other = bench.site.url.replace("127.0.0.1", "localhost")
    bench.site.pages["/frame"] = SIGN_IN
    page = f"<iframe src='{other}/frame'></iframe>"
    field = bench.page.frame_locator("iframe").get_by_label("Password")

    def agent(task):
        task.fill(field, task.values["key"])

    with pytest.raises(ActionError, match="allowed_origins"):
        bench.run(page, STEP, agent, key=Secret(FIRST))
    bench.run(page, STEP, agent, options={"allowed_origins": [other]}, key=Secret(FIRST))
    assert field.input_value() == FIRST
    with pytest.raises(CacheMiss, match="allowed_origins"):
        bench.run(page, STEP, key=Secret(FIRST))
    assert field.input_value() == ""


def test_the_agent_stays_on_allowed_origins(bench):
    other = bench.site.url.replace("127.0.0.1", "localhost")
    for address in (other, "file:///tmp", "javascript:send('x')"):
        with pytest.raises(ActionError):
            bench.run(page_of(), "Look around", lambda task, address=address: task.goto(address))
        assert (bench.page.url, bench.received) == (bench.site.url + "/", [])


def test_a_password_that_is_a_word_on_the_page_does_not_spoil_the_labels(bench):
    bench.run(SIGN_IN, STEP, signs_in, key=Secret("password"))
    bench.run(SIGN_IN, STEP, key=Secret(SECOND))
    assert bench.received == [SECOND, "Done"]


def test_a_secret_in_another_encoding_is_refused_without_being_shown(bench):
    with pytest.raises(UsageError, match=r"\{key\} is not valid Unicode") as refusal:
        bench.run(SIGN_IN, STEP, signs_in, key=Secret("caf\udce9 au lait"))
    assert bench.received == []
    assert "lait" not in repr((refusal.value, bench.events))
