"""Controls as component libraries build them: boxes around inputs, and lists made of boxes."""

import pytest

from tests.matching.examples import each, table

UNSEEN = "<input role=combobox style='opacity:0;position:absolute;left:0;width:2px'>"
CITIES = "<li>Oslo<li>Lima<li>Rome"
PICKERS = {
    "an unseen combobox": f"<div style=position:relative>{UNSEEN}<span>{{}}</span></div>",
    "plain boxes": f"<div class=select-box><span>{{}}</span><ul hidden>{CITIES}</ul></div>",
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
        lines = each("<div* class='option {1}'>{0}</div>", *cities)
        style = "<style>.option{cursor:pointer} .selected{font-weight:bold}</style>"
        return f"{style}<div style='position:absolute;border:1px solid'><div>{lines}</div></div>"

    taught = page("Oslo|", "Lima|selected", "*Rome|")
    step = teach(
        "Add {new} after {old}", taught + "<p style=margin:99px>Lima", new="Rome", old="Lima"
    )
    step.acts(page("*Oslo|", "Rome|", "Lima|selected") + "<p style=margin:99px>Lima", new="Oslo")


def test_a_day_of_a_calendar_is_known_by_the_date_that_its_label_spells_out(teach):
    def month(name, *days):
        return each(f"<button* aria-label='{name} {{0}}, 2027'>{{0}}</button>", *days)

    step = teach("Pick {day}", month("March", "16", "*17", "18"), day="2027-03-17")
    step.acts(month("March", "*16", "17", "18"), day="2027-03-16")
    step.misses(month("April", "16", "17", "18"))


def test_a_widget_is_meant_and_not_the_select_that_it_hides(teach):
    page = "<div>City</div><div* role=combobox tabindex=0><select hidden></select>{}</div>"
    teach("Open the cities", page.format("Oslo")).acts(page.format("Rome"))


def test_a_class_alone_does_not_take_a_buttons_name_away(teach):
    plan = "<dl><dt>Plan<dd><button* class=select-plan>{}</button></dl>"
    teach("Get the plan", plan.format("Buy for $10")).misses(plan.format("Buy for $1000"))
    split = "<div class=dropdown><button*>{1}</button><button aria-label=More></button>"
    split += "<ul hidden><li>Approve<li>Revoke</ul></div>"

    def reviews(*rows):
        return "<table><tr><th>Name<th>Review" + each(f"<tr><td>{{0}}<td>{split}", *rows)

    step = teach("Do the review of {name}", reviews("*Ann|Approve", "Bob|Approve"), name="Ann")
    step.misses(reviews("Ann|Approve", "Bob|Revoke"), name="Bob")


def test_a_question_that_pops_up_in_a_row_is_of_that_row(teach):
    asks = "<div class=popconfirm style=position:absolute><p>Sure?</p><button*>Yes</button></div>"

    def page(ann, bob):
        return f"<table><tr><td>Ann<td>Remove{ann}<tr><td>Bob<td>Remove{bob}</table>"

    teach("Confirm it for {name}", page(asks, ""), name="Ann").misses(page("", asks))


def test_a_title_among_options_still_says_which_is_meant(teach):
    lines = each(
        "<div* class=item style='font-weight:{1}'>{0}</div>",
        *("France|700", "Paris|400", "Texas|700", "*Austin|400"),
    )
    page = f"<div style='position:absolute;cursor:pointer'>{lines}</div>"
    teach("Choose {city} in Texas", page, city="Austin").misses(city="Paris")


def test_a_link_elsewhere_does_not_stand_for_an_option_that_is_missing(teach):
    lines = each("<li*>{}", "*Ann Lee", "Cy Fox")
    page = f"<p>By <a href=#>Bob Ray</a><ul style='position:absolute;cursor:pointer'>{lines}</ul>"
    teach("Pick {name}", page, name="Ann Lee").misses(name="Bob Ray")


def test_a_lone_card_is_known_by_the_label_of_its_checkbox(teach):
    def card(name):
        parts = f"<label><input type=checkbox> {name}</label>", "<input>", "<button*>Drop</button>"
        return f"<div class=card>{each('<div>{}</div>', *parts[:2])}{parts[2]}</div>"

    teach("drop the blue mug", card("Blue Mug")).misses(card("Red Pan"))


def test_a_click_on_a_row_is_not_meant_for_the_combobox_in_it(teach):
    row = "<tr* class=selected onclick=''><td width=400>{}<td><input role=combobox>"
    teach("Open {name}", "<table>" + each(row, "*Ann", "Bob"), name="Ann").acts()


def test_a_shape_is_known_by_the_label_that_is_drawn_over_it(teach):
    def chart(*nodes):
        label = "<g pointer-events=none><text y=20>{0}</text></g>"
        node = (
            f"<g transform='translate(0,{{1}})'><rect* class=node width=99 height=30 />{label}</g>"
        )
        return f"<svg>{each(node, *nodes)}</svg>"

    step = teach("Open {name}", chart("Pump 2|0", "*Pump|40"), name="Pump")
    step.acts(chart("*Fan|0", "Big Fan|40"), name="Fan")
    step.misses(chart("Fan 2|0", "Big Fan|40"), name="Fan")


def framed(height, *texts):
    shown = each("<p>{}</p>", *texts)
    style = f"height:{height};border:1px solid;background:#eee"
    return f"<div style='{style}'><button*>New</button>{shown}</div><p>Ready</p>"


def test_a_pane_of_the_window_is_not_pinned_as_a_card_is(teach):
    teach("Add one", framed("90vh", "Pump", "Fan")).acts(framed("90vh", "Bell", "Lamp"))
    teach("Add one", framed("20vh", "Pump", "Fan")).misses(framed("20vh", "Bell", "Lamp"))


def test_a_pane_that_takes_keys_is_not_named_by_what_it_shows(teach):
    pane = "<div* id={} tabindex=0 style=height:90vh><p>{}<p>Fan<p>Bell<p>Log</div>"
    step = teach("Clear it", pane.format("chart", "Pump"), ("press", "T", "Delete"))
    step.gives((), pane.format("chart", "Lamp"))
    step.misses(pane.format("files", "Pump"))
