"""Rule 2 for checks and captures: what is read is known by its label, column and row."""

import pytest

from tests.matching.examples import each

READ = ("read", "T")
FACTS = {
    "definitions": "<dt>{}<dd*>{}",
    "colon": "<p>{}: <b*>{}</b></p>",
    "tile": "<div class=stat><h3*>{1}</h3><p>{0}</p></div>",
    "tile with a trend": "<div class=stat><p>{}</p><p*>{}</p><p>+3%</p></div>",
    "flat": "<div>{}</div><div*>{}</div>",
    "field": "<label>{} <input* value='{}' readonly></label>",
}


@pytest.mark.parametrize("fact", FACTS.values(), ids=FACTS)
def test_a_capture_follows_its_label_and_not_its_text(teach, fact):
    step = teach("The total", f"<div>{each(fact, 'Tax|$2', '*Total|$10')}</div>", READ)
    step.gives("$30", f"<div>{each(fact, 'Total|$30', 'Subtotal|$10', 'Tax|$20')}</div>")
    step.misses(f"<div>{each(fact, 'Tax|$2', 'Subtotal|$10')}</div>")


def prices(head, *rows, cell="<td*>"):
    header = "".join(f"<th>{text}" for text in head.split("|"))
    columns = range(head.count("|") + 1)
    row = "".join(f"{cell if head.split('|')[i] == 'Price' else '<td>'}{{{i}}}" for i in columns)
    return f"<table><tr>{header}{each('<tr>' + row, *rows)}</table>"


def test_a_cell_is_known_by_its_column_and_row(teach):
    step = teach("The price of {v}", prices("Name|Price", "Mug|$5", "*Pen|$2"), READ, v="Pen")
    step.gives("$6", prices("Cost|Price|Name", "$1|$6|Mug", "$2|$3|Pen"), v="Mug")
    step.misses(prices("Name|Cost", "Pen|$2"))


def test_headers_may_be_in_a_table_of_their_own(teach):
    page = "<div><table><thead><tr><th>Name<th>{}<th>{}</table></div>"
    page += "<div><table><tr><td>Mug<td*>$5<td>$4<tr><td>Pen<td>$2<td>$1</table></div>"
    step = teach("The price of {v}", page.format("Price", "Cost"), READ, v="Mug")
    step.gives("$1", page.format("Cost", "Price"), v="Pen")


def test_with_no_headers_a_new_column_is_never_read_by_mistake(teach):
    page = "<table><tr><td>Mug<td>3<td*>$5<tr><td>Pen<td>8<td>$2</table>"
    step = teach("The price of {v}", page, READ, v="Mug")
    step.gives("$2", v="Pen")
    step.gives("$6", "<table><tr><td>Mug<td>Blue<td>3<td>$6</table>")
    step.misses("<table><tr><td>Mug<td>3<td>$1<td>$6</table>")


def test_a_check_fails_when_its_own_cell_is_wrong_though_another_is_right(teach):
    page = prices("Name|Price", "Mug|$5", "*Pen|$2")
    step = teach("{v} costs {p}", page, ("expect", "T", "{p}"), v="Pen", p="$2")
    step.passes(v="Mug", p="$5")
    step.fails(prices("Name|Price", "Mug|$2", "Pen|$20"))


@pytest.mark.parametrize(
    "item", ["<li*>{}</li>", "<div class=item><b*>{}</b> <i>Oslo</i></div>", "<tr><td*>{}<td>Oslo"]
)
def test_for_what_a_list_shows_the_target_is_the_list(teach, item):
    def page(*names):
        tag = {"<li": "ul", "<di": "div", "<tr": "table"}[item[:3]]
        return f"<p>Added Cy Young</p><{tag}>{each(item, *names)}</{tag}>"

    step = teach(
        "The list shows {v}", page("Ann Lee", "*Bob Stone"), ("expect", "T", "{v}"), v="Bob Stone"
    )
    step.passes(page("Dee", "Eli", "Ann Lee"), v="Ann Lee")
    step.fails(page("Mary Ann Lee", "Bob Stone"), v="Ann Lee")
    step.fails(v="Cy Young")


def test_absence_is_not_shown_by_another_list(teach):
    menu = "<nav><ul><li>Home</ul></nav>"
    absent = ("expect", "T", "{v}", {"absent": True})
    step = teach("{v} is gone", f"{menu}<ul*><li>Ann</ul>", absent, v="Bob")
    step.passes(f"{menu}<div><ul class=new><li>Cy</ul></div>")
    step.fails(f"{menu}<ul><li>Bob</ul>")
    step.misses(menu)
    step = teach(
        "{v} is gone", prices("Name|Price", "Mug|$5").replace("<table", "<table*"), absent, v="Pen"
    )
    step.misses(prices("Day|Visits", "Monday|5"))


def test_a_table_is_not_in_one_of_its_own_rows(teach):
    page = "<div><table*><tr><th>Name<th>Firm{}</table></div>"
    rows = each("<tr><td>{}<td>{}", "Ann|Globex")
    step = teach("The list shows {v}", page.format(rows), ("expect", "T", "{v}"), v="Ann")
    step.fails(page.format("<tr><td>Bob<td>Globex"))


def test_a_row_is_checked_as_a_whole(teach):
    for row in ("<li*><b>{}</b> <i>{}</i></li>", "<div* class=r><b>{}</b> <i>{}</i></div>"):
        page = f"<div>{each(row, 'Ann|Paused', '*Bob|Active')}</div>"
        step = teach("{v} is active", page, ("expect", "T", "Active"), v="Bob")
        step.passes(f"<div>{each(row, 'Cy|Active', 'Bob|Paused')}</div>", v="Cy")
        step.fails(v="Ann")


def test_a_count_leaves_out_headers_and_notes(teach):
    page = prices("Name|Price", "Mug|$5").replace("<table", "<table*")
    step = teach("There is one product", page, ("expect", "T", {"count": 1}))
    step.passes(prices("Name|Price", "Pen|$2"))
    step.fails("<table><tr><th>Name<th>Price<tr><td colspan=2>No results</table>")


def test_a_message_that_says_something_else_fails(teach):
    step = teach("It says that it saved", "<p* role=status>Saved</p>", ("expect", "T", "Saved"))
    step.passes("<div role=alert><b>Saved</b></div>")
    step.fails("<p role=status>Something broke</p><p>Saved</p>")


def test_the_first_of_a_list_is_a_choice(teach):
    step = teach("The first price", prices("Name|Price", "*Mug|$5", "Pen|$2"), READ)
    step.gives("$5")
    step.misses(prices("Name|Price", "Cap|$1", "Mug|$5", "Pen|$2"))


def test_one_label_over_two_fields_tells_their_twins_apart(teach):
    moment = "<div><label>{}:</label><p>Date: <input><br>Time: <input* value={}></p></div>"
    step = teach("When they joined", each(moment, "Last login|09:00", "*Joined|10:00"), READ)
    step.gives("11:00", each(moment, "Joined|11:00", "Last login|12:00"))


def test_a_label_in_the_text_does_not_take_in_the_next_line(teach):
    lines = "<div><div* class={}>Plan: {}</div><div>Credit: 48</div></div>"
    step = teach("The plan", lines.format("a", "Gold"), ("read", "T", "Gold"))
    step.gives("Bronze", lines.format("b", "Bronze"))


def test_a_text_that_only_its_place_tells_is_not_read_after_another_has_taken_that_place(teach):
    def card(*texts):
        lines = each("<div* class=col>{}</div>", *texts)
        return f"<div class=card><h3 class=col><a href=#>Ann Lee</a></h3>{lines}</div>"

    step = teach("The price of {name}", card("Reno", "Open", "*$61"), ("read", "T"), name="Ann Lee")
    step.gives("$70", card("Oslo", "Paid", "$70"))
    step.misses(card("Reno", "Open", "North", "$61"))


def test_a_name_in_plain_words_is_looked_for_in_its_whole_table(teach):
    def wares(*names):
        rows = each("<tr><td*>{}<td>$4", *names)
        return f"<table><tr><th>Product<th>Price{rows}</table>"

    check = ("expect", "T", "blue mug")
    step = teach("The list shows blue mug", wares("tin tray", "*blue mug", "oak desk"), check)
    step.passes(wares("blue mugs", "tin tray", "oak desk", "blue mug"))
    step.fails(wares("tin tray", "blue mugs", "oak desk"))


def test_a_state_of_an_unnamed_row_is_not_looked_for_in_the_other_rows(teach):
    def orders(*rows):
        return f"<table><tr><th>Stage<th>Sum{each('<tr><td*>{}<td>{}', *rows)}</table>"

    check = ("expect", "T", "shipped")
    step = teach("The order is shipped", orders("*shipped|$4", "open|$5", "lost|$6"), check)
    step.does_not_pass(orders("open|$4", "shipped|$5", "lost|$6"))
