"""What the command line and the pytest plugin add, each measured beside what it wraps.

python -m benchmarks.shells
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROUNDS = 15

SUITE = """
import json, time, pytest
from trajcache import CachedAgent
from trajcache.browsers.chromium import launch_options

FIELDS = "".join(f"<label>Field {n} <input></label><button>Keep {n}</button>" for n in range(10))
SECONDS = {"fixture": [], "kept": [], "bare": []}

def fill_in(task):
    for n in range(10):
        task.fill(task.page.get_by_label(f"Field {n}"), task.values["text"])
        task.click(task.page.get_by_role("button", name=f"Keep {n}"))

@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    yield {**browser_type_launch_args, **launch_options()}
    with open("seconds.json", "w") as file:
        json.dump(SECONDS, file)

@pytest.mark.cached_agent_args(agent=fill_in)
@pytest.mark.parametrize("way", SECONDS)
@pytest.mark.parametrize("round", range(ROUNDS + 2))
def test_replay(page, request, round, way):
    page.set_content(FIELDS)
    if way == "fixture":
        agent = request.getfixturevalue("cached_agent")
    else:
        agent = CachedAgent(page, agent=fill_in, runs="own" if way == "kept" else None)
    result = agent.do("Fill in the form with {text}", text=f"round {round}")
    if way != "fixture":
        agent.finish()
    if round > 1:
        assert result.source == "replay"
        SECONDS[way].append(result.seconds / result.actions)
"""


def seconds_of(*command):
    began = time.perf_counter()
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return time.perf_counter() - began


def start_up():
    pairs = [
        (seconds_of("-m", "trajcache", "--help"), seconds_of("-c", "import click"))
        for _ in range(ROUNDS)
    ]
    ours, clicks = (min(side) * 1000 for side in zip(*pairs, strict=True))
    print(f"trajcache --help: {ours:.0f} ms; import click: {clicks:.0f} ms ({ours / clicks:.2f}x)")


def fixture():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_ways.py").write_text(f"ROUNDS = {ROUNDS}\n{SUITE}")
        subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, check=True)
        seconds = json.loads(Path(folder, "seconds.json").read_text())
    print(f"cached_agent fixture: {median(seconds['fixture']) * 1000:.1f} ms per action")
    for way, words in (("kept", "that keeps a run"), ("bare", "that keeps none")):
        ratio = median(a / b for a, b in zip(seconds["fixture"], seconds[way], strict=True))
        print(f"  {ratio:.2f}x a CachedAgent {words} ({median(seconds[way]) * 1000:.1f} ms)")


if __name__ == "__main__":
    start_up()
    fixture()
