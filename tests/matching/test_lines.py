"""Forms and records that are laid out as the lines of a table."""

import pytest

from tests.matching.examples import each

PINNED = "chosen by judgement"
FILL = ("fill", "T", "{text}")


def properties(*lines, head="Field"):
    line = "<tr><td>{0}<td>text<td><input* value='{1}'>"
    return f"<table><tr><th>{head}<th>Type<th>Value{each(line, *lines)}</table>"


def prefixed(*lines, name="fields[{0}]"):
    line = f"<tr><th>{{0}}<td><select></select><td><input* name='{name}' value='{{1}}'>"
    return f"<table>{each(line, *lines)}</table>"


@pytest.mark.parametrize("form", [properties, prefixed])
def test_a_forms_field_is_known_by_its_line_whatever_the_others_hold(teach, form):
    step = teach("Move to {text}", form("name|Ann", "*city|Oslo", "zip|1"), FILL, text="Rome")
    step.acts(form("zip|2", "name|Bob", "*city|Bern"), text="Graz")
    step.misses(form("name|Ann", "country|Oslo", "zip|1"))


@pytest.mark.parametrize(
    "records",
    [
        lambda *lines: properties(*lines, head="Fruit"),
        lambda *lines: prefixed(*lines, name="stock[]"),
    ],
)
def test_a_record_that_nothing_names_is_not_taken_for_a_forms_line(teach, records):
    step = teach("Restock to {text}", records("Figs|8", "*Plums|0"), FILL, text="50")
    step.misses(records("Figs|0", "Plums|8"), saying=PINNED)


def test_a_forms_line_that_is_picked_by_judgement_is_pinned(teach):
    step = teach("Raise the lowest to {text}", properties("width|8", "*height|0"), FILL, text="50")
    step.misses(properties("width|0", "height|8"), saying=PINNED)


def test_a_checkbox_in_a_matrix_is_known_by_the_label_of_its_line(teach):
    def matrix(*lines):
        line = "<tr><td>{0}:<td><input value='{1}'><td><input* type=checkbox>"
        return f"<table><tr><th><th>Filter<th>Display{each(line, *lines)}</table>"

    tick = ("set_checked", "T")
    step = teach("Show when it was made", matrix("Title|a", "*Created|"), tick)
    step.acts(matrix("*Created|", "Title|b"))
    step.misses(matrix("Title|a", "Changed|"))


def test_who_wrote_a_message_is_not_its_label(teach):
    def chat(*lines):
        line = "<tr><td>{0}:<td>{1}<td><input><td><input* type=checkbox>"
        return f"<table>{each(line, *lines)}</table>"

    step = teach("Flag what is rude", chat("Ann|Hello", "*Bob|Go away"), ("set_checked", "T"))
    step.misses(chat("Ann|Go away", "Bob|Hello"), saying=PINNED)


def pairs(*lines):
    line = "<li>msg. <input value='{0}'> = <input* value='{1}'>"
    return f"<ul>{each(line, *lines)}</ul>"


def test_a_key_in_a_field_names_its_line(teach):
    step = teach("Set the topic to {text}", pairs("body|a", "*topic|"), FILL, text="rain")
    step.acts(pairs("*topic|", "body|b"), text="sun")
    step.misses(pairs("body|a", "old topic|"))
    step.misses(pairs("body|topic", "title|"))


def test_a_line_is_known_by_what_the_step_typed_in_it(teach):
    def columns(*names):
        line = "<tr><td><input {1} value='{0}'><td><button*>Keep</button>"
        return f"<table><tr><th>Name<th>Action{each(line, *names)}</table>"

    page = columns("id|", "*|data-o=NEW")
    step = teach("Add {text}", page, ("fill", "NEW", "{text}"), ("click", "T"), text="notes")
    step.acts(text="phone")
    step.stops_after(1, text="id")


def test_the_buttons_under_a_table_of_fields_are_no_record(teach):
    def form(name):
        last = "<tr><td colspan=3><input* type=submit value=Save> <a href=#>Cancel</a></table>"
        return properties(f"name|{name}", "city|Oslo").replace("</table>", last)

    teach("Keep the changes", form("Ann")).acts(form("Bob"))


def test_nameless_fields_are_told_apart_by_how_their_markup_names_end(teach):
    def search(first, second, found):
        field = "<input{} name='where[0][{}]'>"
        fields = "".join(field.format("*" * (end == "value"), end) for end in (first, second))
        results = f"<form><p>{found}</p><input name=page></form>"
        return f"<form><fieldset><legend>Filter</legend><p>{fields}</fieldset></form>{results}"

    step = teach("Look for {text}", search("column", "value", "Ann"), FILL, text="Oslo")
    step.acts(search("value", "column", "Bob"), text="Rome")
    step.misses(search("column", "limit", "Ann"))


HEAD, BODY = "<tr><td>{1}<td><button*>Remove</button>", "<tr><td colspan=2>{0}"


def messages(layout, *records):
    return f"<table>{each(layout, *records)}</table>"


@pytest.mark.parametrize(
    ("layout", "turned"), [(HEAD + BODY, BODY + HEAD), (BODY + HEAD, HEAD + BODY)]
)
def test_a_record_of_two_lines_is_named_by_its_other_line(teach, layout, turned):
    records = "Hello|Ann", "Thanks|Bob", "Bye|Cy"
    page = messages(layout, "Hello|Ann", "*Thanks|Bob", "Bye|Cy")
    step = teach("Remove {text}", page, text="Thanks")
    step.acts(messages(layout, "Hello again|Di", "Bye|Hello", "*Hello|Ann"), text="Hello")
    step.misses(messages(layout, *records), text="Ann")
    step.misses(messages(layout, *records, "Thanks|Di"))
    step.misses(messages(turned, *records))


def test_a_groups_title_does_not_name_the_first_of_its_rows(teach):
    def teams(*members):
        return f"<table>{BODY.format('Sales')}{each(HEAD, *members)}</table>"

    teach("Remove someone in {team}", teams("*|Ann"), team="Sales").misses(teams("|Bob", "|Ann"))


def test_a_field_keeps_its_label_beside_another_that_holds_a_value(teach):
    form = "<table><tr><th>Owner<td><select><option>Ann</select><th>{}<td><input*></table>"
    step = teach("Mark Ann's as {text}", form.format("Keywords"), FILL, text="urgent")
    step.acts(text="late")
    step.misses(form.format("Password"))


def test_a_value_typed_after_a_help_text_is_not_pinned(teach):
    line = "<div><label for={0}>{0}</label><div>{1}</div><input id={0} data-o={0}></div>"
    fields = line.format("Login", "Up to 150 letters.") + line.format("Team", "Optional.")
    page = f"<h1>New</h1><form><div>{fields}<div><button*>Save</button></div></div></form>"
    moves = ("fill", "Login", "{name}"), ("click", "T")
    teach("Add {name}", page, *moves, name="ann.1").acts(name="bob.2")
