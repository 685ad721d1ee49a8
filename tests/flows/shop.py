"""A small app with a sign-in and a list of items, and a host's agent that can work it."""

import os
import signal
from html import escape
from pathlib import Path

PASSWORD = "pl4in&secret"


def install(site):
    """``site.items`` is the list, and ``site.log`` each change as "who verb what"."""
    site.items, site.log = [], []

    def form(action, label, button, kind="text"):
        field = f'<label>{label} <input name="value" type="{kind}"></label>'
        return f'<form method="post" action="/{action}">{field}<button>{button}</button></form>'

    def home(_):
        items = "".join(f"<li>{escape(item)}</li>" for item in ["Pens", *site.items])
        return (
            f'<h1>Shop</h1><ul aria-label="Items">{items}</ul>'
            f"<dl><dt>Stock</dt><dd>{len(site.items) + 100}</dd></dl>"
            + form("add", "New item", "Add")
            + form("remove", "Old item", "Remove")
            + form("sign-in", "Password", "Sign in", "password")
        )

    def change(request):
        verb, item = request.path[1:], request.form["value"]
        who = "ada" if "user=ada" in request.headers.get("Cookie", "") else "guest"
        site.log.append(f"{who} {verb} {item}")
        if verb == "add":
            site.items.append(item)
        elif item in site.items:
            site.items.remove(item)
        return 303, {"Location": "/"}, ""

    def sign_in(request):
        user = "ada" if request.form["value"] == PASSWORD else "nobody"
        return 303, {"Location": "/", "Set-Cookie": f"user={user}"}, ""

    site.pages |= {"/": home, "/add": change, "/remove": change, "/sign-in": sign_in}


def clerk(task):
    page, (verb, *_, last) = task.page, task.instruction.split()
    text = next(iter(task.values.values()), last)
    forms = {
        "Add": ("New item", "Add"),
        "Remove": ("Old item", "Remove"),
        "Sign": ("Password", "Sign in"),
    }
    if task.kind == "check":
        task.expect(page.get_by_role("list"), text=text)
    elif task.kind == "capture":
        task.read(page.locator("dd"))
    elif verb in forms:
        task.fill(page.get_by_label(forms[verb][0]), text)
        task.click(page.get_by_role("button", name=forms[verb][1]))
    elif task.instruction == "Kill the worker":
        os.kill(os.getpid(), signal.SIGKILL)
    elif task.instruction == "Kill the browser":
        session = page.context.browser.new_browser_cdp_session()
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        os.kill(next(p["id"] for p in processes if p["type"] == "browser"), signal.SIGKILL)
        clerk_clicks(task)
    elif task.instruction == "Keep busy":
        while True:
            clerk_clicks(task)
    else:
        task.fail(f"I cannot {task.instruction}")


def clerk_clicks(task):
    task.click(task.page.get_by_label("New item"))


def write(**files):
    """Flow files under ``flows/``. In a name ``__`` is a slash, and "; " parts the lines."""
    for name, steps in files.items():
        path = Path("flows", *f"{name}.md".split("__"))
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (s if s.startswith(("#", "Let")) else f"- {s}" for s in steps.split("; "))
        path.write_text("\n".join(lines))


def statuses(run):
    return {result.name: result.status for result in run.results}
