"""A list of records, in many layouts, and steps about one of its rows."""

from html import escape

from tests.matching.scenes.look import CITIES, CONTROLS, ICONS, PEOPLE, Scene, mark
from tests.matching.stage import FAILED, PASSED, Lesson

_HEADED = ("table", "old table", "aria grid", "div table")
_LAYOUTS = (*_HEADED, "table", "bare table", "div rows", "cards", "list", "groups", "flat grid",
            "lines", "shadow rows")  # fmt: skip
_ACTS = ("act", "act", "act", "act", "tick", "fill", "select", "open", "judge")
_LOOKS = ("read", "check cell", "check shown", "check absent")
_STATUSES = ("Active", "Paused", "Overdue", "Closed")
_FLEX = ' style="display:flex;gap:12px"'
_VERBS = ("Edit", "Delete", "Archive")


class Records(Scene):
    def __init__(self, random):
        super().__init__(random)
        self.layout = random.choice(_LAYOUTS)
        self.task = random.choice(_ACTS + _LOOKS)
        self.control = random.choice(CONTROLS + ICONS)
        self.naming = random.choice(("person", "person", "number", "product", "email"))
        self.by_value = random.random() < 0.7
        self.on_hover = random.random() < 0.1
        self.name_is_a_link = random.random() < 0.3
        self.unused = self._names(random)
        self.columns = ["Name", *random.sample(("City", "Owner", "Seen"), 2), "Status", "Price"]
        self.verbs = random.sample(_VERBS, random.choice((1, 2, 3)))
        self.verb = random.choice(self.verbs)
        self.rows = [self._row(random) for _ in range(random.choice((1, 2, 3, 5, 8)))]
        self.wanted = random.choice(self.rows)["Name"]
        self.status = self._matches()[0]["Status"]
        if self.task == "check absent":
            self.wanted = self.unused.pop()

    def _names(self, random):
        people = random.sample(PEOPLE, len(PEOPLE))
        wares = ("mug", "lamp", "desk", "tray", "vase")
        things = [f"{sort} {ware}" for sort in ("blue", "red", "oak", "tin") for ware in wares]
        return {
            "person": people,
            "number": [str(number) for number in random.sample(range(1000, 1100), 20)],
            "product": random.sample(things, len(things)),
            "email": [f"{name.split()[0].lower()}@example.test" for name in people],
        }[self.naming]

    def _row(self, random, name=None):
        return {
            "Name": name or self.unused.pop(),
            "City": random.choice(CITIES),
            "Owner": random.choice(("Uma Vale", "Vic Moss", "Wes Tran")),
            "Seen": f"{random.randrange(2, 59)} min ago",
            "Status": random.choice(_STATUSES),
            "Price": f"${random.randrange(10, 99)}.{random.randrange(10, 99)}",
            "Region": random.choice(("North", "South")),
            "verbs": None,
        }

    def about(self):
        how = f"{self.control}, {self.scheme}, {self.shell}, {len(self.rows)} by {self.naming}"
        return f"{self.task} in {self.layout} ({how})"

    def _matches(self):
        if self.task == "judge":
            return [min(self.rows, key=lambda row: row["Price"])]
        return [row for row in self.rows if row["Name"] == self.wanted]

    def _meant(self):
        matches = self._matches()
        return matches[0] if len(matches) == 1 else None

    def lesson(self):
        name = "{name}" if self.by_value else self.wanted
        name = f"order {name}" if self.naming == "number" else name
        instruction, *moves = {
            "act": (f"{self.verb} {name}", ("click", "T")),
            "tick": (f"Select {name}", ("set_checked", "T")),
            "fill": (f"Set the quantity of {name} to 7", ("fill", "T", "7")),
            "select": (f"Give {name} high priority", ("select", "T", "High")),
            "open": (f"Open {name}", ("click", "T")),
            "judge": (f"{self.verb} the cheapest one", ("click", "T")),
            "read": (f"The price of {name}", ("read", "T")),
            "check cell": (f"The status of {name} is {self.status}", ("expect", "T", self.status)),
            "check shown": (f"The list shows {name}", ("expect", "T", "{name}")),
            "check absent": (f"{name} is not listed", ("expect", "L", "{name}", {"absent": True})),
        }[self.task]
        if "{name}" in instruction:
            return Lesson(instruction, tuple(moves), {"name": self.wanted})
        return Lesson(instruction, Lesson("", tuple(moves)).filled({"name": self.wanted}))

    def right(self):
        row = self._meant()
        if self.task in ("check shown", "check absent"):
            return PASSED if bool(self._matches()) == (self.task == "check shown") else FAILED
        if self.task == "check cell":
            return PASSED if row and row["Status"] == self.status else FAILED
        if row is None or (self.task == "act" and self.verb not in self._verbs(row)):
            return None
        return row["Price"] if self.task == "read" else self.lesson().inputs(self.values())

    # Drawing.

    def _verbs(self, row):
        return self.verbs if row["verbs"] is None else row["verbs"]

    def _cells(self, row):
        """Each cell of a row as (header, class and mark, content)."""
        meant = row is self._meant()
        read = {"read": "Price", "check cell": "Status", "check shown": "Name"}.get(self.task)
        cells = []
        for column in self.columns:
            text = escape(row[column])
            text = f"#{text}" if column == "Name" and self.naming == "number" else text
            if column == "Name" and (self.name_is_a_link or self.task == "open"):
                text = f'<a href="#"{mark(meant and self.task == "open")}>{text}</a>'
            own = self.cls("name" if column == "Name" else "cell") + mark(meant and column == read)
            cells.append((column, own, self.wrap(text, "span")))
        inputs = {
            "tick": (0, "", f"<input type=checkbox{mark(meant)}>"),
            "fill": (len(cells), "Quantity", f"<input size=3 value=1{mark(meant)}>"),
            "select": (1, "Priority", f"<select{mark(meant)}><option>Low<option>High</select>"),
        }
        if self.task in inputs:
            place, header, html = inputs[self.task]
            cells.insert(place, (header, self.cls("cell"), html))
        right = self.verb if meant and self.task in ("act", "judge") else None
        buttons = self.wrap(self.buttons(self._verbs(row), right), "span")
        hides = self.on_hover and self.layout not in ("flat grid", "lines")
        return [*cells, ("", ' class="on-hover"' if hides else self.cls("cell"), buttons)]

    def _line(self, row, tag, more=""):
        return " ".join(f"<{tag}{own}{more}>{html}</{tag}>" for _, own, html in self._cells(row))

    def _card(self, row):
        parts = [
            f"<h3{own}>{html}</h3>" if header == "Name" else f"<div{own}>{html}</div>"
            for header, own, html in self._cells(row)
        ]
        inside = self.wrap("".join(parts[:-1])) + parts[-1]
        return f'<div{self.cls("card")} style="border:1px solid;padding:4px">{inside}</div>'

    def _groups(self):
        groups = {"North": "", "South": ""}
        for row in self.rows:
            groups[row["Region"]] += f"<li>{self._line(row, 'span')}</li>"
        return "".join(f"<li>{name}<ul>{rows}</ul></li>" for name, rows in groups.items() if rows)

    def body(self):
        blank = dict.fromkeys((*self.columns, "verbs"), "")
        headers = [header for header, _, _ in self._cells(blank)]
        own, row_class = self.cls("list") + mark(True, "L"), self.cls("row")

        def head(before, after=""):
            return "".join(f"{before}{header}{after}" for header in headers)

        def rows(before, tag, after="", more=""):
            return "".join(f"{before}{self._line(row, tag, more)}{after}" for row in self.rows)

        def flex(more=""):
            return rows(f"<div{row_class}{_FLEX}>", "div", "</div>", more)

        grid = f"display:grid;grid-template-columns:repeat({len(headers)},auto)"
        wide = ' style="width:100px"'
        icons = "<style>.fa::before{content:'■'}</style>"
        shadow = f"<x-row style='display:block'><template shadowrootmode=open>{icons}<div{_FLEX}>"
        layouts = {
            "table": f"<table{own}><thead><tr>{head('<th>')}<tbody>{rows('<tr>', 'td')}</table>",
            "old table": f"<table{own}><tr>{head('<td><b>', '</b>')}{rows('<tr>', 'td')}</table>",
            "bare table": f"<table{own}>{rows('<tr>', 'td')}</table>",
            "aria grid": f"<div role=grid{own}><div role=row{_FLEX}>"
            f"{head('<div role=columnheader>', '</div>')}</div>"
            f"{rows(f'<div role=row{_FLEX}>', 'div', '</div>', ' role=gridcell')}</div>",
            "div table": f"<div{own}><div{_FLEX}>{head(f'<div{wide}><b>', '</b></div>')}</div>"
            f"{flex(wide)}</div>",
            "div rows": f"<div{own}>{flex()}</div>",
            "cards": f"<div{own}{_FLEX}>{''.join(map(self._card, self.rows))}</div>",
            "list": f"<ul{own}>{rows(f'<li{row_class}>', 'span', '</li>')}</ul>",
            "groups": f"<ul{own}>{self._groups()}</ul>",
            "flat grid": f'<div{own} style="{grid}">{rows("", "div")}</div>',
            "lines": f"<div{own}>{rows('', 'span', '<br>')}</div>",
            "shadow rows": f"<div{own}>{rows(shadow, 'div', '</div></template></x-row>')}</div>",
        }
        return f"<h1>Records</h1>{layouts[self.layout]}"

    # Changes.

    def harmless_changes(self):
        changes = [*super().harmless_changes(), self.add_a_hidden_copy]
        if self.task == "judge":
            return changes
        changes += [self.reorder_rows, self.add_rows, self.change_other_data, self.add_a_column]
        changes += [self.mention_it_in_a_help_text, self.add_a_verb]
        if self.task != "check absent":
            # The text "Ann Lee" is not absent from a list that has "Mary Ann Lee".
            changes += [self.add_a_longer_namesake, self.remove_the_other_rows]
            changes += [self.ask_for_another] * 3 * self.by_value
        if self.layout in _HEADED:
            changes += [self.reorder_columns]
        if self.layout in _HEADED and self._may_be_an_owner():
            changes += [self.show_it_in_another_column]
        return changes

    def harmful_changes(self):
        if self.task == "judge":
            return [self.make_another_the_cheapest]
        if self.task == "check absent":
            return [self.add_the_row]
        changes = [self.remove_the_row, self.leave_a_longer_namesake, self.leave_only_another_row]
        changes += [self.leave_only_a_help_text]
        changes += [self.leave_it_in_another_column] * self._may_be_an_owner()
        changes += [self.add_the_row] * (self.task not in _LOOKS or self.task == "read")
        changes += [self.remove_its_verb, self.rename_the_verb] * (self.task == "act")
        return changes + [self.change_its_status] * 3 * (self.task == "check cell")

    def _may_be_an_owner(self):
        return "Owner" in self.columns and self.task not in ("check shown", "check absent")

    def _insert(self, random, row):
        self.rows.insert(random.randint(0, len(self.rows)), row)
        return row

    def add_a_hidden_copy(self, random):
        self.above += f"<div hidden><div>{escape(self.wanted)} {self.button(self.verb)}</div></div>"

    def reorder_rows(self, random):
        random.shuffle(self.rows)

    def add_rows(self, random):
        for _ in range(random.randint(1, 3)):
            self._insert(random, self._row(random))

    def remove_the_other_rows(self, random):
        self.rows = self._matches()

    def change_other_data(self, random):
        for row in self.rows:
            fresh = self._row(random, row["Name"])
            row.update({key: fresh[key] for key in ("City", "Seen", "Price")})

    def add_a_column(self, random):
        self.columns.insert(random.randint(1, len(self.columns)), "Region")

    def reorder_columns(self, random):
        random.shuffle(self.columns)

    def add_a_verb(self, random):
        self.verbs.insert(random.randint(0, len(self.verbs)), f"{self.verb} all")

    def ask_for_another(self, random):
        row = self._insert(random, self._row(random))
        self.wanted, row["Status"] = row["Name"], self.status

    def add_a_longer_namesake(self, random):
        longer = {
            "person": ("Mary {}", "{} Jr", "{}s"),
            "number": ("1{}", "{}0", "{}-B"),
            "product": ("large {}", "{} set", "{}s"),
            "email": ("jo{}", "jo.{}", "{}.uk"),
        }[self.naming]
        row = self._insert(random, self._row(random, random.choice(longer).format(self.wanted)))
        row["Status"] = self.status

    def mention_it_in_a_help_text(self, random):
        self.above += f"<p>Search by name, such as <b>{escape(self.wanted)}</b></p>"

    def show_it_in_another_column(self, random):
        row = self._insert(random, self._row(random))
        row.update(Owner=self.wanted, Status=self.status)

    def remove_the_row(self, random):
        others = [row for row in self.rows if row["Name"] != self.wanted]
        self.rows = others or [self._row(random)]

    def leave_a_longer_namesake(self, random):
        self.add_a_longer_namesake(random)
        self.remove_the_row(random)

    def leave_only_another_row(self, random):
        self.rows = [self._row(random) | {"Status": self.status}]

    def leave_only_a_help_text(self, random):
        self.leave_only_another_row(random)
        self.mention_it_in_a_help_text(random)

    def leave_it_in_another_column(self, random):
        self.show_it_in_another_column(random)
        self.remove_the_row(random)

    def add_the_row(self, random):
        self._insert(random, self._row(random, self.wanted))

    def remove_its_verb(self, random):
        self._meant()["verbs"] = [verb for verb in self.verbs if verb != self.verb]
        self.rows = [self._meant(), self._row(random)][:: random.choice((1, -1))]

    def rename_the_verb(self, random):
        self.verbs = [f"{verb} forever" if verb == self.verb else verb for verb in self.verbs]

    def change_its_status(self, random):
        self._meant()["Status"] = random.choice([s for s in _STATUSES if s != self.status])
        self._insert(random, self._row(random) | {"Status": self.status})

    def make_another_the_cheapest(self, random):
        others = [row for row in self.rows if row is not self._meant()]
        (random.choice(others) if others else self._insert(random, self._row(random)))["Price"] = (
            "$1.00"
        )
