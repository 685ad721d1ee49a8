"""Records of each kind that a seam is given, with text that is awkward to store or show."""

import io

from trajcache.core import events
from trajcache.core.actions import Action, Anchor, Outcome, Snapshot, Target, Write
from trajcache.core.comparison import Comparison, Element, Verdict
from trajcache.core.errors import Miss
from trajcache.core.model import Usage
from trajcache.core.pictures import Picture, Point
from trajcache.core.playbook import Place, Recording, Trajectory
from trajcache.core.steps import StepKey, StepResult, StepStatus

AWKWARD = 'Zoë\'s <b>"50%" & more</b> 😀 a/b\\c'
STEP = f"Delete {{name}} from {AWKWARD}"


def picture() -> Picture:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (320, 200), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((110, 80, 210, 120), outline="black")
    pen.text((160, 100), "Delete", fill="black", anchor="mm")
    png = io.BytesIO()
    image.save(png, "PNG")
    return Picture.of(png.getvalue())


def click() -> Action:
    return Action(
        "click",
        Target("button", "Delete", anchors=(Anchor("row", "{name}"),)),
        outcome=Outcome(writes=(Write("POST", "/delete", 2),)),
        pre_check_snapshot=Snapshot("/people", AWKWARD, picture(), "Remove it", Point(160, 100)),
    )


def trajectory(path: str = "/people") -> Trajectory:
    return Trajectory((click(),), Place(path), recording=Recording("agent", 4.5, 2, None))


def comparison() -> Comparison:
    """A click on an element, on a screen that has not changed."""
    action = click()
    screen = action.pre_check_snapshot or Snapshot()
    found = Element("button", "Delete", ("Ann Lee",))
    return Comparison(STEP, action, screen, screen, {"name": "Ann Lee"}, found, flow=AWKWARD)


def flow(*, passed: bool) -> list[events.Event]:
    """The events of a flow with a repaired step and a check: one of every kind."""
    shot, said = picture(), f"Delete Ann Lee from {AWKWARD}"
    repaired = StepResult("repair", 1, 2.5, "do", STEP, said, actions=2, cost=None)
    status: StepStatus = "passed" if passed else "failed"
    reason = "" if passed else AWKWARD
    checked = StepResult("replay", 0, 0.1, "check", AWKWARD, AWKWARD, status, reason, checks=1)
    return [
        events.FlowStarted(AWKWARD, "auto"),
        events.StepStarted("do", STEP, said, step=1),
        events.Compared(comparison(), Verdict.hit(), "ElementDetector", step=1),
        events.ActionPerformed(1, "click", "click the button 'Delete'", "replay", step=1),
        events.Missed(Miss("do", STEP, "the button 'Yes'", AWKWARD, 2), picture=shot, step=1),
        events.AgentPrompted("Do the step.", said, step=1),
        events.ModelCalled("agent", "scripted", Usage(900, 40), None, 1.5, step=1),
        events.AgentSaid(AWKWARD, step=1),
        events.ActionPerformed(2, "click", AWKWARD, "agent", picture=shot, step=1),
        events.ToolCalled("click", {"target": "e7"}, "OK.", step=1),
        events.StepFinished(repaired, trajectory(), step=1),
        events.StepStarted("check", AWKWARD, AWKWARD, step=2),
        events.CheckEvaluated(AWKWARD, passed, reason, step=2),
        events.StepFinished(checked, step=2),
        events.Noted("warning", AWKWARD),
        events.PlaybookChanged(StepKey.of("do", STEP), "candidate"),
        events.FlowFinished(passed, reason),
    ]
