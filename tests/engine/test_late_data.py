"""Rule 10: a replay does not run ahead of the data and the code that a page is fetching."""

import pytest

from tests.support.late import NAME, NOTE, SAVE_BOTH, TOTAL, late, script, sent
from tests.support.markup import button, page_of
from trajcache import CheckFailed

READ_THE_NOTE = "fetch('/note').then(r => r.text()).then(text => n.value = text)"
SHOWING = TOTAL + script("fetch('/total').then(r => r.text()).then(text => out.textContent = text)")


def test_a_form_that_the_host_has_just_opened_is_saved_only_once_its_record_has_come(bench):
    bench.site.pages["/note"] = late("kept", 0.3)
    page = page_of(NAME, NOTE, SAVE_BOTH, script(READ_THE_NOTE))
    assert sent(bench, page, "Name={v}", "Save") == ["stew|kept"]


def test_a_capture_there_does_not_read_a_placeholder(bench):
    bench.site.pages["/total"] = late("$20", 0.3)
    for agent in (lambda task: task.read(task.page.locator("#out")), None):
        assert bench.run(SHOWING, "the total", agent, kind="capture") == "$20"


def test_a_check_does_not_pass_on_a_placeholder_after_the_hosts_goto_within_a_flow(bench):
    def agent(task):
        task.expect(task.page.locator("#out"), "$10")

    bench.site.pages["/total"] = "$10"
    bench.run(SHOWING, "The total is $10", agent, kind="check")
    bench.site.pages["/total"] = late("$20", 0.3)
    with bench.agent(timeout=0.5) as flow:
        bench.show()
        with pytest.raises(CheckFailed):
            flow.check("The total is $10")


def test_such_a_pages_long_poll_is_learned_and_an_actions_read_of_its_path_still_counts(bench):
    bench.site.pages["/data"] = lambda request: late("2", float(request.query["wait"]))(request)
    page = page_of(
        button("Next", "next()"),
        button("Save", "send(shown)"),
        script("""let shown = 1; (async () => { for (;;) await (await fetch('/data?wait=2')).text() })();
        const next = () => fetch('/data?wait=0.1&now').then(r => r.text()).then(t => shown = t)"""),
    )
    assert sent(bench, page, "Next", "Save", step="Save the next one") == ["2"]
    assert bench.trajectories[0].actions[0].pre_check_snapshot.streams == ("/data",)


def test_a_new_page_that_fetches_on_a_timer_is_waited_for(bench):
    bench.site.pages["/note"] = late("kept", 0.05)
    timer = script(f"setTimeout(() => {READ_THE_NOTE}, 450)")
    bench.site.pages["/edit"] = page_of(NAME, NOTE, SAVE_BOTH, timer)
    assert sent(bench, "<a href=/edit>Edit</a>", "Edit", "Name={v}", "Save") == ["stew|kept"]


def test_the_old_view_is_not_typed_into_while_the_code_of_the_new_one_loads(bench):
    view = "<h1>New</h1>" + NAME + button("Save", "send('new ' + q.value)")
    module = f"export const view = `{view}`"
    bench.site.pages["/view.js"] = late(module, **{"Content-Type": "text/javascript"})
    page = page_of(
        button("New contact", "route()"),
        f"<main id=m><h1>Ann</h1>{NAME}{button('Save')}</main>",
        script("""const route = () => { history.pushState(null, '', '/new');
        import('/view.js').then(code => m.innerHTML = code.view) }"""),
    )
    assert sent(bench, page, "New contact", "Name={v}", "Save") == ["new stew"]


def test_a_search_at_another_site_is_waited_for(bench):
    bench.site.pages["/search"] = late(lambda r: r.body, **{"Access-Control-Allow-Origin": "*"})
    elsewhere = bench.site.url.replace("127.0.0.1", "localhost")
    page = page_of(
        NAME,
        button("Export", "send('exported ' + found)"),
        script(f"""let found = 'everything'; q.oninput = async () =>
        found = await (await fetch('{elsewhere}/search', {{method: 'POST', body: q.value}})).text()"""),
    )
    assert sent(bench, page, "Name={v}", "Export")[-1] == "exported stew"
