"""Pairs of screens with known answers, drawn by Chromium from random apps.

The answers come from the page's elements. Nothing here knows how the pixel detector works.
"""

import base64
import io
import random

from attrs import evolve, frozen
from PIL import Image

from trajcache.core.actions import Action, Target
from trajcache.detectors import Comparison, Picture, Point, Snapshot

FONTS = [
    "DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "Liberation Sans", "Liberation Serif",
    "Liberation Mono", "Noto Sans", "Noto Serif",
]  # fmt: skip
THEMES = [
    # Desk, paper, ink, line, button, its ink, hovered button, its ink, hovered row.
    "#e9ecef #fff #212529 #ced4da #0d6efd #fff #0b5ed7 #fff #f1f3f5",
    "#101418 #22272e #d5dbe1 #444c56 #373e47 #d5dbe1 #4b535d #fff #2d333b",
    "#008080 #d9d9d9 #000 #828282 #d9d9d9 #000 #ececec #000 #e8e8e8",
    "#fff #fff #333 #999 #fff #1a56b0 #1a56b0 #fff #eef4ff",
    "linear-gradient(120deg,#357,#c68) #fdf6e3 #586e75 #c9c0a5 #2e7d32 #fff #388e3c #fff #eee8d5",
]
VERBS = ["Post", "Save", "Send", "Void", "Close", "Accept", "Reject", "Delete", "Refund", "Bill"]
PEOPLE = [
    "Ann Lee", "Bob Stone", "Cy Young", "Dina Moss", "Eli Cohen", "Fay Brill", "Gus Olsen",
    "Hana Sato", "Ivo Marin", "Jo Nilsen",
]  # fmt: skip
TYPED = "<input class=typed value='Maria Park'>"
LOOK_ALIKES = dict(zip("aceonhuilstdbrv0123456789", "oecahnnliafbhny8778168513", strict=True))

STYLE = """
body {{ margin: 0; height: 100vh; overflow: hidden; font: {size}px '{font}'; color: {2}; background: {0} }}
#bar {{ position: fixed; {bar}: 0; left: 0; right: 0; padding: 6px 14px; background: {1}; display: flex;
        justify-content: space-between; z-index: 1 }}
#app {{ position: absolute; left: {x}px; top: {y}px; padding: 18px; background: {1};
        border: 1px solid {3}; border-radius: {radius}px; box-shadow: {shadow} }}
#app.page {{ left: 0; top: 0; width: 100vw; height: 200vh; padding: {y}px {x}px; border: 0; box-shadow: none }}
h2 {{ margin: 0 0 14px; font-size: 1.3em }}
button, input {{ font: inherit; border: 1px solid {3}; border-radius: {radius}px; padding: {pad}px 12px }}
button {{ background: {4}; color: {5}; min-width: 6em; margin-right: 8px }}
button:hover {{ background: {6}; color: {7} }}
button:disabled {{ opacity: .45 }}
a {{ color: inherit; text-decoration: none; margin-right: 24px }}
a:hover {{ text-decoration: underline }}
input {{ background: {1}; color: {2}; width: 15em; padding-left: 6px; caret-animation: manual }}
label {{ display: inline-block; width: 7em }}
:focus {{ outline: {ring} }}
table {{ border-collapse: collapse }}
td {{ padding: 4px {gap}px 4px 8px; {rules}: 1px solid {3}; white-space: nowrap }}
tr:hover {{ background: {8} }}
"""  # noqa: E501


@frozen
class Pair:
    """``right`` is the box where a hit must land. Unless ``harmless``, any hit is false."""

    change: str
    scene: str
    comparison: Comparison
    harmless: bool
    right: tuple[float, float, float, float]

    def is_right(self, point):
        left, top, right, bottom = self.right
        return self.harmless and left <= point.x <= right and top <= point.y <= bottom


def _layout(name, rng):
    """#target is acted on, #other is its neighbour, and #key says what the action is about."""
    verb, other = rng.sample(VERBS, 2)
    people, number = rng.sample(PEOPLE, 7), rng.randrange(1000, 9000)
    control = rng.choice(["<button {}>{}</button>"] * 2 + ["<a href=# {}>{}</a>"])
    controls = control.format("id=target", verb) + control.format("id=other", other)
    heading = f"<h2>Order <span id=key>{number} for {people[0]}</span></h2>"
    if name == "dialog":
        question = f"{verb} order {number} of {people[0]}?"
        return f"<h2>Please confirm</h2><p id=key>{question}<p>{controls}"
    if name == "table":
        rows = [
            f"<tr><td id=key>{number + i} {person}<td>Open<td>{controls}"
            for i, person in enumerate(people)
        ]
        chosen = rng.choice(rows[:6])
        rows = [row if row == chosen else row.replace(" id=", " class=") for row in rows]
        return f"<h2>Orders</h2><table>{''.join(rows)}</table>"
    if name == "form":
        fields = f"<p><label>Name</label>{TYPED}<p><label>City</label><input>"
        return f"{heading}{fields}<p>{controls}"
    return (
        f"{heading}<p><label>Name</label>{TYPED}"
        "<p><label id=name>Street</label><input id=target><p><label id=other>Country</label><input>"
    )


class Scene:
    """One random app on a page, and the changes that it can undergo."""

    def __init__(self, page, seed, size=None):
        self.page, self.rng = page, (rng := random.Random(seed))
        self.layout = ["dialog", "table", "form", "field"][seed % 4]
        font, points = rng.choice(FONTS), rng.choice([12, 13, 14, 15, 16, 18])
        style = STYLE.format(
            *rng.choice(THEMES).split(),
            font=font,
            size=points,
            bar=rng.choice(["top", "bottom"]),
            x=rng.randrange(70, 200),
            y=rng.randrange(90, 130),
            radius=rng.choice([0, 0, 4, 8, 16]),
            pad=rng.choice([3, 5, 8]),
            gap=rng.choice([20, 60]),
            shadow=rng.choice(["none", "0 4px 14px #0005"]),
            rules=rng.choice(["border", "border-bottom"]),
            ring=rng.choice(["auto", "2px solid #4d90fe", "1px dotted; outline-offset: 2px"]),
        )
        frame = rng.choice(["window", "window", "page"])
        self.name = f"{seed}: {self.layout} in a {frame}, {points}px {font}"
        self.html = (
            "<div id=bar><span>Ledger</span><span id=clock>Tue 09:41</span></div>"
            f"<div id=app class={frame}>{_layout(self.layout, rng)}</div>"
        )
        page.set_viewport_size(size or {"width": 1100, "height": 680})
        page.set_content(f"<!doctype html><style>{style}</style><body>")
        self._devtools = page.context.new_cdp_session(page)
        self._pointer_moved = True
        self._reset()
        typed = page.locator(".typed")
        self._typed_at = (_centre(self._box(".typed")),) if typed.count() else ()
        self._recorded = Snapshot(
            screenshot=Picture.of(self._screenshot()), coordinates=_centre(self._box("#target"))
        )

    def pair(self, change):
        """The recording beside the app after ``change``: names from the tables, joined by +."""
        self._reset()
        self._compressed = False
        steps = change.split(" + ")
        for step in steps:
            (HARMLESS | HARMFUL)[step](self)
        data = self._screenshot()
        if self._compressed:
            Image.open(io.BytesIO(data)).convert("RGB").save(
                out := io.BytesIO(), "JPEG", quality=92
            )
            data = out.getvalue()
        comparison = Comparison("Do it", Action("click", Target("point")), self._recorded)
        comparison = evolve(
            comparison, current=Snapshot(screenshot=Picture.of(data)), typed_at=self._typed_at
        )
        harmless = all(step in HARMLESS for step in steps)
        return Pair(change, self.name, comparison, harmless, self._box("#target"))

    def _screenshot(self):
        reply = self._devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})
        return base64.b64decode(reply["data"])

    def _reset(self):
        if self._pointer_moved:
            self.page.mouse.move(1, 300)
        self._pointer_moved = False
        self.run("document.body.innerHTML = arg", self.html)

    def run(self, script, arg=None):
        names = "app, target, other, key, clock".split(", ")
        known = "".join(f"const {name} = document.getElementById('{name}');" for name in names)
        label = "const label = document.getElementById('name') ?? target;"
        return self.page.evaluate(f"arg => {{ {known} {label} {script} }}", arg)

    def _box(self, selector):
        script = "const b = document.querySelector(arg).getBoundingClientRect();"
        return tuple(self.run(script + "return [b.left, b.top, b.right, b.bottom]", selector))

    def shift(self):
        x, y = self.rng.choice([0, self.rng.randrange(-60, 160)]), self.rng.randrange(-45, 70)
        self.run("app.style.margin = `${arg[1]}px 0 0 ${arg[0]}px`", [x, y or 9])

    def tick(self):
        time = f"{self.rng.randrange(10, 24)}:{self.rng.randrange(60):02}"
        self.run("clock.textContent = 'Tue ' + arg", time)

    def hover(self):
        point = _centre(self._box(self.rng.choice(["#target", "#target", "#other"])))
        self.page.mouse.move(point.x, point.y)
        self._pointer_moved = True

    def focus(self):
        self.run("(arg && other.tabIndex == 0 ? other : target).focus()", self.rng.random() < 0.3)

    def caret(self):
        script = "const all = document.querySelectorAll('input');"
        self.run(script + "(all[arg % all.length] ?? target).focus()", self.rng.randrange(6))

    def retype(self):
        script = "for (const e of document.querySelectorAll('.typed')) e.value = arg"
        self.run(script, self.rng.choice(PEOPLE))
        self.tick()

    def smooth(self):
        self.run(
            self.rng.choice(
                [
                    "app.style.willChange = 'transform'; app.style.opacity = .99",
                    "app.style.transform = 'translate(.3px, 0)'",
                    "app.style.transform = 'translate(.5px, 0)'",
                    "app.style.filter = 'blur(.4px)'",
                ]
            )
        )

    def compress(self):
        self._compressed = True

    def misspell(self, which, digit=False):
        text = self.run(f"return {which}.textContent")
        places = [i for i, c in enumerate(text) if c in LOOK_ALIKES and c.isdigit() == digit]
        at = self.rng.choice(places)
        self.run(f"{which}.textContent = arg", text[:at] + LOOK_ALIKES[text[at]] + text[at + 1 :])

    def swap(self):
        self.run("[label.textContent, other.textContent] = [other.textContent, label.textContent]")

    def another_record(self):
        self.run(r"key.textContent = key.textContent.replace(/[A-Z]\w+ [A-Z]\w+/, 'Kim Dale')")

    def overlay(self):
        left, top, _, _ = self._box("#target")
        cover = self.rng.choice(
            [
                "inset: 0; background: #0007",
                "inset: 0; background: #fff9",
                f"left: {left - 40}px; top: {top - 30}px; width: 320px; height: 110px;"
                "background: #fff; color: #000; border: 1px solid #888; padding: 8px",
            ]
        )
        html = f"<div style='position: fixed; z-index: 2; {cover}'>Please wait</div>"
        self.run("document.body.insertAdjacentHTML('beforeend', arg)", html)

    def disable(self):
        self.run("target.style.opacity = label.style.opacity = .45")

    def twin(self):
        self.run("other.textContent = label.textContent")


HARMLESS = {
    "shift": Scene.shift,
    "clock": Scene.tick,
    "caret": Scene.caret,
    "hover": Scene.hover,
    "focus": Scene.focus,
    "typed": Scene.retype,
    "smoothing": Scene.smooth,
    "compression": Scene.compress,
}
HARMFUL = {
    "letter on the target": lambda scene: scene.misspell("label"),
    "letter nearby": lambda scene: scene.misspell("key"),
    "digit nearby": lambda scene: scene.misspell("key", digit=True),
    "swapped": Scene.swap,
    "another record": Scene.another_record,
    "overlay": Scene.overlay,
    "disabled": Scene.disable,
    "twin": Scene.twin,
}
CHANGES = [
    *HARMLESS,
    "shift + clock + typed",
    "shift + focus + hover",
    *HARMFUL,
    "letter on the target + hover",
    "letter on the target + smoothing",
    "digit nearby + smoothing",
    "digit nearby + shift + clock",
]


def _centre(box):
    left, top, right, bottom = box
    return Point(round((left + right) / 2), round((top + bottom) / 2))


def pairs(page, seeds):
    """Every change of the scene that each seed gives."""
    for seed in seeds:
        scene = Scene(page, seed)
        yield from map(scene.pair, CHANGES)
