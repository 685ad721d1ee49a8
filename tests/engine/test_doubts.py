"""Where a replay could send a write twice, pass falsely or use stale data, it stops instead."""

import pytest

from tests.support.markup import button, clicks, fills_in, form, page_of
from trajcache import CacheMiss, OutcomeUnknown, Secret, Step


def test_a_tick_whose_write_failed_is_not_sent_again(bench):
    ticks_when_saved = "event.preventDefault(); send('on').then(r => this.checked = r.ok)"
    page = page_of(f'<label><input type=checkbox onclick="{ticks_when_saved}"> Subscribe</label>')

    def agent(task):
        task.set_checked(task.page.get_by_label("Subscribe"), True)

    bench.run(page, "Subscribe", agent)
    bench.site.pages["/api"] = (500, {}, "")
    with pytest.raises(OutcomeUnknown):
        bench.run(page, "Subscribe", agent)
    assert bench.received == ["on"]


def test_the_apps_own_write_is_no_beacon_for_having_a_beacons_word_in_its_path(bench):
    page = page_of(button("Collect", "send('x', '/invoices/7/collect')"))
    bench.run(page, "Collect it", clicks("Collect"))
    bench.site.pages["/invoices/7/collect"] = (500, {}, "")
    with pytest.raises(OutcomeUnknown):
        bench.run(page, "Collect it")


def test_what_was_learned_going_wrong_is_no_standard_for_going_right(bench):
    bench.site.pages["/api"] = (403, {}, "")
    bench.run(page_of(button("Save")), Step("Save it", verify_outcome=False), clicks("Save"))
    with pytest.raises(CacheMiss, match="meant to go wrong"):
        bench.run(page_of(button("Save")), "Save it")


def test_a_redirect_back_to_the_form_is_not_the_new_record(bench):
    pages = bench.site.pages
    pages["/orders/new"] = "<form method=post action=/orders><button>Create</button></form>"
    pages |= {"/orders/17": "Order", "/orders": (303, {"Location": "/orders/17"}, "")}
    bench.show(path="/orders/new")
    with bench.agent(clicks("Create")) as flow:
        flow.do("Create an order")
    pages["/orders"] = (303, {"Location": "/orders/new"}, "")
    bench.show(path="/orders/new")
    with pytest.raises(CacheMiss, match="/orders/new"), bench.agent(timeout=1) as flow:
        flow.do("Create an order")


def test_a_value_that_is_only_in_the_path_must_be_there_again(bench):
    def cancel(on, number, agent=None):
        bench.show(page_of(button("Cancel")), f"/orders/{on}")
        with bench.agent(agent, timeout=0.5) as flow:
            flow.do("Cancel order {number}", number=number)

    cancel(17, 17, clicks("Cancel"))
    cancel(18, 18)
    with pytest.raises(CacheMiss):
        cancel(18, 17)
    assert bench.received == []


def test_text_taken_out_of_a_tools_result_is_not_typed_again_when_that_has_changed(bench):
    codes = iter(["481516", "234290"])
    options = {"tools": {"mail": lambda: f"Your code is {next(codes)}"}}

    def agent(task):
        fills_in(Code=task.call("mail").split()[-1])(task)

    bench.run(form("Code"), "Enter the mailed code", agent, options=options)
    with pytest.raises(CacheMiss, match="234290"):
        bench.run(form("Code"), "Enter the mailed code", options=options)
    assert bench.received == []


def test_a_tools_argument_with_no_source_holds_only_while_the_page_reads_the_same(bench):
    refunded = []
    options = {"tools": {"refund": lambda order: refunded.extend([order])}}
    bench.run(
        "Order A-17", "Refund it", lambda task: task.call("refund", order="A-17"), options=options
    )
    with pytest.raises(CacheMiss):
        bench.run("Order B-99", "Refund it", options=options)
    assert refunded == ["A-17"]


def test_a_secret_typed_in_pieces_is_never_stored(bench):
    agent = fills_in(Left="QX7Z9", Right="KP4W2")
    bench.run(form("Left", "Right"), "Enter {key}", agent, key=Secret("QX7Z9-KP4W2"))
    assert (bench.received, bench.files) == (["QX7Z9|KP4W2"], {})


def test_an_earlier_steps_secret_in_the_path_is_not_stored(bench):
    bench.show(form("Token"))
    with bench.agent(clicks("Save")) as flow:
        flow.do("Open it with {token}", token=Secret("correcthorse"))
        bench.show(form("Token"), "/vault/correcthorse")
        flow.do("Save it")
    assert len(bench.trajectories) == 2
    assert b"correcthorse" not in b"".join(bench.files.values())


@pytest.mark.parametrize(
    "shown",
    [
        "<table><tr><th>Shelf<th>Stock<tr><td>5<td>5<tr><td>7<td>12</table>",
        "<p>Stock: 5</p>",
        "<dl><dt>In stock<dd>5</dl>",
    ],
    ids=["a column", "a line", "a term"],
)
def test_a_number_on_the_page_that_equals_a_value_is_not_taken_for_it(bench, shown):
    page, step = shown + form("Count"), "Enter the stock of shelf {shelf}"
    bench.run(page, step, fills_in(Count="5"), shelf="5")
    with pytest.raises(CacheMiss, match="holds only for the value"):
        bench.run(page, step, shelf="7")
    assert bench.received == []


def test_a_number_that_the_page_shows_under_the_values_own_word_is_no_doubt(bench):
    page = "<table><tr><th>Shelf<th>Stock<tr><td>5<td>5</table>" + form("Find")
    bench.run(page, "Look up shelf {n}", fills_in(Find="{n}"), n="5")
    bench.run(page, "Look up shelf {n}", n="7")
    assert bench.received == ["7"]
