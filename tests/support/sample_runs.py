"""Runs made of scripted events, for looking at and testing what reads runs. No browser is needed.

A *script* takes a ``Steps`` and gives the test's status and reason, or None for the steps' own:
``sample_run(store, {"Sign in": passing, "Pay": failing})``.
"""

import io
import random
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache

from attrs import evolve
from PIL import Image, ImageDraw, ImageFont

from trajcache.core import events
from trajcache.core.actions import Action, Snapshot, Target
from trajcache.core.comparison import Comparison, Verdict
from trajcache.core.errors import Miss
from trajcache.core.model import Usage
from trajcache.core.pictures import Picture, Point
from trajcache.core.steps import StepKey, StepResult
from trajcache.runs import Entry, status_of

STARTED = datetime(2026, 3, 12, 9, 30)
URL = "http://shop.test/customers"
FIELD, BUTTON = Point(450, 236), Point(340, 316)

HOSTILE = (
    "<img src=x onerror=alert(1)><script>alert(2)</script> **bold** [link](http://evil.test) "
    "![pic](http://evil.test/p.png) | `code` &amp; ]]> {{ 7*7 }} \x1b[31m\x00\u202e end"
)
"""Markup, Markdown and control characters, as a page or a name may hold them."""


@cache
def screen(button="Save", typed="", message=""):
    """A picture of a small form."""
    image = Image.new("RGB", (960, 540), "white")
    draw = ImageDraw.Draw(image)
    large, small = ImageFont.load_default(30), ImageFont.load_default(18)
    draw.rectangle((0, 0, 220, 540), "#22303f")
    for row, word in enumerate(("Shop", "Customers", "Orders", "Invoices")):
        draw.text((28, 30 + 48 * row), word, "white", small)
    draw.text((280, 90), "New customer", "black", large)
    draw.text((280, 184), "Name", "#555", small)
    draw.rounded_rectangle((280, 214, 700, 258), 5, outline="#999")
    draw.text((294, 226), typed, "black", small)
    draw.rounded_rectangle((280, 294, 330 + 11 * len(button), 338), 5, "#2563b0")
    draw.text((304, 306), button, "white", small)
    draw.text((280, 380), message, "#444", small)
    data = io.BytesIO()
    image.save(data, "JPEG", quality=70)
    return Picture.of(data.getvalue())


class Steps:
    """Emits a test's events as the engine does."""

    def __init__(self, phase):
        self._phase = phase
        self._step = self._actions = self._checks = 0
        self._text = ""

    def emit(self, event):
        self._phase.emit(evolve(event, step=self._step))

    @contextmanager
    def step(self, text, source="replay", kind="do", **result):
        self._step, self._actions, self._checks, self._text = self._step + 1, 0, 0, text
        self.emit(events.StepStarted(kind, text, text))
        yield
        if source == "replay":
            usual = {"seconds": 0.14, "saved_cost": 0.09, "saved_seconds": 11.0}
        else:
            usual = {"seconds": 9.4, "model_calls": 1, "cost": 0.38, "input_tokens": 9000}
        if result.get("status") == "broken":
            usual = {"seconds": 10.0}
        known = {"text": text, "instruction": text, "actions": self._actions}
        done = StepResult(source, kind=kind, checks=self._checks, **known, **(usual | result))
        self.emit(events.StepFinished(done))

    def compare(self, verdict):
        recorded = Snapshot("/customers", screenshot=screen(typed="Acme"), coordinates=BUTTON)
        action = Action("click", Target("button", "Save"), pre_check_snapshot=recorded)
        comparison = Comparison(
            self._text, action, recorded, Snapshot(URL), number=self._actions + 1
        )
        self.emit(events.Compared(comparison, verdict, "ElementDetector"))

    def act(self, description, picture, point, source="replay", thought=""):
        self._actions += 1
        verb, number = description.split()[0], self._actions
        self.emit(
            events.ActionPerformed(
                number, verb, description, source, 0.02, URL, thought, picture, point
            )
        )

    def check(self, description, held=True, found="", picture=None):
        self._checks += 1
        self.act(f"expect that {description}", None, FIELD)
        self.emit(events.CheckEvaluated(description, held, found, picture=picture))

    def miss(self, found="there is no button 'Save'; the nearest is 'Create customer'"):
        advice = "run in auto mode to repair it"
        miss = Miss("do", self._text, "the button 'Save'", found, 2, advice=advice)
        now = screen("Create customer", "Acme")
        self.emit(events.Missed(miss, URL, screen(typed="Acme"), BUTTON, now, "<form></form>"))
        return miss

    def ask_model(self, said, cost=0.38):
        self.emit(events.AgentPrompted("You operate a browser.", self._text))
        self.emit(events.ModelCalled("agent", "scripted", Usage(9000, 120), cost, 4.1))
        self.emit(events.AgentSaid(said))
        self.emit(events.ToolCalled("click", {"target": "e12"}, "Clicked. The page is /customers."))


def _add(steps):
    with steps.step("Add a customer called Acme"):
        steps.act("fill the field 'Name' with 'Acme'", screen(), FIELD)
        steps.compare(Verdict.hit("exactly one element fits"))
        steps.act("click the button 'Save'", screen(typed="Acme"), BUTTON)


def _confirm(steps, **result):
    with steps.step("The list shows Acme", kind="check", **result):
        steps.check("the table 'Customers' shows 'Acme'", picture=screen(message="Acme was added"))


def passing(steps):
    _add(steps)
    _confirm(steps)
    with steps.step("The number of Acme", kind="capture", value="C-1042"):
        steps.act("read the cell 'Number' in the row 'Acme'", None, None)


def warning(steps):
    _add(steps)
    _confirm(steps, source="repair", status="warning", reason="The list had to be found again")


def failing(steps):
    _add(steps)
    reason = "The table 'Customers' does not show 'Acme'"
    with steps.step("The list shows Acme", kind="check", status="failed", reason=reason):
        picture = screen(typed="Acme", message="Something went wrong")
        steps.check("the table 'Customers' shows 'Acme'", False, "Globex, Initech", picture)


def repaired(steps):
    with steps.step("Add a customer called Acme", "repair"):
        steps.act("fill the field 'Name' with 'Acme'", screen("Create customer"), FIELD)
        steps.miss()
        thought = "The button is now called Create customer."
        steps.ask_model(thought)
        picture = screen("Create customer", "Acme")
        steps.act("click the button 'Create customer'", picture, BUTTON, "agent", thought)
    _confirm(steps)
    steps.emit(events.PlaybookChanged(StepKey("do", "Add a customer called {name}"), "candidate"))


def missed(steps):
    reason = "Cannot replay \"Add a customer called Acme\" at action 2: there is no button 'Save'"
    with steps.step("Add a customer called Acme", status="broken", reason=reason):
        steps.act("fill the field 'Name' with 'Acme'", screen("Create customer"), FIELD)
        steps.compare(Verdict.miss("no element fits"))
        steps.miss("there is no button 'Save'")


def unpriced(steps):
    with steps.step("Add a customer called Acme", "agent", cost=None):
        steps.ask_model("I will save the form.", cost=None)
        steps.act("click the button 'Save'", screen(typed="Acme"), BUTTON, "agent")


def skipped(steps):
    return "SKIPPED", "Not on this device"


def saying(text):
    """A failing script with ``text`` in every place that a page, a person or a model fills."""

    def script(steps):
        with steps.step(text, "repair", value=text):
            steps.miss(text)
            steps.ask_model(text)
            steps.emit(events.ToolCalled("fill", {"text": text}, text, is_error=True))
            steps.act(f"click {text}", screen(), BUTTON, "agent", text)
            steps.emit(events.Noted("warning", text))
        with steps.step(text, kind="check", status="failed", reason=text):
            steps.check(text, False, text, screen())

    return script


def write_test(writer, test, script, started=None):
    """Write one test of a run that is open, and give its result."""
    phase = writer.test(test, started=started)
    status, reason = script(Steps(phase)) or status_of(phase.steps)
    return phase.finish(status, reason, seconds=sum(step.seconds for step in phase.steps) + 0.2)


def sample_run(store, scripts, *, started=STARTED, **details):
    """A finished run. Keys are names or entries; a script of None is a test that is not reached."""
    with store.start(tests=scripts, started=started, **details) as writer:
        now = started
        for entry, script in zip(writer.entries, scripts.values(), strict=True):
            if script:
                now += timedelta(seconds=write_test(writer, entry, script, now).seconds)
        return writer.finish(finished=now)


def mixed_run(store, **details):
    """A plan with a setup and one test of each sort."""
    scripts = {
        Entry("Sign in", "setup", "flows/setup.md"): passing,
        Entry("Add a customer", file="flows/add_customer.md"): passing,
        Entry("Rename a customer", file="flows/rename_customer.md"): repaired,
        Entry("Search the list", file="flows/search.md"): warning,
        Entry("Import customers", file="flows/import.md"): failing,
        Entry("Merge two customers", file="flows/merge.md"): missed,
        Entry("Print an invoice", file="flows/print.md"): skipped,
        Entry("Close an account", file="flows/close.md"): None,
    }
    return sample_run(store, scripts, **{"plan": "nightly", "mode": "auto", **details})


def international_run(store, **details):
    """Chinese, Arabic, and names that are too long for any column."""
    texts = (
        "添加一位名为「北京示例贸易有限公司」的客户，并确认列表中显示该客户",
        "أضف عميلاً باسم «شركة المثال» ثم تحقق من ظهوره في القائمة (رقم 42)",
        "A returning customer with two saved cards and an expired voucher checks out " * 3,
        "test_checkout[" + "visa-3ds-eur-express-" * 8 + "]",
    )
    return sample_run(store, {text: saying(text) for text in texts}, **details)


def many_tests(store, count=200, **details):
    odd = {7: failing, 19: repaired, 31: missed, 43: warning}
    scripts = {f"Customer journey {n + 1}": odd.get(n % 60, passing) for n in range(count)}
    return sample_run(store, scripts, **{"plan": "regression", **details})


_SUITE = {
    "Sign in": 0.0,
    "Add a customer": 0.01,
    "Search the list": 0.03,
    "Pay by card": 0.14,
    "Export invoices": 0.05,
}
"""Each test of the history, and how often it fails."""


def sample_history(store, days=365, *, runs_a_day=1, end=STARTED, tests=5):
    """Nightly runs up to ``end``, with no pictures. A release every 45 days needs repairs."""
    chance = random.Random(1)

    def script(failure_rate, age):
        def run(steps):
            is_release = (days - age) % 45 == 1
            for text in ("Open the form", "Fill it in and save"):
                repair = chance.random() < (0.5 if is_release else 0.01)
                with steps.step(text, "repair" if repair else "replay"):
                    pass
            if chance.random() < failure_rate * (4 if is_release else 1):
                return "FAILED", "The page does not show 'Thank you'"
            return None

        return run

    suite = list(_SUITE.items())[-tests:]
    return [
        sample_run(
            store,
            {name: script(rate, age) for name, rate in suite},
            started=end - timedelta(days=age, seconds=10 * earlier),
            plan="nightly",
            trigger="scheduled",
        )
        for age in reversed(range(days))
        for earlier in reversed(range(runs_a_day))
    ]
