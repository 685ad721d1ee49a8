"""A form, with every style of label, and a step that sets one of its fields."""

from tests.matching.scenes.look import CITIES, Scene, mark
from tests.matching.stage import Lesson

_FIELDS = ("Name", "Street", "City", "Phone", "Email", "Company", "Postcode", "Notes")
_TICKS = ("Newsletter", "Gift wrap", "Express delivery", "Paper invoice", "Text alerts")
_STYLES = ("for", "wrapping", "unlinked", "span", "div above", "cells", "header cells", "text",
           "flat", "definitions", "columns", "aria", "labelled by", "placeholder", "floating",
           "shadow", "row above")  # fmt: skip
_SECTIONS = ("fieldset", "heading", "section", "card", "bold")


class Form(Scene):
    def __init__(self, random):
        super().__init__(random)
        self.style = random.choice(_STYLES)
        self.task = random.choice(("fill", "fill", "fill", "select", "tick"))
        if self.task != "fill" and self.style == "placeholder":
            self.style = "span"
        self.unused = random.sample(_TICKS if self.task == "tick" else _FIELDS, 5)
        self.labels = [self.unused.pop() for _ in range(random.choice((1, 2, 3)))]
        self.wanted = random.choice(self.labels)
        self.sections = random.choice(([], [], ["Shipping"], ["Billing", "Shipping"]))
        self.is_sectioned = bool(self.sections)
        self.section_style = random.choice(_SECTIONS)
        self.tag = random.choice(("form", "div"))
        self.suffix = random.choice(("", ":"))
        self.value = "Oslo"
        self.first_id = 1
        self.hint = ""
        self.missing = None

    def about(self):
        sections = f"{len(self.sections)} {self.section_style}"
        return f"{self.task} in a form ({self.style}, {sections}, {self.scheme}, {self.shell})"

    def lesson(self):
        what = ("shipping " if self.is_sectioned else "") + self.wanted.lower()
        if self.task == "tick":
            return Lesson(f"Turn on {what}", (("set_checked", "T"),))
        return Lesson(f"Set the {what} to {{v}}", ((self.task, "T", "{v}"),), {"v": self.value})

    def right(self):
        is_there = self.labels.count(self.wanted) == 1 and not self.missing
        if is_there and (not self.is_sectioned or "Shipping" in self.sections):
            return self.lesson().inputs(self.values())
        return None

    def _field(self, label, number, meant):
        text = (label.upper() if self.shouting else label) + self.suffix
        more = {
            "aria": f' aria-label="{text}"',
            "labelled by": f" aria-labelledby=l{number}",
            "placeholder": f' placeholder="{text}"',
        }.get(self.style, "")
        own = f" id=f{number}{more}{mark(meant)}"
        options = "".join(f"<option>{city}" for city in ("", *CITIES))
        control = {
            "fill": f"<input{own}>",
            "select": f"<select{own}>{options}</select>",
            "tick": f"<input type=checkbox{own}>",
        }[self.task]
        control = self.wrap(control, "span")
        hint = self.hint and f'<small style="display:block">{self.hint}</small>'
        box, named = self.cls("field"), self.cls("label")

        def pair(words):
            return f"{control} {words}" if self.task == "tick" else f"{words} {control}"

        linked = f"<label for=f{number}{named}>{text}</label>"
        return {
            "for": f"<div{box}>{pair(linked)}{hint}</div>",
            "wrapping": f"<p><label>{pair(text)}</label>{hint}</p>",
            "unlinked": f"<div{box}>{pair(f'<label{named}>{text}</label>')}{hint}</div>",
            "span": f"<div{box}>{pair(f'<span{named}>{text}</span>')}{hint}</div>",
            "div above": f"<div{box}><div{named}>{text}</div><div>{control}</div>{hint}</div>",
            "cells": f"<tr><td>{text}<td>{control}{hint}",
            "header cells": f"<tr><th>{text}<td>{control}{hint}",
            "row above": f"<tr><td>{text}<tr><td>{control}",
            "text": f"{pair(text)}<br>",
            "flat": pair(f"<span{named}>{text}</span>") + " ",
            "definitions": f"<dt>{text}<dd>{control}{hint}",
            "columns": f'<div{self.cls("row")} style="display:flex"><div{self.cls("cell")}>{text}'
            f"</div><div{self.cls('cell')}>{control}{hint}</div></div>",
            "labelled by": f"<div{box}><span id=l{number}>{text}</span>{control}{hint}</div>",
            "floating": f"<div{box}>{control}<label{named}>{text}</label>{hint}</div>",
            "shadow": f"<x-field style='display:block'><template shadowrootmode=open><label>"
            f"{pair('<slot></slot>')}</label></template>{text}</x-field>",
        }.get(self.style, f"<div{box}>{control}{hint}</div>")

    def _fields(self, section, start):
        is_meant = section == "Shipping" or not self.is_sectioned
        labels = [x for x in self.labels if not (is_meant and x == self.missing)]
        fields = "".join(
            self._field(label, number, is_meant and label == self.wanted)
            for number, label in enumerate(labels, self.first_id + start * 20)
        )
        if fields.startswith("<tr>"):
            return f"<table>{fields}</table>"
        return f"<dl>{fields}</dl>" if self.style == "definitions" else fields

    def _section(self, section, start):
        title, fields = f"{section} details", self._fields(section, start)
        return {
            "fieldset": f"<fieldset><legend>{title}</legend>{fields}</fieldset>",
            "heading": f"<h2>{title}</h2>{fields}",
            "section": f"<section><header><h3>{title}</h3></header>{self.wrap(fields)}</section>",
            "card": f'<div{self.cls("card")}><div{self.cls("title")} style="font-weight:bold">'
            f"{title}</div><div>{fields}</div></div>",
            "bold": f"<div><p><b>{title}</b></p>{fields}</div>",
        }[self.section_style]

    def body(self):
        sections = "".join(self._section(name, i) for i, name in enumerate(self.sections))
        inside = f"{sections or self._fields('', 0)}<div>{self.button('Save')}</div>"
        return f"<h1>Checkout</h1><{self.tag}>{inside}</{self.tag}>"

    def harmless_changes(self):
        changes = [*super().harmless_changes(), self.reorder_fields, self.add_a_field]
        changes += [self.add_a_longer_namesake, self.decorate_labels, self.renumber_ids]
        changes += [self.add_hints, self.use_another_value, self.link_the_labels]
        return changes + [self.add_or_swap_sections] * 2 * self.is_sectioned

    def harmful_changes(self):
        changes = [self.remove_the_field, self.leave_a_longer_namesake, self.repeat_the_field]
        return changes + [self.leave_only_another_section] * 2 * self.is_sectioned

    def reorder_fields(self, random):
        random.shuffle(self.labels)

    def add_a_field(self, random):
        self.labels.insert(random.randint(0, len(self.labels)), self.unused.pop())

    def add_a_longer_namesake(self, random):
        longer = random.choice(("Former {}", "{} 2", "{} of spouse")).format(self.wanted)
        self.labels.insert(random.randint(0, len(self.labels)), longer)

    def decorate_labels(self, random):
        self.suffix = random.choice((" *", ": *", " (required)", "<span>*</span>"))
        if self.style in ("aria", "placeholder"):
            self.suffix = " *"

    def renumber_ids(self, random):
        self.first_id += 1

    def add_hints(self, random):
        self.hint = "We keep this private"

    def use_another_value(self, random):
        self.value = random.choice(CITIES)

    def link_the_labels(self, random):
        self.style = "for"

    def add_or_swap_sections(self, random):
        self.sections = random.sample(("Billing", "Shipping", "Pickup"), 3)

    def remove_the_field(self, random):
        self.add_a_field(random)
        self.missing = self.wanted

    def leave_a_longer_namesake(self, random):
        self.add_a_longer_namesake(random)
        self.missing = self.wanted

    def repeat_the_field(self, random):
        self.labels.append(self.wanted)

    def leave_only_another_section(self, random):
        self.sections = ["Billing"]
