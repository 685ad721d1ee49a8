"""What a replay's run holds while the replay is still going on."""

import time

from tests.support.late import doing
from tests.support.markup import button, page_of
from trajcache import RunStore
from trajcache.events import ActionPerformed, Compared


def told_so_far(runs):
    return [type(event) for event in runs.search()[0].events(Compared, ActionPerformed)]


def test_an_action_is_on_record_while_the_app_is_still_answering_it(bench, tmp_path):
    runs, seen = RunStore(tmp_path / "runs"), []

    def answer(_request):
        time.sleep(0.3)
        seen.append(told_so_far(runs))
        return "ok"

    bench.site.pages["/slow"] = "ok"
    page = page_of(button("One"), button("Two", "send('two', '/slow')"))
    bench.run(page, "Do both", doing("One", "Two"))
    bench.site.pages["/slow"] = answer
    bench.run(page, "Do both", options={"runs": runs, "on_event": None})
    assert seen == [[Compared, ActionPerformed, Compared]]
    assert told_so_far(runs) == [Compared, ActionPerformed] * 2


def test_the_actions_before_a_tool_are_on_record_when_it_runs(bench, tmp_path):
    runs, seen = RunStore(tmp_path / "runs"), []

    def look():
        """Look at the run."""
        seen.append(told_so_far(runs))

    options = {"runs": runs, "on_event": None, "tools": [look]}
    for agent in (doing("One", lambda task: task.call("look")), None):
        bench.run(page_of(button("One")), "Click, then look", agent, options=options)
    assert seen[-1] == [Compared, ActionPerformed, Compared]
