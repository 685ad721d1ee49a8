"""One record's page: a name, labelled facts to read or check, and a toolbar."""

from html import escape

from tests.matching.scenes.look import CITIES, CONTROLS, ICONS, PEOPLE, Scene, mark
from tests.matching.stage import FAILED, PASSED, Lesson

_STYLES = ("definitions", "header cells", "cells", "spans", "bold", "sentence", "stacked", "tiles",
           "list", "flat grid", "lines")  # fmt: skip
_TITLES = ("<h1>{}</h1>", "<h2>Customer: {}</h2>", '<div style="font-size:24px">{}</div>')
_PLANS = ("Gold", "Silver", "Bronze")


class Details(Scene):
    def __init__(self, random):
        super().__init__(random)
        self.style = random.choice(_STYLES)
        self.task = random.choice(("read", "read", "check", "act"))
        self.control = random.choice(CONTROLS + ICONS)
        self.title = random.choice(_TITLES)
        self.shown = self.wanted = random.choice(PEOPLE)
        self.facts = {}
        self.change_the_facts(random)
        self.labels = random.sample(("Balance", "Plan", "City", "Credit"), random.randint(2, 4))
        self.label = random.choice(self.labels)
        self.expected = self.facts[self.label]
        self.verbs = ["Edit", "Suspend"]

    def about(self):
        how = f"{self.style}, {self.title[:3]}>, {self.control}, {self.scheme}, {self.shell}"
        return f"{self.task} {self.label} in details ({how})"

    def lesson(self):
        what, values = f"The {self.label.lower()} of {{name}}", {"name": self.wanted}
        if self.task == "act":
            return Lesson("Suspend {name}", values=values)
        if self.task == "read":
            return Lesson(what, (("read", "T", *self._part()),), values)
        return Lesson(f"{what} is {{v}}", (("expect", "T", "{v}"),), values | {"v": self.expected})

    def _part(self):
        return [self.facts[self.label]] * (self.style in ("sentence", "bold"))

    def right(self):
        is_there = self.shown == self.wanted and self.label in self.labels
        if self.task == "check":
            return PASSED if is_there and self.facts[self.label] == self.expected else FAILED
        if self.task == "read":
            return self.facts[self.label] if is_there else None
        return (("click", "T"),) if self.shown == self.wanted and "Suspend" in self.verbs else None

    def _fact(self, label):
        value = self.wrap(self.facts[label], "span")
        meant = mark(label == self.label and self.task != "act")
        named, own, box = self.cls("label"), self.cls("value") + meant, self.cls("field")
        label = label.upper() if self.shouting else label
        return {
            "definitions": f"<dt>{label}<dd{own}>{value}",
            "header cells": f"<tr><th>{label}<td{own}>{value}",
            "cells": f"<tr><td>{label}<td{own}>{value}",
            "spans": f"<div{box}><span{named}>{label}</span> <span{own}>{value}</span></div>",
            "bold": f"<p{meant}><b>{label}:</b> {value}</p>",
            "sentence": f"<div{own}>{label}: {value}</div>",
            "stacked": f"<div{box}><div{named}>{label}</div><div{own}>{value}</div></div>",
            "tiles": f"<div{self.cls('card')}><div{own}>{value}</div>"
            f"<div{named}>{label}</div></div>",
            "list": f"<li><span{named}>{label}</span> <strong{own}>{value}</strong>",
            "flat grid": f"<div{named}>{label}</div><div{own}>{value}</div>",
            "lines": f"{label}: <span{own}>{value}</span><br>",
        }[self.style]

    def body(self):
        tag = {"definitions": "dl", "header cells": "table", "cells": "table", "list": "ul"}
        layout = {
            "flat grid": ' style="display:grid;grid-template-columns:100px 100px"',
            "tiles": ' style="display:flex;gap:20px"',
        }.get(self.style, "")
        facts = "<{0}{1}>{2}</{0}>".format(
            tag.get(self.style, "div"), layout, "".join(map(self._fact, self.labels))
        )
        toolbar = self.buttons(self.verbs, "Suspend" if self.task == "act" else None)
        return f"{self.title.format(escape(self.shown))}{facts}<div>{toolbar}</div>"

    def harmless_changes(self):
        changes = [*super().harmless_changes(), self.reorder, self.add_a_longer_namesake]
        return [*changes, self.change_the_facts, self.change_the_facts, self.ask_about_another]

    def harmful_changes(self):
        changes = [self.show_someone_else, self.show_someone_who_links_to_them, self.remove_it]
        changes += [self.leave_a_longer_namesake]
        return changes + [self.move_the_value_to_another_label] * 2 * (self.task == "check")

    def reorder(self, random):
        random.shuffle(self.labels)
        self.verbs.reverse()

    def add_a_longer_namesake(self, random):
        self.facts[f"Previous {self.label.lower()}"] = self.expected
        self.labels.insert(random.randint(0, len(self.labels)), f"Previous {self.label.lower()}")
        self.verbs.insert(0, "Suspend and notify")

    def change_the_facts(self, random):
        self.facts |= {
            "Balance": f"${random.randrange(100, 999)}.00",
            "Credit": str(random.randrange(10, 99)),
            "Plan": random.choice(_PLANS),
            "City": random.choice(CITIES),
        }
        self.expected = self.facts.get(getattr(self, "label", ""))

    def ask_about_another(self, random):
        self.shown = self.wanted = random.choice(PEOPLE)

    def show_someone_else(self, random):
        self.shown = random.choice((f"Mary {self.wanted}", "Uma Vale"))

    def show_someone_who_links_to_them(self, random):
        self.shown, self.facts["Referrer"] = "Uma Vale", escape(self.wanted)
        self.labels.append("Referrer")

    def remove_it(self, random):
        self.labels.remove(self.label)
        self.verbs.remove("Suspend")

    def leave_a_longer_namesake(self, random):
        self.add_a_longer_namesake(random)
        self.remove_it(random)

    def move_the_value_to_another_label(self, random):
        self.facts |= {self.label: "None", "Quoted": self.expected}
        self.labels.insert(0, "Quoted")
