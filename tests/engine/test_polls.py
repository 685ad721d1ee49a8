"""Rule 10 on pages that poll: an action's request is waited for, and a poll is not the action's."""

import secrets
import threading
import time

import pytest

from tests.support.late import doing, late, script
from tests.support.markup import button, page_of

STEP = "Go on and save"


def polling(poll, period=600, times=2):
    """A page's script that runs ``poll`` so many times. ``at`` holds it until after the last."""
    return script(f"""let polls = 0, started = 0;
    const at = ms => {{ while (performance.now() < started + ms); }};
    const go = () => {{ const timer = setInterval(async () => {{
      started = performance.now(); await {poll};
      if (++polls == {times}) clearInterval(timer);
    }}, {period}) }}""")


def after_two_polls(bench, page, agent=None):
    """The step's result. The polls begin once the agent is there to hear them."""
    bench.show(page)
    with bench.agent(agent) as flow:
        flow.open(bench.site.url + "/")
        bench.page.evaluate("void go()")
        bench.page.wait_for_function("polls >= 2")
        return flow.do(STEP)


def recorded_writes(bench):
    return [[write.path for write in a.outcome.writes] for a in bench.trajectories[0].actions]


@pytest.mark.parametrize("moment", [0, 300, 590], ids=["just-after", "off-beat", "on-beat"])
def test_an_actions_reads_of_what_the_page_also_polls_are_waited_for(bench, moment):
    bench.site.pages |= {"/a": "", "/b": ""}
    bench.site.pages["/c"] = lambda r: late(r.query["id"], 0.3 * (r.query["id"] == "2"))(r)
    page = page_of(
        button("Next", f"at({moment}); number++; load()"),
        button("Save", "send(shown)"),
        script("""let number = 1, shown = 1;
        const read = path => fetch(`/${path}?id=${number}`).then(r => r.text());
        const load = async () => shown = (await Promise.all([...'abc'].map(read)))[2]"""),
        polling("load()"),
    )
    bench.run(page, STEP, doing("Next", "Save"))
    after_two_polls(bench, page)
    assert bench.received == ["2"]


def test_a_write_to_the_address_that_is_polled_is_waited_for_on_the_beat_too(bench):
    bench.site.pages["/graphql"] = lambda r: late("approved", 0.3 * ("approve" in r.body))(r)
    page = page_of(
        button("Approve", "at(590); call('mutation { approve }').then(text => state = text)"),
        button("Save", "send(state)"),
        script("""let state = 'open';
        const call = query =>
          fetch('/graphql', {method: 'POST', body: JSON.stringify({query})}).then(r => r.text())"""),
        polling("call('{ status }')"),
    )
    bench.run(page, STEP, doing("Approve", "Save"))
    after_two_polls(bench, page)
    assert bench.received[-1] == "approved"


@pytest.mark.parametrize(
    "poll",
    ["send('', '/seen')", "fetch('/status').then(r => r.text()).then(() => send('', '/seen'))"],
    ids=["posted", "acknowledged"],
)
def test_what_a_poll_posts_during_an_action_is_not_recorded_as_its_write(bench, poll):
    bench.site.pages["/status"] = late("", 0.2)
    page = page_of(button("Next", "at(1495)"), button("Save"), polling(poll, 1500, times=3))
    after_two_polls(bench, page, doing("Next", "Save"))
    assert recorded_writes(bench) == [[], ["/api"]]


@pytest.mark.parametrize(
    "poll",
    [
        "fetch('/changes').then(keep); if (!polls) await new Promise(done => setTimeout(done, 200))",
        "fetch('/changes', {method: 'POST', body: JSON.stringify({cursor})}).then(keep)",
    ],
    ids=["paused-once", "posted-with-a-token"],
)
def test_a_long_poll_that_the_action_answers_is_not_waited_for(bench, poll):
    acted, holds = threading.Condition(), []

    def changes(_request):
        with acted:
            acted.wait(holds.pop(0) if holds else 20)
        return secrets.token_urlsafe()

    def act(_request):
        time.sleep(0.4)
        with acted:
            acted.notify_all()
        return "ok"

    def is_held_up():
        holds[:] = 0.95, 0.1
        return after_two_polls(bench, page).seconds > 4.5

    bench.site.pages |= {"/changes": changes, "/act": act}
    page = page_of(
        button("Next", "send('', '/act').then(() => setTimeout(() => {}, 100))"),
        button("Save"),
        script(f"""let polls = 0, cursor = '';
        const keep = async answer => cursor = await answer.text();
        const go = async () => {{ for (;; polls++) {{ await {poll} }} }}"""),
    )
    bench.run(page, STEP, doing("Next", "Save"))
    # A starved page may be too slow to reopen the poll at once.
    assert not all(is_held_up() for _ in range(3)), "the replay waited until its timeout"
    assert "Save" in bench.received
