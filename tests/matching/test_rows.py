"""Rules 3 and 4 in lists: the named row's control, or a miss."""

import pytest

from tests.matching.examples import each, table

LAYOUTS = {
    "Bootstrap": "<div class='list-group-item d-flex'><div class=me-auto>"
    "<div class=fw-bold>{}</div>"
    "{}</div><div class=btn-group><a class=btn href=#>View</a>"
    "<a* class=btn href=#>Delete</a></div></div>",
    "Tailwind": "<div class='flex gap-x-6'><div class='flex min-w-0'><img width=9>"
    "<div class=flex-auto>"
    "<p class=text-sm>{}</p><p class=mt-1>{}</p></div></div><div class='flex flex-col'>"
    "<p class=text-sm>Member</p><button*>Delete</button></div></div>",
    "MUI": "<li class=MuiListItem-root><div class=MuiListItemText-root><span>{}</span>"
    "<p>{}</p></div>"
    "<div><button* aria-label=delete><svg width=9 height=9></svg></button></div></li>",
    "Ant": "<div class=ant-card><div class=ant-card-head><div>{}</div></div>"
    "<div class=ant-card-body>{}"
    "</div><ul class=ant-card-actions><li><span>Edit</span><li>"
    "<span* role=img>Delete</span></ul></div>",
    "a table each": "<table border=1><tr><td><font><b>{}</b></font><tr><td>{}<td>"
    "<a* href=#>Delete</a></table>",
    "bare text": "<p>{} <i>|</i> {} <a* href=#>Delete</a></p>",
    "headings": "<h3>{}</h3><p>{}</p><button*>Delete</button>",
    "control first": "<button*>Delete</button> <span>{}</span> <span>{}</span><br>",
    "definitions": "<dt>{}</dt><dd><span>{}</span> <button*>Delete</button></dd>",
    "a form each": "<form><input value='{}'> <span>{}</span> <button*>Delete</button></form>",
}


@pytest.mark.parametrize("row", LAYOUTS.values(), ids=LAYOUTS)
def test_a_value_picks_its_row_in_any_layout(teach, row):
    def page(*rows):
        return f"<h1>People</h1><div>{each(row, *rows)}</div>"

    step = teach(
        "Delete {v}", page("Ann Lee|Oslo", "*Bob Stone|Lima", "Cy Young|Pune"), v="Bob Stone"
    )
    step.acts(page("Mary Ann Lee|Cork", "Bob Stone|Lima", "*Ann Lee|Graz"), v="Ann Lee")
    step.acts(page("*Bob Stone|Kobe"))
    step.misses(page("Ann Lee|Oslo"))
    step.misses(page("Bob Stone|Oslo", "Bob Stone|Lima"))
    step = teach("Delete {v}", page("*Bob Stone|Lima"), v="Bob Stone")
    step.acts(page("Bob Stone|Lima", "*Ann Lee|Oslo"), v="Ann Lee")
    step.misses(page("Ann Lee|Oslo"))


def test_a_miss_says_what_is_wrong_with_the_rows(teach):
    step = teach("Delete {v}", table("Ann Lee|Oslo", "*Bob Stone|Lima"), v="Bob Stone")
    twice = table("Ann Lee|Oslo", "Ann Lee|Rome")
    step.misses(twice, v="Ann Lee", saying="two rows read 'Ann Lee'")
    step.misses(twice, saying="no row with the button 'Delete' reads 'Bob Stone'")
    cover = "<div style='position:fixed;inset:0'><button>Accept cookies</button></div>"
    step.misses(table("Bob Stone|Lima") + cover, saying="'Delete' is covered by 'Accept cookies'")


def test_an_anchor_is_the_whole_text_as_a_template(teach):
    step = teach("Cancel {n}", table("Order #41|2 min ago", "*Order #42|09:30"), n="42")
    step.acts(table("Refund #7|just now", "*Order #7|1 h ago", "Order #77|now"), n="7")
    step.misses(table("Refund #7|just now", "Order #7.1|now"), n="7")


def test_a_name_in_another_column_names_no_row(teach):
    head = "Name|Manager"
    step = teach(
        "Delete {v}", table("*Ann Lee|Cy Young", "Bob Stone|Ann Lee", head=head), v="Ann Lee"
    )
    step.acts(table("Ann Lee|Bob Stone", "*Cy Young|Ann Lee", head="Manager|Name"))
    step.acts(table("*Ann Lee|Cy Young", head="Employee|Manager"))
    step.misses(table("Bob Stone|Ann Lee", head=head))
    step = teach("Delete {v}", table("*Ann Lee|Cy Young", "Bob Stone|Cy Young"), v="Ann Lee")
    step.acts(table("1|Bob Stone|Ann Lee", "*2|Ann Lee|Cy Young"))
    step.misses(table("Bob Stone|Ann Lee"))


def test_a_link_in_another_column_is_not_the_named_one(teach):
    row = "<tr><td><a* href=#>{}</a><td><a href=#>{}</a>"
    page = "<table><tr><th>Name<th>Manager{}</table>"
    step = teach("Open {v}", page.format(each(row, "*Ann|Cy", "Bob|Cy")), v="Ann")
    step.acts(page.format(each(row, "Ann|Cy", "*Cy|Bob")), v="Cy")
    step.misses(v="Cy")


def test_a_name_may_be_split_over_two_cells(teach):
    step = teach("Delete {v}", table("Ann|Lee", "*Bob|Stone", head="First|Last"), v="Bob Stone")
    step.acts(table("Ann|Stone", "*Ann|Lee", "Bob|Lee", head="First|Last"), v="Ann Lee")


def test_a_row_that_has_lost_its_control_does_not_borrow_the_next_ones(teach):
    for row, bare in [
        ("<div class=card><b>{}</b><p>Oslo</p><button*>Delete</button>"
        "</div>", "<div class=card><b>Bob</b><p>Oslo</p></div>"),
        ("<div>{}</div><div><button*>Delete</button></div>", "<div>Bob</div>"),
        ("{} <button*>Delete</button><br>", "Bob<br>"),
    ]:  # fmt: skip
        step = teach("Delete {v}", f"<div>{each(row, 'Ann', '*Bob', 'Cy')}</div>", v="Bob")
        step.misses(f"<div>{bare}{each(row, 'Ann', 'Cy')}</div>")
        step.misses(f"<div>{each(row, 'Ann')}{bare}{each(row, 'Cy')}</div>")


def test_a_reply_is_not_its_parent(teach):
    def comment(name, button="<button>Delete</button>", replies=""):
        return f"<li><b>{name}</b> <span>Hello</span> {button}<ul>{replies}</ul></li>"

    meant = "<button*>Delete</button>"
    step = teach(
        "Delete {v}'s comment", f"<ul>{comment('Ann', meant)}{comment('Bob')}</ul>", v="Ann"
    )
    step.acts(f"<ul>{comment('Ann', meant, comment('Bob'))}</ul>")
    step.acts(f"<ul>{comment('Bob', replies=comment('Ann', meant))}</ul>")
    step.misses(f"<ul>{comment('Ann', '', comment('Bob'))}</ul>")
    step.misses(f"<ul>{comment('Bob', replies=comment('Ann', ''))}</ul>")


def test_a_group_and_a_row_are_both_anchors(teach):
    def board(**columns):
        card = "<div class=card><span>{}</span><button*>Close</button></div>"
        return "".join(
            f"<div class=lane><div>{name}</div><div>{each(card, *cards)}</div></div>"
            for name, cards in columns.items()
        )

    step = teach(
        "Close {card} in {lane}",
        board(Todo=["*Paint", "Wire"], Doing=["Paint", "Sand"]),
        card="Paint",
        lane="Todo",
    )
    step.acts(board(Todo=["Sand", "Wire"], Doing=["Paint", "*Sand"]), card="Sand", lane="Doing")
    step.misses(board(Todo=["Wire", "Glue"], Doing=["Paint", "Sand"]))


def test_two_values_name_a_row_together(teach):
    step = teach("Delete {a} of {b}", table("Ann|Oslo", "*Ann|Rome"), a="Ann", b="Rome")
    step.acts(table("Bob|Rome", "Ann|Oslo", "*Bob|Oslo"), a="Bob", b="Oslo")
    step.misses(table("Ann|Oslo", "Bob|Rome"))


def test_a_row_and_a_column_name_a_cell(teach):
    page = (
        "<table><tr><th><th>Read<th>Write<tr><td>Ann<td><input{} type=checkbox><td>"
        "<input{} type=checkbox>"
    )
    page += "<tr><td>Bob<td><input{} type=checkbox><td><input type=checkbox></table>"
    step = teach(
        "Let {who} {do}", page.format("", "*", ""), ("set_checked", "T"), who="Ann", do="Write"
    )
    step.acts(page.format("", "", "*"), who="Bob", do="Read")


def test_a_help_text_or_a_filter_chip_names_no_row(teach):
    row = (
        "<div style=display:flex><span>{}</span><span>{}</span>"
        "<i* class=icon-bin style=padding:9px></i></div>"
    )
    page = "<p>Try <b>{0}</b></p><div><span class=chip>{0}</span><div>{1}</div></div>"
    step = teach("Delete {v}", page.format("Bob", each(row, "Ann|Oslo", "*Bob|Lima")), v="Bob")
    step.acts(page.format("Bob", each(row, "*Ann|Oslo", "Bob|Lima")), v="Ann")
    step.misses(page.format("Bob", each(row, "Ann|Oslo")))


def test_a_whole_row_may_be_what_is_clicked(teach):
    for page, row in [
        ("<table>{}</table>", "<tr* style=cursor:pointer><td>{}<td>{}"),
        ("<div>{}</div>", "<div* class=item onclick=''><div>{}</div><div>{}</div></div>"),
        ("<div>{}</div>", "<a* href=# style=display:block><div>{}</div><div>{}</div></a>"),
    ]:
        step = teach("Open {v}", page.format(each(row, "#1|Ann", "*#2|Bob")), v="Bob")
        step.acts(page.format(each(row, "*#7|Cy", "#2|Bob")), v="Cy")
        step.misses(page.format(each(row, "#2|Ann")))


def test_a_highlighted_or_badged_name_is_still_the_name(teach):
    step = teach("Delete {v}", table("Ann|1", "*Bob Stone|2"), v="Bob Stone")
    step.acts(table("<mark>Bob Stone</mark>man|1", "*<mark>Bob St</mark>one|2"))
    step.acts(table("Ann|1", "*Bob Stone <span class=badge>New</span>|2"))


def test_a_row_is_found_among_thousands_in_any_layout(teach):
    for row in (LAYOUTS["Tailwind"], "<span>{}</span><span>{}</span><button*>Delete</button><br>"):
        step = teach("Delete {v}", f"<div>{each(row, 'Ann|1', '*Bob|2')}</div>", v="Bob")
        rows = [f"{'*' * (n == 171)}Person {n}|{n % 9}" for n in range(2000)]
        step.acts(f"<div>{each(row, *rows)}</div>", v="Person 171")


def test_a_value_that_reads_like_a_control_names_no_row(teach):
    links = "<a href=#>Edit</a> <a* href=#>Delete</a>"
    step = teach("Delete {v}", table("*Ann Lee|1", last=links), v="Ann Lee")
    step.misses(v="Edit")
    step.misses(v="Delete")
    step.acts(table("Ann Lee|1", "*Edit|2", last=links), v="Edit")


def test_a_count_in_a_header_is_no_part_of_it(teach):
    head = "<a href=#>Name</a> 1-{} of 9|Manager"
    step = teach("Delete {v}", table("*Ann|Cy", head=head.format(1)), v="Ann")
    step.acts(table("Ann|Bob", "*Cy|Ann", head="|".join(reversed(head.format(2).split("|")))))


def test_a_menu_that_is_open_in_a_row_is_in_that_row(teach):
    menu = f"<div style=position:absolute>{each('<a* href=#>{}</a> ', *'ABCD', '*Delete')}</div>"
    page = "<table><tr><th><th>Title<th>Type<tr><td><td><a href=#>{}</a>{}<td>Page</table>"
    step = teach("Delete {v}", page.format("Home", menu), v="Home")
    step.acts(page.format("News", menu), v="News")
    step.misses(page.format("News", menu))


def test_a_name_may_be_a_link_in_any_column(teach):
    step = teach("Delete Bob Stone", table("1|<a href=#>Ann</a>", "*2|<a href=#>Bob Stone</a>"))
    step.acts(table("*7|<a href=#>Bob Stone</a>", "8|<a href=#>Cy</a>"))


@pytest.mark.parametrize(("row", "cell"), [("tr", "td"), ("li", "span")])
def test_with_no_headers_a_blank_cell_lets_no_other_stand_in_for_it(teach, row, cell):
    def people(*rows, cells=("{0}", "{1}", "{2}", "<button*>Edit</button>")):
        line = f"<{row}>" + "".join(f"<{cell}>{text}</{cell}>" for text in cells)
        return ("<table>" if row == "tr" else "<ul>") + each(line, *rows)

    edit = teach("Edit {name}", people("*Ann|Bob|Oslo", "Cy|Di|Rome"), name="Ann")
    edit.acts(people("Ann|Bob|Oslo", "*Cy||Rome"), name="Cy")
    edit.misses(people("|Ann|Oslo", "Cy|Di|Rome"))

    cells = "{0}", "<q*>{1}</q>", "<q>{2}</q>"
    page = people("*Ann|Bob|", "Cy|Di|Rome", cells=cells)
    manager = teach("The manager of {name}", page, ("read", "T"), name="Ann")
    manager.gives("Di", people("Ann|Bob|Oslo", "Cy|Di|", cells=cells), name="Cy")
    manager.misses(people("Ann||Oslo", "Cy|Di|Rome", cells=cells))
