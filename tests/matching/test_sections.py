"""Rule 3 outside lists: sections, dialogs, and whose page it is."""

import pytest

from tests.matching.examples import each

FILL = ("fill", "T", "{v}")
CITY = "<label>City <input*></label>"
SECTIONS = {
    "legend": f"<fieldset><legend>{{}}</legend>{CITY}</fieldset>",
    "heading": f"<h3>{{}}</h3><p>{CITY}</p>",
    "bold line": f"<b>{{}}</b><br>{CITY}<br>",
    "plain line": f"<div><div>{{}}</div><div>{CITY}</div></div>",
    "bold labels": "<div><div style=font-weight:bold>{}</div><p><b>City</b><br><input*></p></div>",
    "definitions": "<div><b>{}</b><dl><dt>City<dd><input*></dl></div>",
    "table row": "<tr><th colspan=2>{}<tr><td>City<td><input*>",
    "aria": f"<section aria-label='{{}}'>{CITY}</section>",
    "summary": f"<details open><summary>{{}}</summary>{CITY}</details>",
}


@pytest.mark.parametrize("section", SECTIONS.values(), ids=SECTIONS)
def test_a_section_that_the_instruction_names_must_hold(teach, section):
    def page(*titles):
        tag = "table" if section.startswith("<tr>") else "form"
        return f"<{tag}>{each(section, *titles)}</{tag}>"

    step = teach("Enter {v} as the shipping city", page("*Shipping address"), FILL, v="Oslo")
    step.acts(page("Billing address", "*Shipping address", "Pickup address"), v="Rome")
    step.misses(
        page("Billing address"), saying="under 'Billing address', not under 'Shipping address'"
    )


def test_sections_that_are_built_alike_are_no_rows(teach):
    def page(*labels, hint=""):
        box = "<div><label><input{} type=checkbox> {}</label>" + hint + "</div>"
        boxes = "".join(box.format("*" * (label == "Newsletter"), label) for label in labels)
        return each("<div><p><b>{}</b></p>" + boxes + "</div>", "Billing", "*Shipping")

    step = teach("Turn on shipping newsletter", page("Newsletter", "Post"), ("set_checked", "T"))
    step.acts(page("Newsletter", "Post", hint="<p>We keep this private</p>"))
    step.misses(page("Newsletter", "Post", "Newsletter"), saying="two checkboxes")


def test_a_title_that_the_instruction_does_not_name_is_free_to_change(teach):
    page = "<h2>{}</h2><p>Updated {}</p><button*>Save</button>"
    teach("Save", page.format("Profile", "09:00")).acts(page.format("Your details", "today"))


def test_a_title_that_told_twins_apart_must_hold(teach):
    step = teach("Send it to {v}", each(SECTIONS["legend"], "Billing", "*Delivery"), FILL, v="Oslo")
    step.acts(each(SECTIONS["legend"], "*Delivery", "Billing"), v="Rome")
    step.misses(each(SECTIONS["legend"], "Billing"))


def test_other_fields_are_no_anchors(teach):
    field = "<div class=form-row><div><label for={0}>{0}</label><input id={0}></div></div>"
    page = (
        "<form><fieldset>{}</fieldset><div class=submit-row><input* type=submit value=Save>"
        "</div></form>"
    )
    step = teach("Save the name and password", page.format(each(field, "Name", "Password")))
    step.acts(page.format(each(field, "Email")))


@pytest.mark.parametrize(
    "name",
    [
        "<h1>{}</h1>",
        "<header><div style=font-size:30px>{}</div></header>",
        "<p>You are editing {}.</p>",
        "<ul><li>Customer: {}<li>Plan: Gold</ul>",
        "<table><tr><td>Customer<td>{}<tr><td>Plan<td>Gold</table>",
        "<label>Name <input value='{}'></label>",
        "<ul><li>Zed<li class=active>{}</ul>",
    ],
)
def test_a_page_about_someone_else_is_a_miss(teach, name):
    page = name + "<main><h2>Account</h2><button*>Deactivate</button></main>"
    step = teach("Deactivate {v}", page.format("Ann Lee"), v="Ann Lee")
    step.acts(page.format("Bob Stone"), v="Bob Stone")
    step.misses(page.format("Mary Ann Lee"))
    step.misses(page.format("Bob Stone") + "<dl><dt>Referrer<dd>Ann Lee</dl>")


def test_a_short_number_says_whose_page_it_is(teach):
    page = "<p>Order {}</p><main><h2>Payment</h2><button*>Refund</button></main>"
    step = teach("Refund order {n}", page.format(7), n="7")
    step.acts(page.format(12), n="12")
    step.misses(page.format(8))


@pytest.mark.parametrize(
    "dialog",
    [
        "<dialog open><p>{}</p><button*>OK</button></dialog>",
        "<div class=modal style=position:fixed><div class=modal-body>{}</div>"
        "<a* href=#>OK</a></div>",
        "<div style='position:absolute;left:200px;top:99px;width:300px;background:#eee'>"
        "<div>{}</div><div><span>No</span> <span*>OK</span></div></div>",
        "<h1>{}</h1><form><button*>OK</button></form>",
        "<div><p>{}</p><button*>OK</button> <button>Cancel</button></div>",
    ],
)
def test_a_question_always_counts(teach, dialog):
    step = teach("Confirm", dialog.format("Archive 3 files?"))
    step.acts("<p>Welcome back</p>" + dialog.format("Archive 3 files?"))
    step.misses(dialog.format("Delete your account?"), saying="Delete your account?")
    step.misses(dialog.format("Archive 300 files?"))


def test_a_button_on_the_page_is_not_the_one_in_a_dialog(teach):
    dialog = "<div role=dialog><h2>Discard changes?</h2><button{}>Save</button></div>"
    teach("Save", "<button*>Save</button>").misses(dialog.format(""), saying="the dialog reads")
    teach("Save", dialog.format("*")).misses("<button>Save</button>", saying="not in a dialog")


def test_a_dialog_with_a_form_may_gain_fields(teach):
    dialog = "<div role=dialog><h2>New customer</h2>{}<label>City <input*></label></div>"
    step = teach("Enter {v}", dialog.format(""), FILL, v="Oslo")
    step.acts(dialog.format("<p>All fields are required.</p><label>Street <input></label>"))
    step.misses(dialog.format("").replace("customer", "supplier"))


def test_a_calendars_weekdays_are_not_its_dialogs_title(teach):
    week = "<div role=grid><div role=row class=header><span>{}</span></div></div>"
    dialog = f"<div role=dialog aria-label='Due date'>{week}<button*>Today</button></div>"
    teach("Pick today", dialog.format("S")).acts(dialog.format("M"))
