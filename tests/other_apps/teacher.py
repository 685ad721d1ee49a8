"""A scripted host agent, which points with Playwright locators."""

WHEEL_TURNS = [400] * 20 + [-400] * 20
"""Down a list and up again, in pixels."""


class Teacher:
    """Does each step by its script, and in a repair only the part that the replay has not done.

    A script is a generator function of the page and the step's values. It yields a ``Task`` verb
    with its arguments, and last a dictionary if the verb takes keywords.
    """

    def __init__(self):
        self._scripts = {}

    def knows(self, step):
        """Decorate the script of a step. The decorated name then stands for the step's text."""

        def learn(script):
            self._scripts[step] = script
            return step

        return learn

    def script_of(self, step):
        return self._scripts[step]

    def __call__(self, task):
        script = next(
            script
            for step, script in self._scripts.items()
            if _reads(step, task.values) == task.instruction
        )
        done = sum(not sentence.startswith("scroll") for sentence in task.replayed)
        for verb, *arguments in script(task.page, **task.values):
            if done:
                done -= verb not in ("scroll_to", "answer_dialog")
            elif verb == "scroll_to":
                _scroll_to(task, *arguments)
            else:
                options = arguments.pop() if isinstance(arguments[-1], dict) else {}
                getattr(task, verb)(*arguments, **options)


def _reads(step, values):
    for name, value in values.items():
        step = step.replace(f"{{{name}}}", value) if isinstance(value, str) else step
    return step


def _scroll_to(task, target, box):
    """Turn the wheel over a list that renders only what is in view, until the target is there."""
    for dy in WHEEL_TURNS:
        if target.count():
            return
        task.scroll(box, dy=dy)
    task.fail(f"the list does not have {target}")
