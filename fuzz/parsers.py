"""Fuzz one of our own parsers with atheris: ``python -m fuzz.parsers PARSER [--seconds N]``.

A parser may accept its input or raise a ``TrajcacheError``. Any other exception is a finding, and
so is an input that takes over 5 seconds or 1 GB. It is saved under ``build/fuzz``, where the corpus
grows from run to run. Give a saved input's path after the parser's name to run it alone.
"""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

import atheris

from fuzz.mutation import mutator

with atheris.instrument_imports(include=["trajcache"]):
    from trajcache import Flow, Secret, TrajcacheError, authoring, playbooks
    from trajcache.core import templates
    from trajcache.playbooks import schema  # noqa: F401 (else it is imported later, unobserved)

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "build" / "fuzz"
VALUES = {"name": "Acme Ltd", "day": "2027-01-02", "sum": "1,234.5", "password": Secret("hopper")}

TEMPLATE = "{name|slug} {{{day|date:%-d %B}}} {sum|number:1.234,00} {*} {#}"
MARKDOWN = """# Add a customer\n\nLet name = Acme {@unique}\n\n1. Open /customers
2. Add {name}:\n   - with {$TOKEN}\n   Expect: the list shows {name}\n- [ ] Optional: close it
* Capture number: its number\n\n> A quote <!-- note -->\n\n| Action | Expected |\n|---|---|
| Agent: look | Verify that it is there |\n\n## Teardown\n\n1. Do: delete {name}\n## Notes\n"""
CSV = """Title\nNo,Action,Expected,Notes\n1,Let name = Acme,,\n2,"Add ""{name}""\nnow",It shows,x
,Teardown,,\n3,Capture id: its id,,\n"""
SNIPPET = r"""# do: Add {name} on {day} with {password}
page.goto("https://shop.test/new")
page.get_by_label("Password", exact=True).fill(password)
row = page.get_by_role("row").filter(has=page.get_by_text(name, exact=True))
page.once("dialog", lambda dialog: dialog.accept())
with page.expect_response(response_to("POST", "/orders/*", "2xx")):
    row.get_by_role("button", name=re.compile(rf"^Order \d+ of {re.escape(name)}.*$")).click()
inside(page.locator("#day").first, section="Billing").fill(as_date(day, "%d/%m/%Y"))
total = cell(row, "Total").inner_text()
page.frame_locator("iframe").get_by_test_id("plan").select_option(label="Dear " + total.upper())
page.mouse.wheel(0, 600)
tools["send"](to=environ["TOKEN"])
page.wait_for_url(at("/orders/*"))
# check: {name} is listed
expect(page.get_by_role("table")).to_contain_text(f"{name} Ltd")
expect(page.get_by_role("table").nth(2).locator("tbody tr")).not_to_have_count(3)
"""


def template(data):
    text = data.decode(errors="replace")
    parts = templates.parse(text)
    assert templates.parse(templates.join(parts)) == parts
    assert templates.render(templates.escape(text), {}) == text
    templates.show(text, VALUES)
    templates.fits(templates.pattern(text, VALUES), text)
    templates.render(text, VALUES)


def flow_file(suffix):
    def read(data):
        path = FOLDER / f"flow{suffix}"
        path.write_bytes(data)
        Flow.read(path)

    return read


def playbook(data):
    read = playbooks.loads(data)
    assert playbooks.loads(playbooks.dumps(read)) == read
    for trajectory in read.trajectories:
        authoring.to_snippet(read.key, trajectory)


def snippet(data):
    values = {key: VALUES[key] for key in ("name", "password")}
    for draft in authoring.read_snippet(data.decode(errors="replace"), values=values).drafts:
        authoring.to_snippet(draft.key, draft.trajectory)


def playbook_seeds():
    """A stored playbook, and each action of the snippet in one of its own."""
    yield (ROOT / "tests/playbooks/format_1.json").read_bytes()
    for draft in authoring.read_snippet(SNIPPET).drafts:
        for action in draft.trajectory.actions:
            alone = playbooks.Trajectory((action,))
            yield playbooks.dumps(playbooks.Playbook(draft.key.kind, draft.key.text, (alone,)))


# Each has its seeds, and a file whose words the mutator may use.
PARSERS = {
    "template": (template, [TEMPLATE.encode()], "src/trajcache/core/formats.py"),
    "markdown": (flow_file(".md"), [MARKDOWN.encode()], "docs/flows.md"),
    "csv": (flow_file(".csv"), [CSV.encode()], "docs/flows.md"),
    "playbook": (playbook, playbook_seeds(), "src/trajcache/core/actions.py"),
    "snippet": (snippet, [SNIPPET.encode()], "docs/snippets.md"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parser", choices=PARSERS)
    parser.add_argument("saved", nargs="*")
    parser.add_argument("--seconds", type=int, default=180)
    options = parser.parse_args()
    read, seeds, vocabulary = PARSERS[options.parser]
    seeds = list(seeds)
    corpus = FOLDER / options.parser
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed_{number}").write_bytes(seed)
        read(seed)

    def attempt(data):
        with suppress(TrajcacheError):
            read(data)

    limits = [f"-max_total_time={options.seconds}", "-timeout=5", "-rss_limit_mb=1024"]
    inputs = options.saved or [str(corpus)]
    arguments = [sys.argv[0], *limits, f"-artifact_prefix={corpus}-", *inputs]
    mutate = mutator(*seeds, (ROOT / vocabulary).read_bytes())
    atheris.Setup(arguments, attempt, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
