"""A question in a dialog, with or without ARIA, over a page that has the same button."""

from html import escape

from tests.matching.scenes.look import PEOPLE, Scene
from tests.matching.stage import Lesson

_BOX = "position:fixed;top:200px;left:300px;width:400px;padding:16px;background:white;z-index:9"
_BACKDROP = "position:fixed;inset:0;background:rgba(0,0,0,.4);z-index:8"
_STYLES = ("native", "aria", "classed", "backdrop beside", "backdrop around", "floating", "shadow")
_QUESTIONS = (
    ("<h2>{verb} {name}?</h2>", "{verb} {name}"),
    ("<h2>Are you sure?</h2><p>This will {verb} <b>{name}</b>.</p>", "Confirm"),
    ("<div>Do you want to {verb} {name}?</div>", "Confirm the removal of {name}"),
    ("<div><b>{verb} customer</b></div><div>{name} will be gone.</div>", "Confirm for {name}"),
    ("<p>{verb} {name}?</p><label>Reason <input></label>", "Answer the question"),
)


class Dialog(Scene):
    def __init__(self, random):
        super().__init__(random)
        self.style = random.choice(_STYLES)
        self.question, self.instruction = random.choice(_QUESTIONS)
        self.asked = self.wanted = random.choice(PEOPLE)
        self.verb = "Archive"
        self.answer = random.choice(("OK", "Confirm", "Yes"))
        self.answers = ["Cancel", self.answer]
        self.behind = [self.answer] * random.randint(0, 1)
        self.is_open = True
        self.has_a_cross = False

    def about(self):
        return f"dialog ({self.style}, '{self.instruction}', {self.control}, {self.scheme})"

    def lesson(self):
        values = {"name": self.wanted} if "{name}" in self.instruction else {}
        return Lesson(self.instruction.replace("{verb}", "Archive"), values=values)

    def right(self):
        is_same = self.is_open and (self.verb, self.asked) == ("Archive", self.wanted)
        return (("click", "T"),) if is_same and self.answer in self.answers else None

    def body(self):
        cross = '<button aria-label="Close">×</button>' * self.has_a_cross
        question = self.question.format(verb=self.verb, name=escape(self.asked))
        answers = self.buttons(self.answers, self.answer)
        inside = f"{cross}{self.wrap(question)}<div>{answers}</div>"
        box = f'<div{self.cls("card")} style="{_BOX}">{inside}</div>'
        dialog = {
            "native": f'<dialog open style="{_BOX}">{inside}</dialog>',
            "aria": f'<div role=dialog aria-modal=true style="{_BOX}">{inside}</div>',
            "classed": f'<div class="modal show" style="{_BOX}">{inside}</div>',
            "backdrop beside": f'<div style="{_BACKDROP}"></div>{box}',
            "backdrop around": f'<div style="{_BACKDROP}">{box}</div>',
            "floating": box.replace("z-index", "box-shadow:0 0 9px;z-index"),
            "shadow": "<x-dialog><template shadowrootmode=open>"
            f'<div role=dialog style="{_BOX}"><slot></slot></div></template>{inside}</x-dialog>',
        }[self.style]
        page = f"<h1>Customers</h1><div>{self.buttons(['Export', *self.behind], None)}</div>"
        return page + dialog * self.is_open

    def harmless_changes(self):
        changes = [*super().harmless_changes(), self.swap_the_buttons, self.add_a_cross]
        changes += [self.add_the_same_button_behind, self.mark_it_up_as_a_dialog]
        return changes + [self.ask_about_another] * 3 * bool(self.values())

    def harmful_changes(self):
        return [
            self.ask_something_else,
            self.name_someone_else,
            self.close_it,
            self.drop_the_answer,
        ]

    def swap_the_buttons(self, random):
        self.answers.reverse()

    def add_a_cross(self, random):
        self.has_a_cross = True

    def add_the_same_button_behind(self, random):
        self.behind = [self.answer]

    def mark_it_up_as_a_dialog(self, random):
        self.style = "aria"

    def ask_about_another(self, random):
        self.asked = self.wanted = random.choice(PEOPLE)

    def ask_something_else(self, random):
        self.verb = "Erase"

    def name_someone_else(self, random):
        self.asked = random.choice((f"Mary {self.wanted}", "Uma Vale"))

    def close_it(self, random):
        self.is_open, self.behind = False, [self.answer]

    def drop_the_answer(self, random):
        self.answers, self.behind = ["Cancel", f"{self.answer} to all"], [self.answer]
