"""Trying an edited target on the page that a miss kept, with no app and no network."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from attrs import frozen

from trajcache.authoring.drafts import Draft, Sighting, Validation
from trajcache.authoring.problems import Problem
from trajcache.browsers.chromium import launch_options
from trajcache.core import templates
from trajcache.core.actions import Target, names_in
from trajcache.core.calls import drive
from trajcache.core.errors import BrowserError, UsageError
from trajcache.core.events import ActionPerformed, Missed, StepStarted
from trajcache.core.playbook import Trajectory
from trajcache.core.secrets import Secret, Value
from trajcache.core.steps import StepKey
from trajcache.core.wording import say_target
from trajcache.runs import Run

_ADDRESS = "http://evidence.invalid/"


@frozen
class Evidence:
    """The page at a step's last miss, that run's values, and how many actions had been done."""

    structure: str
    values: dict[str, Value]
    done: int

    @classmethod
    def of(cls, run: Run, key: StepKey) -> Evidence:
        found, others = None, []
        for phase in run.phases:
            values: dict[str, Value] = {}
            done = 0
            for event in phase.events(StepStarted, ActionPerformed, Missed):
                if isinstance(event, StepStarted):
                    earlier = {f"^{n}" if n[0] not in "@^" else n: v for n, v in values.items()}
                    values, done = earlier | _values_in(event.text, event.instruction), 0
                elif isinstance(event, ActionPerformed):
                    done = event.number
                elif isinstance(event, Missed) and event.structure:
                    if StepKey.of(event.miss.kind, event.miss.step) == key:
                        found = cls(
                            event.structure, values, max(done, (event.miss.action or 1) - 1)
                        )
                    else:
                        others.append(f'"{event.miss.step}"')
        if found is None:
            advice = (
                f"It missed at {', '.join(dict.fromkeys(others))}."
                if others
                else "Name a run in which it missed."
            )
            raise UsageError(f'The run {run.id} kept no page for "{key.text}". {advice}')
        return found

    def judge(
        self, draft: Draft, old: Trajectory | None, values: Mapping[str, Value]
    ) -> Validation:
        """Count the target that is due on this page, and each changed one after it.

        Only the one that is due must be found: the others may belong to pages that come later.
        """
        actions = draft.trajectory.actions
        known = old.actions if old else ()
        changed = [at for at, action in enumerate(actions) if action not in known]
        due = self.done if not changed or changed[0] >= self.done else None
        places = sorted(at for at in {*changed, self.done} if self.done <= at < len(actions))
        wanted = [(at, t) for at in places for t in (actions[at].target, actions[at].to) if t]
        blind = [(at, t) for at, t in wanted if t.in_frame or t.kind == "point"]
        seen = [each for each in wanted if each not in blind]
        # A value that the run does not show, such as a secret, matches any text.
        usable = dict.fromkeys(names_in(actions), Secret("")) | dict(values)
        counts = _count(self.structure, [target for _, target in seen], usable) if seen else []
        unseen = "the kept page has no frames or pixels, so this target cannot be tried"
        problems = [Problem(draft.lines[at], unseen, "warning") for at, _ in blind]
        if due is None:
            early = "this comes before the miss, so the kept page cannot show whether it works"
            problems.append(Problem(draft.lines[changed[0]], early, "warning"))
        sightings = []
        for (at, target), count in zip(seen, counts, strict=True):
            sighting = Sighting(draft.lines[at], say_target(target, values), count)
            sightings.append(sighting)
            condition = actions[at].condition
            may_be_absent = condition and condition.absent and condition.test == "visible"
            fits = (
                count == 1
                or (count > 1 and target.position is not None)
                or (count == 0 and may_be_absent)
            )
            if at == due and not fits:
                cause = "finds nothing" if count == 0 else f"finds {count} elements"
                problems.append(
                    Problem(
                        sighting.line,
                        f"{sighting.target} {cause} where the step missed; it must find one",
                    )
                )
        return Validation((), tuple(problems), tuple(sightings))


def _values_in(template: str, instruction: str) -> dict[str, Value]:
    """The values that make the template read as the instruction. Secrets are not among them."""
    parts = templates.parse(template)
    values: dict[str, Value] = {}
    at = 0
    for part, following in zip(parts, (*parts[1:], ""), strict=False):
        if isinstance(part, str):
            at += len(part)
            continue
        if not isinstance(following, str):
            break
        is_last = parts[-1] is following or not following
        end = len(instruction) - len(following) if is_last else instruction.find(following, at)
        if not is_last and instruction.count(following, at) != template.count(
            following, template.index(str(part))
        ):
            break
        if not part.format and instruction[at:end] != str(part):
            values[part.name] = instruction[at:end]
        at = end
    return values


def _count(structure: str, targets: Sequence[Target], values: Mapping[str, Value]) -> list[int]:
    from playwright.sync_api import Error, sync_playwright

    from trajcache.browsers import PlaywrightBrowser

    def count() -> list[int]:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(**launch_options()).new_page(offline=True)
            # A run folder may come from anywhere, so its page may neither load nor run anything.
            policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
            page.route("**/*", lambda route: route.abort())
            page.route(
                _ADDRESS,
                lambda route: route.fulfill(
                    body=structure, content_type="text/html; charset=utf-8", headers=policy
                ),
            )
            page.goto(_ADDRESS)
            browser = PlaywrightBrowser(page)
            return [drive(browser.count(target, values)) for target in targets]

    try:
        # Playwright refuses to start a second time on one thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(count).result()
    except Error as error:
        raise BrowserError(
            f"Chromium could not open the kept page: {error.message.splitlines()[0]}. If it is "
            "not installed, run `playwright install chromium`."
        ) from error
