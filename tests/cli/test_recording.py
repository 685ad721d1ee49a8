"""``trajcache record`` with a real mouse and real keys, on a virtual X display."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from trajcache import RunStore

# Each control is a band across the page, so the window's own bars need not be measured.
FIELD, BUTTON, LIST = "210", "410", "610"
PAGE = """<style>body {{ margin: 0 }} input, button, ul, li {{ display: block;
    box-sizing: border-box; width: 100%; height: 200px; margin: 0; padding: 0 }}</style>
<form method="post"><input name="title" aria-label="Title"><button>Add</button></form>
<ul aria-label="Notes" onclick="fetch('/seen', {{method: 'POST'}})">{items}</ul>
<p role="status" style="position: absolute; inset: 400px 0 100px 800px">Receipt {receipt}</p>"""
FLOW = """\
1. Add the note {title}
2. Expect: the list shows {title}
3. Capture receipt: the receipt
"""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def display(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with running(
        *"Xvfb -displayfd 1 -screen 0 1400x1000x24 -nolisten tcp -noreset".split()
    ) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
        yield


def xdotool(*words):
    subprocess.run(["xdotool", *words], check=True)


def click(y, x="600"):
    xdotool("mousemove", x, y, "mousemove_relative", "2", "2", "click", "1")


def test_what_a_person_does_and_points_at_replays_with_other_values(trajcache, site, display):
    def notes(request):
        items = "".join(f"<li>{body[6:]}</li>" for _, body in reversed(site.posts))
        page = PAGE.format(items=items, receipt=len(items))
        return page if request.method == "GET" else (303, {"Location": "/"}, "")

    site.pages["/"] = notes
    Path("note.md").write_text(FLOW)
    options = f"note.md --base-url {site.url} --var title="
    command = [sys.executable, "-m", "trajcache", "record", *f"{options}Milk".split()]

    with running(*command, stdin=subprocess.PIPE) as recorder:
        told = []

        def hear(words):
            while not told or words not in told[-1]:
                told.append(recorder.stdout.readline())
                assert told[-1], "".join(told)

        def press_enter():
            print(file=recorder.stdin, flush=True)

        hear("Do: Add the note Milk")
        hear("then press Enter")
        click(FIELD)
        xdotool("type", "Milk")
        click(BUTTON)
        deadline = time.monotonic() + 60
        while not site.posts and time.monotonic() < deadline:
            time.sleep(0.05)
        press_enter()
        hear("Click on what this is about")
        click(LIST)
        hear('press Enter for: "Milk"')
        press_enter()
        hear("Click on more")
        press_enter()
        hear("Click on it")
        click(LIST, x="1000")
        hear('It reads "Receipt 13"')
        hear("1 test · 1 passed")
        assert recorder.wait() == 0

    site.posts.clear()
    trajcache(f"run --cache-only --workers 0 {options}Bread")

    assert site.posts == [("/", "title=Bread")]
    assert RunStore("runs").search()[0].results[0].steps[-1].value == "Receipt 14"
