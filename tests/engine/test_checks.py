"""Checks and captures are evaluated on every run, and no agent overrules one."""

import time

import pytest

from tests.support.markup import button, clicks, named, page_of
from trajcache import ActionError, CacheMiss, CheckFailed, Step, StepFailed


def listing(*names, title="Customers"):
    return f"<h1>{title}</h1><ul id=all>{''.join(f'<li>{name}' for name in names)}</ul>"


def in_the_list(task):
    task.expect(task.page.get_by_role("list"), task.values["name"])


def never(task):
    raise AssertionError("the agent was asked")


def the_item(task):
    task.expect(task.page.get_by_text(task.values["name"]))


@pytest.mark.parametrize("agent", [in_the_list, the_item])
@pytest.mark.parametrize("others", [["Bob Stone"], ["Mary Ann Lee", "Ann Leeds"], []])
def test_a_check_that_no_longer_holds_fails_and_the_agent_is_not_asked(bench, agent, others):
    step = "The list shows {name}"
    bench.run(listing("Cy Young", "Bob Stone"), step, agent, kind="check", name="Cy Young")
    assert bench.run(listing("Ann Lee"), step, kind="check", name="Ann Lee").checks == 1
    with pytest.raises(CheckFailed, match="shows 'Ann Lee'"):
        bench.hurried(listing(*others), step, never, kind="check", name="Ann Lee")


@pytest.mark.parametrize(
    "item", ["<li><i>#{}</i> <i>Oslo</i> <i>Open</i>", "<i>#{}</i> <i>Oslo</i> <i>Open</i><br>"]
)
@pytest.mark.parametrize("others", [("1001-B", "1002"), ("1002", "1003")])
def test_a_number_in_a_help_text_or_a_longer_code_is_not_the_item(bench, item, others):
    def page(*numbers):
        tag = "ul" if item.startswith("<li") else "div"
        return f"<h1>Orders</h1><{tag}>{''.join(map(item.format, numbers))}</{tag}>"

    step = "The list shows order 1001"
    bench.run(
        page("1000", "1001"),
        step,
        lambda task: task.expect(task.page.get_by_text("#1001"), "1001"),
        kind="check",
    )
    assert bench.run(page("1001", "1005"), step, kind="check").checks == 1
    with pytest.raises((CheckFailed, CacheMiss)):
        bench.hurried("<p>Such as <b>1001</b></p>" + page(*others), step, kind="check")


def test_a_cell_is_known_by_its_row_and_column_and_not_by_what_it_says(bench):
    def table(*rows):
        return "<table><tr><th>No<th>Status<th>Was" + "".join(
            f"<tr><td>{r.replace(' ', '<td>')}" for r in rows
        )

    def agent(task):
        task.expect(task.page.locator("tr:nth-child(2) td:nth-child(2)"), "Active")

    step = "Customer {number} is shown as active"
    bench.run(table("101 Active New", "102 Closed New"), step, agent, kind="check", number=101)
    bench.run(table("101 Closed New", "102 Active New"), step, kind="check", number=102)
    with pytest.raises(CheckFailed, match="found 'Inactive'"):
        bench.hurried(
            table("101 Active New", "102 Inactive Active"), step, kind="check", number=102
        )


def test_a_lost_target_is_found_again_with_the_same_expectation_and_a_warning(bench):
    def lenient(task):
        task.expect(task.page.locator("output"), "anything")

    step = "The total is {total}"
    bench.run(
        "<p>Total: <b>5</b>",
        step,
        lambda task: task.expect(task.page.locator("b"), "5"),
        kind="check",
        total=5,
    )
    moved = "<label>Sum <output>7</output></label>"
    with pytest.raises(CheckFailed, match="'8'"):
        bench.hurried(moved, step, lenient, kind="check", total=8)
    assert bench.hurried(moved, step, lenient, kind="check", total=7).status == "warning"


def test_absence_counts_only_once_the_list_has_loaded(bench):
    def agent(task):
        task.expect(task.page.get_by_role("list"), task.values["name"], absent=True)

    step = "{name} is gone from the list"
    bench.run(listing("Bob Stone"), step, agent, kind="check", name="Ann Lee")
    bench.site.pages["/rows"] = lambda request: time.sleep(0.4) or (200, {}, "<li>Ann Lee")
    late = (
        listing("Bob Stone")
        + "<script>fetch('/rows').then(r => r.text()).then(t => all.innerHTML += t)</script>"
    )
    bench.site.pages["/"] = late
    flow = bench.agent(timeout=1.5)
    bench.show()
    with pytest.raises(CheckFailed):
        flow.check(step, name="Ann Lee")
    flow.finish()


@pytest.mark.parametrize(
    ("good", "bad", "selector", "expectation"),
    [
        (listing(*"ab"), listing(*"abc"), "ul", {"count": 2}),
        (
            "<label>City <input value=Oslo></label>",
            "<label>City <input value=Oslo2></label>",
            "input",
            {"value": "Oslo"},
        ),
        (
            "<label><input type=checkbox checked> On</label>",
            "<label><input type=checkbox> On</label>",
            "input",
            {"state": "checked"},
        ),
        ("<button disabled>Pay</button>", "<button>Pay</button>", "button", {"state": "disabled"}),
        ("<script>location.hash = 'done'</script>", "<p>", "body", {"url": "#done"}),
    ],
    ids=["count", "value", "checked", "disabled", "url"],
)
def test_each_kind_of_condition_passes_and_fails_on_replay(bench, good, bad, selector, expectation):
    bench.run(
        good,
        "It is so",
        lambda task: task.expect(task.page.locator(selector), **expectation),
        kind="check",
    )
    assert bench.run(good, "It is so", kind="check").source == "replay"
    with pytest.raises(CheckFailed):
        bench.hurried(bad, "It is so", kind="check")


def test_a_condition_that_cannot_fail_is_rejected(bench):
    with pytest.raises(ActionError, match="cannot fail"):
        bench.run(
            listing("a"),
            "It works",
            lambda task: task.expect(task.page.locator("body")),
            kind="check",
        )


def test_the_agent_only_observes_during_a_check(bench):
    with pytest.raises(ActionError, match="only observes"):
        bench.run(page_of(button("Fix")), "It works", clicks("Fix"), kind="check")
    assert bench.received == []


def test_a_check_that_the_agent_leaves_unanswered_does_not_pass(bench):
    with pytest.raises(StepFailed, match="unanswered"):
        bench.run("<p>x", "It works", lambda task: None, kind="check")


def test_a_judged_check_needs_the_agent_every_time_and_says_so(bench):
    def judge(task):
        task.judge("It rises")

    assert bench.run("<canvas>", "The chart looks right", judge, kind="check").judged
    with pytest.raises(CacheMiss, match="always_agent"):
        bench.run("<canvas>", "The chart looks right", kind="check")
    step = Step("The chart looks right", always_agent=True)
    assert bench.run("<canvas>", step, judge, kind="check", options={"mode": "cache-only"}).judged


def test_a_capture_is_read_afresh_by_its_label(bench):
    def agent(task):
        task.read(task.page.locator("dd").last)

    first, second = (
        "<dl><dt>City<dd>Oslo<dt>Number<dd>C-17</dl>",
        "<dl><dt>Number<dd>C-99<dt>City<dd>Lima</dl>",
    )
    assert bench.run(first, "The number", agent, kind="capture") == "C-17"
    assert bench.run(second, "The number", kind="capture") == "C-99"


def test_a_capture_of_part_of_a_text_misses_when_the_rest_says_something_else(bench):
    def agent(task):
        task.read(task.page.get_by_role("status"), "1042")

    page = "<p role=status>Order {} at 09:{}</p>"
    bench.run(page.format("1042 created", 41), "The order's number", agent, kind="capture")
    assert bench.run(page.format("77 created", 59), "The order's number", kind="capture") == "77"
    with pytest.raises(CacheMiss, match="77 refused"):
        bench.run(page.format("77 refused", 59), "The order's number", kind="capture")


def test_a_capture_waits_for_what_the_last_action_put_off_on_a_timer(bench):
    def agent(task):
        if task.kind == "do":
            task.click(named(task, "Add"))
        else:
            task.read(task.page.locator("b"))

    page = "<p>Total: <b id=t>0</b></p>" + button("Add", "setTimeout(() => t.textContent = 9, 300)")
    for teacher in (agent, None):
        bench.show(page)
        with bench.agent(teacher) as flow:
            flow.do("Add one")
            assert flow.capture("The total") == "9"
