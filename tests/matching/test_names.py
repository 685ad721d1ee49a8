"""Rules 1, 2 and 4: a control is known by its kind and name, and exactly one must fit."""

from tests.matching.examples import each, table

FILL = ("fill", "T", "{v}")
TICK = ("set_checked", "T")
PEN = "<svg width=16 height=16><path d='M2 14L12 2l2 2L4 16z'/></svg>"
BIN = "<svg width=16 height=16><path d='M3 4h10v12H3z'/></svg>"


def buttons(*names):
    return f"<div>{each('<button*>{}</button> ', *names)}</div>"


def test_markup_order_and_ids_do_not_matter(teach):
    step = teach("Save it", "<button* id=a class=x>Save</button><button id=b>Delete</button>")
    step.acts("<p><button id=a class=x>Delete</button><span><a* href=#><b>SAVE</b></a></span>")
    step.acts("<input type=submit value=Delete><input* type=submit value='Save…'>")
    step.misses("<button id=a class=x>Delete</button>", saying="there is no button 'Save'")


def test_words_digits_and_units_count(teach):
    step = teach("Pay", buttons("*Pay $10", "Cancel"))
    step.acts(buttons("Pay $10 monthly", "*Pay $10"))
    step.misses(buttons("Pay $1000"), saying="the page has 'Pay $1000'")
    step.misses(buttons("Pay €10"))


def test_a_time_of_day_in_a_name_counts(teach):
    step = teach("Book the usual slot", buttons("*Book 09:00", "Cancel"))
    step.acts()
    step.misses(buttons("Book 16:30", "Cancel"))


def test_two_that_fit_are_a_miss_and_a_hidden_one_does_not_count(teach):
    step = teach("Save", buttons("*Save"))
    step.misses(buttons("Save", "Save"), saying="two buttons are named 'Save'")
    for hidden in ("hidden", "style=visibility:hidden", "style='height:0;overflow:hidden'"):
        step.acts(f"<div {hidden}><button>Save</button></div>{buttons('*Save')}")


def test_of_two_that_differ_in_letter_case_the_exact_one_is_meant(teach):
    step = teach("Choose the unit", buttons("MB", "*Mb"))
    step.acts(buttons("*Mb", "MB"))
    step.misses(buttons("MB"))


def test_twins_that_differ_in_an_emoji_are_not_taken_for_each_other(teach):
    step = teach("Vote for it", buttons("*👍 Vote", "👎 Vote"))
    step.acts(buttons("👎 Vote", "*👍 Vote"))
    step.misses(buttons("👎 Vote"))


def test_a_count_is_decoration_on_a_link_or_tab_but_not_on_a_button(teach):
    tabs = "<ul><li><a{} href=#>Inbox{}</a><li><a{} href=#>Spam (2)</a></ul>"
    step = teach("Open {folder}", tabs.format("*", " (3)", ""), folder="Inbox")
    step.acts(tabs.format("*", " <span class=badge>12</span>", ""))
    step.acts(tabs.format("", "", "*"), folder="Spam")
    teach("Delete them", buttons("*Delete (3)")).misses(buttons("Delete (300)"))


def test_a_text_link_may_become_an_icon_with_the_same_label(teach):
    step = teach("Edit the note", "<a* href=#>Edit</a> <a href=#>Delete</a>")
    step.acts(f"<a href=# title=Delete>{BIN}</a><a* href=# title=Edit>{PEN}</a>")
    step.acts(f"<button* aria-label=Edit>{PEN}</button>")
    step.acts("<a* href=#><img alt=Edit width=16 height=16></a>")
    step.acts("<button*><svg width=16 height=16><title>Edit</title></svg></button>")


def test_a_nameless_control_is_known_by_its_icon(teach):
    for pen, bin in [
        (PEN, BIN),
        ("<i class='fa fa-pen'></i>", "<i class='fa fa-trash'></i>"),
        ("<span class=material-icons>edit</span>", "<span class=material-icons>delete</span>"),
        ("✎", "✖"),
    ]:
        step = teach("Edit the note", f"<button*>{pen}</button><button>{bin}</button>")
        step.acts(f"<button>{bin}</button><button*>{pen}</button>")
        step.misses(f"<button>{bin}</button>")


def test_a_span_or_a_shape_with_no_role_is_a_control(teach):
    step = teach("Archive it", "<div><span>Copy</span> <span*>Archive</span></div>")
    step.acts("<h2>Archive</h2><div><span*>Archive</span> <span>Copy</span></div>")
    step.misses("<h2>Archive</h2><div><span>Copy</span></div>")
    seat = "<g transform=translate({1})><rect* width=60 height=60 /><text y=80>{0}</text></g>"
    step = teach("Pick {seat}", f"<svg>{each(seat, '*A1|0', 'A2|100')}</svg>", seat="A1")
    step.acts(f"<svg>{each(seat, 'A1|0', '*A2|100')}</svg>", seat="A2")


def test_the_nameless_icon_beside_a_label_is_that_labels(teach):
    line = f"<div><span>{{}}</span> <span* style=cursor:pointer>{PEN}</span></div>"
    step = teach("Edit the phone", each(line, "Email", "*Phone"))
    step.acts(each(line, "*Phone", "Fax", "Email"))
    step.misses(each(line, "Email"))


def test_a_field_is_known_by_a_picture_in_its_label(teach):
    search = "<label for=q><img alt=Search width=9></label><input* id=q><input type=submit>"
    step = teach("Look for {v}", search, FILL, v="mug")
    step.acts(f"{search} <span>1 result (<a href=#>9 total</a>)</span>")


def test_loose_labels_stay_with_their_fields(teach):
    for field in (
        "{} <input*><br>",
        "<b>{}</b><br><input*><br>",
        "<div><div>{}</div><div><span class=input-group-text>EUR</span><input*></div></div>",
        "<div><span>{}</span><small style=display:block>As on the invoice</small><input*></div>",
        "<div><input*><label>{}</label></div>",
        "<div><font>{}</font> <input*> kg</div>",
    ):
        step = teach("Enter {v} as net", each(field, "Gross", "*Net", "Tare"), FILL, v="120")
        step.acts(each(field, "*Net", "Tare", "Gross"), v="130")
        step.misses(each(field, "Gross", "Tare"))


def test_a_checkbox_is_known_by_the_text_on_either_side(teach):
    for box in ("<input* type=checkbox> {} ", "{} <input* type=checkbox><br>"):
        page = "<p>Choose your extras</p>{}<p>You can change this later</p>"
        step = teach("Add milk", page.format(each(box, "Sugar", "*Milk", "Ice")), TICK)
        step.acts(page.format(each(box, "*Milk", "Ice", "Sugar")))
        step.misses(page.format(each(box, "Sugar", "Ice")))


def test_a_checkbox_may_be_hidden_behind_its_styled_label(teach):
    box = "<label class=switch><input* type=checkbox hidden><span>{}</span></label> "
    teach("Turn on sync", each(box, "Backup", "*Sync"), TICK).acts(each(box, "*Sync", "Backup"))


def test_a_field_is_not_a_button_of_the_same_name(teach):
    step = teach("Search for {v}", "<input* placeholder=Search>", FILL, v="mug")
    step.acts("<button>Search</button><label>Search <input*></label>")
    step.misses("<button>Search</button><input placeholder=Email>")


def test_twins_that_only_markup_tells_apart_are_not_taken_for_each_other(teach):
    draft, final = "<button{} id=draft>Save</button>", "<button{} id=final>Save</button>"
    step = teach("Save", draft.format("*") + final.format(""))
    step.acts(final.format("") + draft.format("*"))
    step.misses(final.format(""))


def test_a_control_that_shows_under_the_pointer_is_found_in_its_row(teach):
    style = "<style>td button{display:none}tr:hover button{display:inline}</style>"
    step = teach("Delete {v}", style + table("Ann|Oslo", "*Bob|Lima"), v="Bob")
    step.acts(style + table("*Ann|Oslo", "Bob|Lima"), v="Ann")


def test_names_in_other_scripts(teach):
    step = teach(
        "{v}を削除する",
        table("田中太郎|東京", "*山田花子|大阪", last="<a* href=#>削除</a>"),
        v="山田花子",
    )
    step.acts(table("*田中|東京", "田中太郎|東京", last="<a* href=#>削除</a>"), v="田中")
    last = "<button*>Удалить</button>"
    step = teach("Удалить заказ Петрова", table("Иванова|1", "*Петрова|2", last=last))
    step.acts(table("*Петрова|3", "Сидорова|4", last=last))
    step.misses(table("Иванова|1", last=last))


def test_a_tooltip_may_become_the_name(teach):
    button = f"<button* aria-label='{{}}' title='Confirm changes'>{PEN}</button>"
    step = teach("Keep it", button.format("ok"))
    step.acts(button.format("Confirm changes"))
    step.misses(button.format("discard"))


def test_text_that_nobody_sees_is_neither_a_new_name_nor_an_anchor(teach):
    menu = "<ul style=position:absolute;left:-9999px><li><b>Publish</b></ul>"
    page = "<ul><li><button>Save</button><button*>{}</button>{}</ul>"
    unseen = "<span style=position:absolute;width:1px;height:1px;overflow:hidden>More</span>"
    teach("Publish it", page.format(PEN, menu)).acts(page.format(unseen + PEN, ""))


def test_links_of_one_name_to_one_address_are_one_link(teach):
    result = "<p><a* href='#{0}'>{0}</a></p>"
    step = teach("Open {v}", each(result, "*Week1", "Week1"), v="Week1")
    step.acts(each(result, "Week3", "*Week2", "Week2"), v="Week2")
    step.misses("<a href=#>Week1</a> <a href=#>Week1</a>")


def test_an_option_is_not_anchored_to_its_neighbour(teach):
    option = "<li* role=option style=display:flex>{}</li>"
    step = teach("Choose {v}", f"<ul>{each(option, 'Mary Ann Lee', '*Ann Lee')}</ul>", v="Ann Lee")
    step.acts(f"<ul>{each(option, '*Bob Stone', 'Cy Young')}</ul>", v="Bob Stone")


def test_a_miss_says_so_when_only_its_markup_told_a_control_from_its_twin(teach):
    step = teach("Close it", "<button class=side>Close</button><button* class=main>Close</button>")
    step.misses("<button>Close</button><button>Close</button>", saying="by its markup")


def test_the_title_over_a_lone_field_does_not_stand_in_for_the_placeholder_that_was_named(teach):
    def card(title, fields):
        return f"<div><div><b>{title}</b></div><div>{fields}</div></div>"

    step = teach(
        "Set the shipping name to {v}",
        card("Shipping details", "<input* placeholder=Name>"),
        FILL,
        v="Ann",
    )
    step.acts(card("Shipping details", "<input placeholder=Postcode><input* placeholder=Name>"))
    step.misses(card("Shipping details", "<input placeholder='Name 2'>"))
    step.misses(card("Billing details", "<input placeholder=Name>"))


def test_a_loose_label_that_is_named_in_part_still_counts_beside_a_placeholder(teach):
    for line in (
        "<p>{} number <input* placeholder=Phone></p>",
        "<div>{} number</div><input* placeholder=Phone>",
    ):
        step = teach("Set the home phone to {v}", line.format("Home phone"), FILL, v="555")
        step.misses(line.format("Work phone").replace("*", ""))
