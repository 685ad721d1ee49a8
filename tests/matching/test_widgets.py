"""Controls as component libraries build them: boxes around inputs, and lists made of boxes."""

import pytest

from tests.matching.examples import each, table

UNSEEN = "<input role=combobox style='opacity:0;position:absolute;left:0;width:2px'>"
PICKERS = {
    "an unseen combobox": f"<div style=position:relative>{UNSEEN}<span>{{}}</span></div>",
    "plain boxes": "<div class=select-box><span>{}</span></div>",
    "a button": "<div aria-haspopup=listbox role=button>{}</div>",
}


def modal(html):
    return f"<div class=modal style='position:fixed;inset:60px 200px;background:white'>{html}</div>"


def component(tag, html):
    shadow = f"<template shadowrootmode=open>{html}</template>"
    return f"<{tag} style=display:inline-block>{shadow}</{tag}>"


def field(label, control):
    return f"<div><label>{label}</label>{control}</div>"


@pytest.mark.parametrize("picker", PICKERS.values(), ids=PICKERS)
def test_a_drop_down_list_is_known_by_its_label_and_not_by_what_it_shows(teach, picker):
    def page(*fields):
        return "".join(
            field(
                name.lstrip("*"),
                picker.replace("<div", "<div" + "*" * (name[0] == "*")).format(shown),
            )
            for name, shown in fields
        )

    step = teach(
        "Open the list of destinations", page(("Origin", "Oslo"), ("*Destination", "Rome"))
    )
    step.acts(page(("Origin", "Rome"), ("*Destination", "Lima")))
    step.acts(page(("*Destination", "Lima"), ("Origin", "Oslo")))
    step.misses(page(("Origin", "Rome")))


def test_a_menu_under_a_heading_is_still_known_by_its_own_name(teach):
    menu = "<div><h3>Invoices</h3><div class=dropdown><button*>{}</button></div></div>"
    teach("See what can be done with invoices", menu.format("Actions")).misses(menu.format("Purge"))


def test_a_line_of_a_list_that_drops_down_in_a_row_may_be_any_of_its_lines(teach):
    def page(*cities):
        lines = each("<li* style=cursor:pointer>{}", *cities)
        dropped = f"<ul style='position:absolute;background:white'>{lines}</ul>"
        return f"<table><tr><td>Note<td><input><tr><td>City<td>{dropped}</table>"

    step = teach("Pick the city {city}", page("Oslo", "Lima", "*Rome"), city="Rome")
    step.acts(page("*Oslo", "Lima", "Rome"), city="Oslo")


def test_saving_a_form_in_a_dialog_does_not_rest_on_the_places_of_its_choices(teach):
    def page(who):
        plans = each("<label><input type=radio name=p>{}</label>", "Free", "Team", "Scale")
        form = f"<h3>Edit {who}</h3>{field('Note', '<input>')}<div>{plans}</div>"
        return modal(f"<div class=card>{form}<p><button*>Save</button></div>")

    moves = ("set_checked", "P"), ("click", "T")

    def marked(html, plan):
        return html.replace(f"name=p>{plan}", f"name=p data-o=P>{plan}")

    step = teach(
        "Put {who} on {plan}",
        marked(page("Ann"), "Team"),
        ("click", "P"),
        moves[1],
        who="Ann",
        plan="Team",
    )
    step.gives(moves, marked(page("Bob"), "Scale"), who="Bob", plan="Scale")
    step.misses(page("Bob"), plan="Scale")


def test_a_dialog_with_no_role_is_one_even_with_a_list_of_options_in_it(teach):
    def page(question):
        options = "<ul role=listbox><li role=option>Now</ul>"
        return modal(f"<h3>{question}</h3>{options}<button*>OK</button>")

    step = teach("Confirm", page("Archive it?"))
    step.acts()
    step.misses(page("Delete it?"))


def test_a_web_component_is_the_control_in_it_and_is_known_by_the_icon_in_its_shadow(teach):
    def icon_button(shape):
        icon = component("x-icon", f"<svg width=16 height=16><path d='{shape}'/></svg>")
        return component("x-button", f"<button data-o=T>{icon}</button>")

    pen, bin_ = icon_button("M2 14L12 2l2 2z"), icon_button("M3 4h10v12H3z")
    step = teach("Edit it", pen.replace(" data-o=T", "").replace("<x-button", "<x-button*"))
    step.acts(bin_.replace(" data-o=T", "") + pen)
    step.misses(bin_)


def test_a_class_that_every_icon_has_does_not_say_which_it_is(teach):
    style = "<style>.a::before{content:'✎'} .b::before{content:'✗'}</style>"
    step = teach("Edit it", f"{style}<span* class='ui-icon a'></span>")
    step.acts(f"{style}<span class='ui-icon b'></span><span* class='ui-icon a'></span>")
    step.misses(f"{style}<span class='ui-icon b'></span>")


def test_headers_in_a_table_of_their_own_are_found_above_a_deeply_wrapped_body(teach):
    def page(head, *rows):
        headers = each("<th>{}", *head.split("|"))
        return (
            f"<div><table><tr>{headers}<th></table></div>"
            + "<div>" * 4
            + table(*rows).replace("<thead><tr>", "")
        )

    step = teach("Delete {name}", page("Name|Manager", "*Ann|Bob", "Bob|Cy"), name="Ann")
    step.acts(page("Manager|Name", "Ann|Bob", "*Bob|Ann"))


def test_options_with_no_role_do_not_name_each_other(teach):
    def page(*cities):
        lines = each("<div* class=option style='cursor:pointer;font-weight:{1}'>{0}</div>", *cities)
        return f"<div style='position:absolute;border:1px solid'><div>{lines}</div></div>"

    taught = page("Oslo|400", "Lima|700", "*Rome|400")
    step = teach(
        "Add {new} after {old}", taught + "<p style=margin:99px>Lima", new="Rome", old="Lima"
    )
    step.acts(page("*Oslo|400", "Rome|400", "Lima|700") + "<p style=margin:99px>Lima", new="Oslo")


def test_a_day_of_a_calendar_is_known_by_the_date_that_its_label_spells_out(teach):
    def month(name, *days):
        return each(f"<button* aria-label='{name} {{0}}, 2027'>{{0}}</button>", *days)

    step = teach("Pick {day}", month("March", "16", "*17", "18"), day="2027-03-17")
    step.acts(month("March", "*16", "17", "18"), day="2027-03-16")
    step.misses(month("April", "16", "17", "18"))


def test_a_widget_is_meant_and_not_the_select_that_it_hides(teach):
    page = "<div>City</div><div* role=combobox tabindex=0><select hidden></select>{}</div>"
    teach("Open the cities", page.format("Oslo")).acts(page.format("Rome"))
