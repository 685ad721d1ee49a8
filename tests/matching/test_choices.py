"""Rule 6: a choice by judgement is pinned, and what the instruction names is not."""

import pytest

from tests.matching.examples import each, table

PINNED = "chosen by judgement"
BUY = "<button*>Buy</button>"


@pytest.mark.parametrize(
    "instruction",
    [
        "Buy the cheapest plan",
        "Click Buy on the plan that costs little",
        "Kaufe den günstigsten Tarif",
    ],
)
def test_a_pick_among_rows_holds_while_they_read_the_same(teach, instruction):
    step = teach(instruction, table("Solo|$9", "*Team|$5", last=BUY))
    step.acts("<p>Sale!</p>" + table("Solo|$9", "*Team|$5", last="<a* href=#>BUY</a>"))
    step.misses(table("Solo|$3", "Team|$5", last=BUY), saying=PINNED)
    step.misses(table("Solo|$9", "Team|$5", "Free|$0", last=BUY), saying=PINNED)


@pytest.mark.parametrize(
    "option",
    [
        "<li><a* href=#>{}</a> <span>{}</span>",
        "<div class=card><h3>{}</h3><p>{}</p><button*>Choose</button></div>",
        "<button*>{} for {}</button>",
        "<div><span* style=cursor:pointer>{}</span> <b>{}</b></div>",
    ],
)
def test_a_pick_among_differently_named_things_is_pinned(teach, option):
    step = teach("Take the cheapest plan", f"<div>{each(option, 'Solo|$9', '*Team|$5')}</div>")
    step.acts()
    step.misses(f"<div>{each(option, 'Solo|$3', 'Team|$5')}</div>")


def test_a_radio_button_is_pinned_unless_it_is_named(teach):
    radio = "<p><label><input* type=radio name=r>{}</label></p>"
    before, after = each(radio, "Post", "*Courier"), each(radio, "Drone", "Post", "*Courier")
    teach("Ship it as soon as may be", before, ("set_checked", "T")).misses(after, saying=PINNED)
    teach("Ship it by courier", before, ("set_checked", "T")).acts(after)


@pytest.mark.parametrize(
    "row",
    [
        "<table><tr><td>{}<td>{}<td><button*>Approve</button></table>",
        "<ul><li>{} asks for {} <button*>Approve</button></ul>",
        "<div><div class=card><b>{}</b><p>{}</p><button*>Approve</button></div></div>",
        "<div><div><i>{}</i> <i>{}</i> <i>Open</i> <button*>Approve</button></div></div>",
    ],
)
def test_a_lone_row_that_nothing_names_is_pinned(teach, row):
    step = teach("Click Approve on the request", row.format("Ann", "$20"))
    step.acts()
    step.misses(row.format("Bob", "$9000"), saying=PINNED)


def test_the_only_row_with_the_button_is_pinned_too(teach):
    page = "<table><tr><td>Ann<td>{}<tr><td>Bob<td>{}</table>"
    button = "<button*>Approve</button>"
    teach("Approve it", page.format(button, "Done")).misses(page.format("Done", button))


def test_a_value_that_only_narrows_the_choice_does_not_name_the_row(teach):
    step = teach(
        "Buy the cheapest {v} product", table("*Acme mug|$5", "Acme pen|$7", last=BUY), v="Acme"
    )
    step.acts()
    step.misses(table("Acme mug|$5", "Acme pen|$2", last=BUY), saying=PINNED)


def test_ages_may_grow_but_not_change_their_order(teach):
    step = teach("Delete the newest", table("Ann|9 min ago", "*Bob|2 min ago"))
    step.acts(table("Ann|2 hours ago", "*Bob|55 min ago"))
    step.misses(table("Ann|1 min ago", "Bob|7 min ago"), saying=PINNED)


def test_times_of_day_are_part_of_the_alternatives(teach):
    step = teach("Buy the earliest", table("*LH1|07:00", "BA2|09:00", last=BUY))
    step.misses(table("LH1|11:00", "BA2|09:00", last=BUY), saying=PINNED)


@pytest.mark.parametrize(
    "instruction",
    ["Delete the blue mug", "Delete the mug", "Delete the overdue one", 'Delete "Blue mug"'],
)
def test_a_row_that_plain_words_name_is_not_pinned(teach, instruction):
    step = teach(instruction, table("Red pen|Paid|$1", "*Blue mug|Overdue|$2"))
    step.acts(table("*Blue mug|Overdue|$3", "Oak desk|Paid|$4", "Red pen|Paid|$5"))
    step.misses(table("Red pen|Paid|$1"))


def test_menus_toolbars_and_forms_are_not_pinned(teach):
    menu = "<ul>{}</ul>"
    item = "<li><a* href=#>{}</a> <small>{}</small>"
    step = teach("Open the settings", menu.format(each(item, "Home|Start", "*Settings|Yours")))
    step.acts(menu.format(each(item, "*Settings|All yours", "Billing|Plans")))
    bar = "<div><div><span>{} selected</span> <button*>Export</button></div>"
    bar += "<div><span>Page {}</span> <button>Next</button></div></div>"
    teach("Download the data", bar.format(3, 1)).acts(bar.format(5, 2))
    card = "<div class=card><p>{}</p><label>Note <input></label><button*>Send</button></div>"
    teach("Submit the form", card.format("Hello")).acts(card.format("Good evening"))


def test_a_setting_is_named_by_the_words_of_its_row(teach):
    row = "<div class=setting><div><b>{}</b><p>{}</p></div><button* role=switch></button></div>"
    step = teach("Turn on weekly digest", each(row, "Mentions|At once", "*Weekly digest|Mondays"))
    step.acts(each(row, "*Weekly digest|Fridays", "Offers|Rarely", "Mentions|At once"))
    step.misses(each(row, "Mentions|At once"))


def test_a_button_in_a_forms_layout_is_not_a_row(teach):
    page = "<table><tr><td>User<td><input value={}><tr><td>{}<td><button*>Go</button></table>"
    teach("Sign in", page.format("ann", "Forgot it?")).acts(page.format("bob", "Need help?"))
    field = "<div class=fc><label for={0}>{0}</label><div><input id={0}>{1}</div></div>"
    date = field.format("Day", "<button* aria-label='Choose date'></button>")
    teach("Pick it", field.format("Product", "") + date).acts(field.format("Count", "") + date)


def test_twins_in_two_lists_are_not_pinned_to_their_rows_data(teach):
    side = "<ul><li><a href=#>{0}</a> <button>Close</button></ul>"
    page = side + "<div><div class=card><h2>{0}</h2><p>{1}</p><button*>Close</button></div></div>"
    step = teach("Close {v}", page.format("Notes", "3 May"), v="Notes")
    step.acts(page.format("Plans", "4 May"), v="Plans")


def test_twins_in_unlike_parts_of_a_form_are_not_pinned(teach):
    page = "<div class=tags><input placeholder=tag><i>{}</i><button*>add</button></div>"
    page += "<div class=fields><i>New</i><input><span><button>add</button></span></div>"
    teach("Label it", page.format("red")).acts(page.format("blue"))
