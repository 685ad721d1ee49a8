"""Rules 6 to 8: where typed text comes from, and what is pinned when that is in doubt."""

import pytest

from tests.support.markup import button, clicks, fills_in, form, named, page_of
from trajcache import CacheMiss, MissingValue, UsageError


@pytest.mark.parametrize(
    "value", ['O\'Néil "x"', "{name} {{@unique}}", "🙂 日本語", "", 42, "a\\b $1 .*"]
)
def test_an_awkward_value_is_typed_as_it_is(bench, value):
    page = form("Name").replace("<input>", "<input value=old>")
    bench.run(page, "Enter {name}", fills_in(Name="{name}"), name="Ann")
    bench.run(page, "Enter {name}", name=value)
    assert bench.received == [str(value)]


def test_a_value_with_a_newline_is_typed_into_a_text_area(bench):
    page = page_of(
        "<label>Note <textarea id=t></textarea></label>", button("Save", "send(t.value)")
    )
    bench.run(page, "Note {text}", fills_in(Note="{text}"), text="one")
    bench.run(page, "Note {text}", text="two\nlines")
    assert bench.received == ["two\nlines"]


@pytest.mark.parametrize(
    ("first", "typed", "second", "wanted"),
    [
        ("2027-03-15", "15/03/2027", "2027-04-02", "02/04/2027"),
        ("2027-03-15", "March 15, 2027", "2028-12-01", "December 1, 2028"),
        ("ab-12", "AB-12", "cd-9", "CD-9"),
        (1250, "1,250.00", 3000.5, "3,000.50"),
    ],
)
def test_a_value_typed_in_another_format_is_replayed_in_that_format(
    bench, first, typed, second, wanted
):
    bench.run(form("Due"), "Set it to {v}", fills_in(Due=typed), v=first)
    bench.run(form("Due"), "Set it to {v}", v=second)
    assert bench.received == [wanted]


def test_a_date_whose_day_and_month_are_equal_is_pinned(bench):
    bench.run(form("Due"), "Set it to {v}", fills_in(Due="03/03/2027"), v="2027-03-03")
    with pytest.raises(CacheMiss, match="had when it was recorded"):
        bench.run(form("Due"), "Set it to {v}", v="2027-04-02")


def test_equal_values_are_pinned_until_a_recording_with_others_settles_them(bench):
    page, step = form("Adults", "Rooms"), "Ask for {rooms} rooms for {adults} adults"
    agent = fills_in(Adults="{adults}", Rooms="{rooms}")
    bench.run(page, step, agent, adults=2, rooms=2)
    assert bench.run(page, step, agent, adults=3, rooms=1).source == "agent"
    bench.run(page, step, adults=5, rooms=4)
    assert bench.received == ["5|4"]


def test_a_value_that_the_agent_only_thought_about_is_pinned(bench):
    page = page_of(button("Approve"), button("Reject"))
    bench.run(page, "Decide on {amount}", clicks("Approve"), amount=50)
    bench.run(page, "Decide on {amount}", amount=50)
    with pytest.raises(CacheMiss):
        bench.run(page, "Decide on {amount}", amount=5000)
    assert bench.received == []


def test_a_value_that_the_recording_never_met_is_not_silently_dropped(bench):
    bench.run(form("Name", "City"), "Fill the form", fills_in(Name="{name}"), name="Ann")
    with pytest.raises(CacheMiss, match="city"):
        bench.run(form("Name", "City"), "Fill the form", name="Bob", city="Oslo")


def test_text_copied_from_the_page_is_read_afresh(bench):
    page = "<p>Your code is <b>{}</b></p>"
    bench.run(page.format("K7Q2") + form("Code"), "Enter the code", fills_in(Code="K7Q2"))
    bench.run(page.format("M9X4") + form("Code"), "Enter the code")
    assert bench.received == ["M9X4"]


def test_text_that_the_agent_worked_out_holds_only_while_the_page_reads_the_same(bench):
    page = "<p>What is {}?</p>"
    bench.run(page.format("3 + 4") + form("Sum"), "Answer it", fills_in(Sum="7"))
    bench.run(page.format("3 + 4") + form("Sum"), "Answer it")
    assert bench.received == ["7"]
    with pytest.raises(CacheMiss, match="made up text"):
        bench.hurried(page.format("5 + 4") + form("Sum"), "Answer it")
    assert bench.page.get_by_label("Sum").input_value() == ""


def test_a_decision_holds_only_while_what_it_depended_on_reads_the_same(bench):
    def refund(task):
        task.depends_on(task.page.locator("dd"))
        task.click(named(task, "Refund"))

    def order(total):
        return page_of(f"<dl><dt>Total<dd>{total}</dl>", button("Refund"))

    step = "Refund it if it is under $100"
    bench.run(order("$40"), step, refund)
    bench.run(order("$40"), step)
    with pytest.raises(CacheMiss, match=r"now reads '\$400'"):
        bench.hurried(order("$400"), step)
    assert bench.received == []


def test_a_value_in_an_address_is_a_reference_and_the_host_is_not_kept(bench):
    asked = []
    bench.site.pages["/find"] = lambda request: asked.append(request.query["q"]) or "ok"
    bench.run(
        "",
        "Search for {q}",
        lambda task: task.goto(f"{bench.site.url}/find?q=Ann+Lee"),
        q="Ann Lee",
    )
    bench.run("", "Search for {q}", q="A&B #1")
    assert asked == ["Ann Lee", "A&B #1"]
    assert b"127.0.0.1" not in b"".join(bench.files.values())


def test_a_macro_has_one_value_in_a_flow_and_a_new_one_in_the_next(bench):
    def agent(task):
        fills_in(Name=f"Acme {task.values['@unique']}")(task)

    names = []
    for teacher in (agent, None):
        bench.show(form("Name"))
        with bench.agent(teacher) as flow:
            flow.do("Add Acme {@unique}")
            flow.do("Add Acme {@unique}")
        assert bench.received == [f"Acme {flow.values['@unique']}"] * 2
        names.append(bench.received[0])
    assert names[0] != names[1]


def test_a_playbook_holds_references_and_not_one_runs_data(bench):
    def agent(task):
        task.think("Typing Zebulon into the field")
        fills_in(Name="{name}")(task)

    bench.run(form("Name"), "Add {name}", agent, name="Zebulon")
    text = b"".join(bench.files.values()).decode()
    assert "Zebulon" not in text
    assert "Typing {name} into the field" in text


def test_a_dialog_that_names_an_earlier_steps_value_is_expected_to_name_this_runs(bench):
    def asks_about(name):
        return f"<dialog open><p>Delete {name}?</p>{button('Yes')}</dialog>"

    def flow(name, asked, agent=None):
        bench.show(form("Name"))
        with bench.agent(agent, timeout=1) as run:
            run.do("Pick {name}", name=name)
            bench.show(page_of(asks_about(asked)))
            run.do("Confirm")

    flow(
        "Ann Lee",
        "Ann Lee",
        lambda task: (fills_in(Name="{name}") if task.values else clicks("Yes"))(task),
    )
    flow("Bob Stone", "Bob Stone")
    assert bench.received == ["Yes"]
    with pytest.raises(CacheMiss, match="Delete Ann Lee"):
        flow("Bob Stone", "Ann Lee")


def test_a_hosts_tool_is_called_again_with_this_runs_values_and_its_result_is_typed(bench):
    calls = []

    def code_for(user: str, tries: int) -> str:
        calls.append((user, tries))
        return f"code-{len(calls)}"

    def agent(task):
        fills_in(Code=task.call(code_for, user="ann", tries=3))(task)

    options, step = {"tools": [code_for]}, "Verify {user} in {tries} tries"
    bench.run(form("Code"), step, agent, options=options, user="ann", tries=3)
    bench.run(form("Code"), step, options=options, user="bob", tries=5)
    assert (calls, bench.received) == ([("ann", 3), ("bob", 5)], ["code-2"])


def test_a_tool_may_be_annotated_with_names_that_only_a_type_checker_has(bench):
    def double(number: int, unit: Unit | None = None) -> Amount:  # noqa: F821
        return str(number * 2)

    def agent(task):
        assert task.tools[0].parameters["properties"]["number"] == {"type": "integer"}
        fills_in(Code=task.call(double, number=21))(task)

    options, step = {"tools": [double]}, "Enter twice {number}"
    bench.run(form("Code"), step, agent, options=options, number=21)
    bench.run(form("Code"), step, options=options, number=34)
    assert bench.received == ["68"]


@pytest.mark.parametrize(
    ("step", "values", "error", "says"),
    [
        ("Add {name}", {"nmae": "x"}, MissingValue, "nmae="),
        ("Add {@nope}", {}, MissingValue, "not a macro"),
        ("Add {$NOT_SET_ANYWHERE}", {}, MissingValue, "environment variable"),
        ("Add {name}", {"name": None}, UsageError, "is None"),
        ("  ", {}, UsageError, "instruction"),
    ],
)
def test_a_bad_call_says_what_to_do_before_anything_acts(bench, step, values, error, says):
    with pytest.raises(error, match=says):
        bench.run(form("Name"), step, clicks("Save"), **values)
    assert bench.received == []
