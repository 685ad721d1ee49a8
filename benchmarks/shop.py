"""The app and the flow that the replay benchmarks time: 20 actions on a list of any length.

The flow has five navigations, two fetches and a dialog. The app runs in a process of its own, and
says what it received, so that every timed run is also checked.
"""

import json
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

HEAD = """<!doctype html><meta charset=utf-8><title>Shop</title>
<style>body{font:15px sans-serif;margin:24px}td{padding:2px 12px}label{display:block;margin:6px}</style>
<nav><a href=/home>Home</a> <a href=/customers>Customers</a> <a href=/settings>Settings</a></nav><main>"""
PAGES = {
    "/": """<h1>Sign in</h1><form method=post action=/sign-in>
        <label>User <input name=user></label><label>Team <input name=team></label>
        <label><input type=checkbox name=stay> Stay signed in</label><button>Sign in</button></form>""",
    "/home": "<h1>Welcome</h1><p>Nothing needs your attention.</p>",
    "/new": """<h1>New customer</h1><form method=post action=/create>
        <label>Name <input name=name></label><label>Email <input name=email></label>
        <label>City <input name=city></label><label>Street <input name=street></label>
        <label>Plan <select name=plan><option>Free<option>Team<option>Scale</select></label>
        <label><input type=checkbox name=news> Newsletter</label><button>Create</button></form>""",
}
LIST = """<h1>Customers</h1><a href=/new>Add customer</a><p role=status id=said></p>
<table><thead><tr><th>Name<th>City<th>Status<th></thead><tbody>{rows}</table>
<dialog id=box><h2>Edit customer</h2><label>Note <input id=note></label>
<label>Phone <input id=phone></label><label><input type=checkbox id=vip> Important</label>
<button id=save>Save</button> <button onclick=box.close()>Cancel</button></dialog>
<script>
let row;
const post = (path, data) => fetch(path, {{method: 'POST', body: new URLSearchParams(data)}});
document.querySelector('tbody').onclick = async ({{target}}) => {{
  row = target.closest('tr');
  if (target.textContent == 'Edit') box.showModal();
  if (target.textContent != 'Archive') return;
  await post('/archive', {{name: row.cells[0].textContent}});
  row.cells[2].textContent = 'Archived';
}};
save.onclick = async () => {{
  await post('/edit', {{name: row.cells[0].textContent, note: note.value, phone: phone.value, vip: vip.checked}});
  box.close(); said.textContent = 'Saved';
}};
</script>"""


@cache
def customers(rows):
    cells = "<tr><td>Customer {0}<td>City {1}<td>Active<td><button>Edit</button> <button>Archive</button>"
    return LIST.format(rows="".join(cells.format(n, n % 9) for n in range(rows)))


def main(rows):
    received = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self, body="", status=200, **headers):
            data = body.encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": "text/html",
                "Content-Length": len(data),
                **headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def do_GET(self):
            path = urlsplit(self.path).path
            if path == "/received":
                self.answer(json.dumps(received))
                received.clear()
            else:
                self.answer(
                    HEAD + (customers(rows) if path == "/customers" else PAGES.get(path, ""))
                )

        def do_POST(self):
            received.append(
                dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            )
            after = {"/sign-in": "/home", "/create": "/customers"}.get(self.path)
            self.answer(status=303, Location=after) if after else self.answer("ok")

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()


@contextmanager
def shop(rows):
    """The URL of a shop with that many customers."""
    with subprocess.Popen(
        [sys.executable, "-P", __file__, str(rows)], stdout=subprocess.PIPE
    ) as app:
        try:
            yield f"http://127.0.0.1:{int(app.stdout.readline())}"
        finally:
            app.terminate()


def values(number, rows):
    """Other data for each run."""
    return {
        "user": f"clerk{number}",
        "team": f"north{number}",
        "name": f"Acme {number} Ltd",
        "email": f"office{number}@example.test",
        "city": f"Oslo {number} East",
        "street": f"{number} Harbour Road",
        "plan": ("Team", "Scale")[number % 2],
        "who": f"Customer {(number * 7 + rows // 2) % rows}",
        "note": f"Called on day {number}",
        "phone": f"ext-{5550 + number}",
    }


def confirm(url, v):
    """Fail unless the app received exactly what the flow with these values should send."""
    with urlopen(f"{url}/received") as reply:
        received = json.load(reply)
    assert received == [
        {"user": v["user"], "team": v["team"], "stay": "on"},
        {key: v[key] for key in ("name", "email", "city", "street", "plan")} | {"news": "on"},
        {"name": v["who"], "note": v["note"], "phone": v["phone"], "vip": "true"},
        {"name": v["who"]},
    ], received


# Each move is (verb, role, name, the value typed or the row's).
STEPS = {
    "Sign in as {user} of {team}": [
        ("fill", "textbox", "User", "user"),
        ("fill", "textbox", "Team", "team"),
        ("check", "checkbox", "Stay signed in", None),
        ("click", "button", "Sign in", None),
    ],
    "Add a customer called {name}, {email}, at {street} in {city}, on the plan {plan}": [
        ("click", "link", "Customers", None),
        ("click", "link", "Add customer", None),
        ("fill", "textbox", "Name", "name"),
        ("fill", "textbox", "Email", "email"),
        ("fill", "textbox", "City", "city"),
        ("fill", "textbox", "Street", "street"),
        ("select", "combobox", "Plan", "plan"),
        ("check", "checkbox", "Newsletter", None),
        ("click", "button", "Create", None),
    ],
    "Give {who} the note {note} and the phone {phone}": [
        ("click", "button", "Edit", "who"),
        ("fill", "textbox", "Note", "note"),
        ("fill", "textbox", "Phone", "phone"),
        ("check", "checkbox", "Important", None),
        ("click", "button", "Save", None),
    ],
    "Archive {who}": [("click", "button", "Archive", "who")],
    "Go to the start page": [("click", "link", "Home", None)],
}
ACTIONS = sum(map(len, STEPS.values()))


def locator(page, move, v):
    """The role locator that a person would write."""
    verb, role, name, key = move
    in_a_row = verb == "click" and key
    scope = (
        page.get_by_role("row").filter(has=page.get_by_role("cell", name=v[key], exact=True))
        if in_a_row
        else page
    )
    return scope.get_by_role(role, name=name, exact=True)


def by_hand(page, v):
    """The flow in plain Playwright. It checks nothing, and waits only as locators do."""
    for move in (move for moves in STEPS.values() for move in moves):
        verb, _, name, key = move
        target = locator(page, move, v)
        if name == "Edit":
            # The list's buttons do nothing until the script at its end has run.
            page.wait_for_load_state()
        if verb == "fill":
            target.fill(v[key])
        elif verb == "select":
            target.select_option(label=v[key])
        else:
            getattr(target, verb)()
        if name == "Archive":
            # Leaving at once could abort the request.
            page.get_by_text("Archived", exact=True).wait_for()


def teach(task):
    """A scripted agent that does each step with the same locators."""
    step = next(step for step in STEPS if step.format_map(_Open(task.values)) == task.instruction)
    for move in STEPS[step]:
        verb, _, _, key = move
        target = locator(task.page, move, task.values)
        if verb in ("fill", "select"):
            getattr(task, verb)(target, task.values[key])
        else:
            task.click(target) if verb == "click" else task.set_checked(target, True)


class _Open(dict):
    def __missing__(self, key):
        return ""


def steps(v):
    """Each step with the values that it names."""
    return [
        (step, {key: text for key, text in v.items() if f"{{{key}}}" in step}) for step in STEPS
    ]


def by_agent(agent, v):
    for step, given in steps(v):
        agent.do(step, **given)


if __name__ == "__main__":
    main(int(sys.argv[1]))
