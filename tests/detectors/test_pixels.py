import random

import pytest
from attrs import evolve
from PIL import Image

from tests.detectors.drawn import Drawing, comparing
from tests.detectors.pairs import pairs
from trajcache.detectors import Difference, Picture, PixelDetector, Point, Snapshot

detect = PixelDetector().detect
YES = (280, 340)


def asking(question="Archive the project?", x=200, y=150, **options):
    return Drawing(**options).dialog(x, y, question)


def test_generated_pairs_give_no_false_hit_and_nearly_all_harmless_ones_hit(page):
    judged = [(pair, detect(pair.comparison)) for pair in pairs(page, range(2000, 2008))]

    assert len(judged) >= 170
    assert [(p.scene, p.change) for p, v in judged if v and not p.is_right(v.point)] == []
    harmless = [verdict.is_hit for pair, verdict in judged if pair.harmless]
    assert sum(harmless) >= 0.95 * len(harmless)


def test_a_moved_dialog_is_followed_to_the_pixel_on_a_screen_of_another_size():
    verdict = detect(comparing(asking(), asking(x=617, y=403, size=(1280, 720)), YES))

    assert verdict.is_hit
    assert verdict.point == Point(697, 593)


@pytest.mark.parametrize("points", [11, 14, 22])
@pytest.mark.parametrize("fill", ["#ddd", "#bbb"], ids=["plain", "hovered"])
@pytest.mark.parametrize(
    ("recorded", "current"),
    [("Post", "Past"), ("6", "8"), ("Al", "All"), ("1.00", "1,00"), ("E", "F"), ("10", "-10")],
)
def test_one_changed_character_on_the_target_is_a_miss(recorded, current, fill, points):
    then = Drawing(points=points).button(100, 100, recorded)
    now = Drawing(points=points).button(100, 100, current, fill)

    assert detect(comparing(then, now, (160, 120))).answer == "miss"


@pytest.mark.parametrize(
    ("recorded", "current"),
    [
        ("Archive the project?", "Delete your account?"),
        ("Cancel the 10:30 booking?", "Cancel the 11:30 booking?"),
        ("Archive the project?", ""),
    ],
)
def test_another_question_in_a_moved_dialog_is_unsure_and_says_where_the_point_is(
    recorded, current
):
    verdict = detect(comparing(asking(recorded), asking(current, x=300), YES))

    assert (verdict.answer, verdict.point) == ("unsure", Point(380, 340))


def test_text_outside_the_dialog_is_free_to_change():
    then, now = asking().text(700, 560, "3 unread"), asking().text(700, 560, "12 unread")

    assert detect(comparing(then, now, YES)).is_hit


def test_on_a_screen_with_no_panels_a_far_heading_counts_and_a_clock_does_not():
    def page(name, time):
        return Drawing().text(20, 20, name).text(480, 610, time).button(400, 380, "Deactivate")

    then = page("Ann Lee", "09:41")

    assert detect(comparing(then, page("Ann Lee", "17:05"), (460, 400))).is_hit
    assert detect(comparing(then, page("Bob Stone", "09:41"), (460, 400))).answer == "unsure"


def test_a_second_window_with_the_same_button_is_a_miss():
    twice = asking().dialog(620, 400, "Archive the project?")

    assert detect(comparing(asking(), twice, YES)).answer == "miss"


def test_a_dialog_that_opens_beside_the_target_is_unsure():
    then = asking(x=10, y=10)
    now = asking(x=10, y=10).dialog(450, 330, "Your session has ended", "Sign in")

    assert detect(comparing(then, now, (90, 200))).answer == "unsure"


def test_a_pale_selection_that_moves_to_the_next_row_is_not_taken_for_a_hover():
    def listing(selected):
        drawing = Drawing().box(100, 100 + 28 * selected, 300, 28, "#e0ecff", None)
        for row, name in enumerate(["Ann Lee", "Bob Stone", "Cy Young"]):
            drawing.text(110, 105 + 28 * row, name)
        return drawing.button(100, 240, "Delete")

    assert detect(comparing(listing(0), listing(1), (160, 260))).answer == "unsure"


def test_a_large_tile_may_be_hovered_but_a_swatch_may_not_change_colour():
    def tile(fill, label):
        return Drawing().box(100, 100, 200, 140, fill).text(170, 160, label)

    assert detect(comparing(tile("#eee", "Orders"), tile("#bcd", "Orders"), (200, 170)))
    assert not detect(comparing(tile("#d22", ""), tile("#22d", ""), (200, 170)))


@pytest.mark.parametrize("place", [(230, 170), (200, 300), (600, 380)])
def test_a_dialog_is_followed_and_read_over_a_busy_wallpaper(place):
    def desktop(x, y, question):
        drawing, grain = Drawing(), random.Random(1).randbytes(160 * 100)
        drawing.image.paste(Image.frombytes("L", (160, 100), grain).resize((1000, 640)))
        return (
            drawing.box(x, y, 300, 120, "white")
            .text(x + 3, y + 2, question)
            .button(x + 20, y + 60, "Yes")
        )

    then = desktop(200, 150, "Archive it?")

    assert detect(comparing(then, desktop(*place, "Archive it?"), (280, 230)))
    assert not detect(comparing(then, desktop(*place, "Erase it?"), (280, 230)))


def test_a_heading_that_has_scrolled_out_of_sight_is_unsure():
    then = Drawing().text(20, 20, "Ann Lee").button(100, 300, "Deactivate")
    now = Drawing().button(100, 240, "Deactivate")

    assert detect(comparing(then, now, (160, 320))).answer == "unsure"


def test_a_row_that_has_been_struck_out_is_not_a_hit():
    then, now = (Drawing().text(100, 110, "Order 1042").button(300, 100, "Pay") for _ in "12")
    now.box(100, 119, 72, 1, outline="black")

    assert not detect(comparing(then, now, (360, 120)))


def test_a_row_that_has_scrolled_beneath_a_fixed_bar_is_not_a_hit():
    def page(scrolled):
        drawing = Drawing()
        for row in range(12):
            y = 110 + 44 * row - scrolled
            drawing.text(100, y + 8, f"Order {1040 + 7 * row}").button(300, y, "Pay")
        return drawing.box(0, 0, 1000, 100, "#ccd").text(20, 40, "Ledger of open orders")

    assert not detect(comparing(page(0), page(70), (360, 130)))


def form(name, label="Name"):
    drawing = Drawing().text(40, 108, label).box(140, 100, 240, 32).text(146, 108, name)
    return drawing.button(140, 180, "Save")


def test_only_a_field_that_was_typed_into_may_hold_other_text():
    typed = (Point(260, 116),)

    assert detect(comparing(form("Ann"), form("Bob Stone"), (200, 200), typed_at=typed)).is_hit
    assert not detect(comparing(form("Ann"), form("Bob Stone"), (200, 200)))
    assert not detect(comparing(form("Ann"), form("Bob", "Town"), (200, 200), typed_at=typed))


def test_an_empty_field_that_is_gone_is_a_miss():
    now = Drawing().text(40, 108, "Name").button(140, 180, "Save")

    assert detect(comparing(form(""), now, (260, 116), verb="fill")).answer == "miss"


def test_a_key_with_no_point_needs_the_whole_screen_to_read_the_same():
    def pressing(now):
        return detect(comparing(asking().text(900, 10, "09:41"), now, None, verb="press"))

    assert pressing(asking(x=330, y=222).text(900, 10, "17:05")).is_hit
    assert not pressing(asking("Delete your account?").text(900, 10, "09:41"))


def test_a_check_does_not_overlook_another_colour():
    then, now = Drawing().button(100, 100, "Status", "#cfc"), Drawing().button(100, 100, "Status")

    assert detect(comparing(then, now, (160, 120))).is_hit
    assert not detect(comparing(then, now, (160, 120), verb="expect"))


def test_a_changed_value_that_was_not_typed_is_unsure_even_on_the_same_screen():
    changed = (Difference("value", "{name} is not what it was"),)

    verdict = detect(comparing(asking(), asking(), YES, differences=changed))

    assert (verdict.answer, verdict.reason) == ("unsure", "{name} is not what it was")


def test_a_recorded_picture_whose_file_is_gone_is_unsure():
    gone = Snapshot(screenshot=Picture("gone.png", lambda: None), coordinates=Point(*YES))

    verdict = detect(evolve(comparing(asking(), asking(), YES), recorded=gone))

    assert verdict.answer == "unsure"
    assert "no recorded screenshot" in verdict.reason


@pytest.mark.parametrize("point", [(0, 0), (999, 639), (0, 639), (500, 0), (5000, 10)])
@pytest.mark.parametrize("size", [(1000, 640), (3, 3), (300, 900)])
def test_points_at_the_rim_and_odd_screens_get_a_verdict(point, size):
    assert not detect(comparing(Drawing().text(4, 4, "Ledger"), Drawing(size), point))
