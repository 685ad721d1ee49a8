"""What every scene shares: styles of markup, and the changes that any page can undergo."""

from html import escape
from zlib import crc32

PEOPLE = (
    "Ann Lee", "Bob Stone", "Cy Young", "Dee Marsh", "Eli O'Neil", "Fay Müller", "Gus Park",
    "Hana Sato", "Ivo Novak", "Jo Reyes", "Kai Berg", "Lou Chen", "Mia Rossi", "Ned Flint",
    "Ola Nowak", "Pia Kahn", "Quin Adams", "Ray Dunn", "Sue Wong", "Tom Okafor",
)  # fmt: skip
CITIES = ("Oslo", "Lima", "Pune", "Cork", "Graz", "Kobe", "Reno", "Bern")

_CLASSES = {
    "semantic": {
        "list": "records", "row": "record", "name": "name", "action": "action", "card": "card",
        "field": "field", "label": "label", "title": "title", "value": "value",
    },
    "bootstrap": {
        "list": "container", "row": "row mb-2", "cell": "col", "name": "col fw-bold",
        "action": "btn btn-sm", "card": "card", "field": "mb-3", "label": "form-label",
        "title": "card-title", "value": "text-muted", "wrap": "d-flex",
    },
    "tailwind": {
        "list": "divide-y", "row": "flex items-center py-2", "cell": "text-sm text-gray-500",
        "name": "text-sm font-medium", "action": "px-2 rounded", "card": "rounded-lg shadow p-4",
        "field": "flex flex-col", "label": "text-sm font-medium", "title": "text-lg font-bold",
        "value": "text-sm text-gray-900", "wrap": "flex items-center",
    },
}  # fmt: skip
_SCHEMES = (*_CLASSES, "hashed", "none")
CONTROLS = ("button", "link", "input", "span", "onclick", "bare span", "icon and text")
_LABELLED_ICONS = ("titled icon", "aria icon")
ICONS = ("svg", "font icon", "svg button", "image", *_LABELLED_ICONS)
_PAGE = """<style>body{font:14px sans-serif}.fa::before{content:'■'}td,th{padding:0 6px}
.on-hover{visibility:hidden}:hover>.on-hover,:hover>*>.on-hover{visibility:visible}</style>"""


def mark(on, name="T"):
    return f' data-o="{name}"' if on else ""


def _drawing(word):
    number = crc32(word.encode())
    return f"M0 0h16v16H{number % 8}V{number // 8 % 8 + 8}L{number // 64 % 97 / 50} 8z"


class Scene:
    """A subclass gives ``body``, ``lesson``, ``right``, ``about`` and its own changes."""

    def __init__(self, random):
        self.scheme = random.choice(_SCHEMES)
        self.salt = random.random()
        self.shell = random.choice(("bare", "main", "divs", "table"))
        self.control = random.choice(CONTROLS)
        self.wrapped = self.shouting = False
        self.above = self.below = ""

    def values(self):
        return self.lesson().values

    def cls(self, role):
        if self.scheme == "hashed":
            return f' class="css-{crc32(f"{self.salt}{role}".encode()):x}"'
        name = _CLASSES.get(self.scheme, {}).get(role)
        return f' class="{name}"' if name else ""

    def wrap(self, html, tag="div"):
        return f"<{tag}{self.cls('wrap')}>{html}</{tag}>" if self.wrapped else html

    def button(self, word, on=False):
        text = escape(word.upper() if self.shouting else word)
        own = self.cls("action") + mark(on)
        svg = f'<svg width=16 height=16><path d="{_drawing(word)}"/></svg>'
        slug = word.lower().replace(" ", "-")
        image = f"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' id='{slug}'/>"
        return {
            "button": f"<button{own}>{self.wrap(text, 'span')}</button>",
            "link": f'<a href="#"{own}>{text}</a>',
            "input": f'<input type=button value="{text}"{own}>',
            "span": f'<span style="cursor:pointer"{own}>{text}</span>',
            "onclick": f'<div style="display:inline-block" onclick="void 0"{own}>{text}</div>',
            "bare span": f"<span{own}>{text}</span>",
            "icon and text": f"<button{own}>{svg}<span>{text}</span></button>",
            "svg": svg.replace("<svg", f'<svg style="cursor:pointer"{own}'),
            "font icon": f'<i class="fa fa-{slug}"{mark(on)}></i>',
            "svg button": f"<button{own}>{svg}</button>",
            "image": f'<img width=16 height=16 src="{image}"{own}>',
            "titled icon": f'<a href="#" title="{text}"{own}>{svg}</a>',
            "aria icon": f'<button aria-label="{text}"{own}>{svg}</button>',
        }[self.control]

    def buttons(self, words, right):
        return " ".join(self.button(word, word == right) for word in words)

    def html(self):
        body = f"{self.above}{self.wrap(self.body())}{self.below}"
        menu = "<a href='#home'>Home</a> <a href='#reports'>Reports</a> <a href='#help'>Help</a>"
        return _PAGE + {
            "bare": body,
            "main": f"<header><nav>{menu}</nav></header><main>{body}</main><footer>©</footer>",
            "divs": f"<div><div><div>Initech</div>{menu}</div><div>{body}</div></div>",
            "table": f"<table><tr><td colspan=2>Initech<tr><td valign=top>{menu}<td>{body}</table>",
        }[self.shell]  # fmt: skip

    def harmless_changes(self):
        changes = [self.unchanged, self.wrap_in_more_boxes, self.restyle, self.add_a_banner]
        changes += [self.add_a_footnote, self.capitalise]
        return changes + [self.change_the_tag] * (self.control in CONTROLS)

    def unchanged(self, random):
        pass

    def wrap_in_more_boxes(self, random):
        self.wrapped = True

    def restyle(self, random):
        self.salt = random.random()
        self.scheme = random.choice((self.scheme, "hashed", "tailwind"))

    def add_a_banner(self, random):
        self.above += "<div style='padding:20px'>Maintenance on Sunday at 02:00</div>"

    def add_a_footnote(self, random):
        self.below += "<p>Last synced 3 min ago. <a href='#more'>Learn more</a></p>"

    def capitalise(self, random):
        self.shouting = True

    def change_the_tag(self, random):
        self.control = random.choice(("button", "link", "input", "span", *_LABELLED_ICONS))
