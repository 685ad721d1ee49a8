import os
import re
import subprocess
import sys
from pathlib import Path

from trajcache import CachedAgent, RunStore, Secret, Step
from trajcache.playbooks import FolderStore, MemoryStore
from trajcache.testing import demo, serve_model

ROOT = Path(__file__).parents[2]


def python(folder, *arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_demo_learns_replays_and_repairs_with_the_model_that_it_is_given(tmp_path):
    with serve_model(demo.scripted_model()) as server:
        command = ("-m", "trajcache.testing.demo", "--model", "anthropic:scripted")
        done = python(tmp_path, *command, **server.environment)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"^   (agent|replay|repair) ", done.stdout, re.MULTILINE) == [
        *["agent"] * 4,
        *["replay"] * 5,
        "repair",
        *["replay"] * 6,
    ]
    calls = [int(count) for count in re.findall(r"total .* (\d+) model call", done.stdout)]
    assert (calls[1], calls[3], sum(calls)) == (0, 0, len(server.received))
    assert done.stdout.count("The app has saved") == 4
    assert "trajcache view --output trajcache-demo" in done.stdout
    assert [run.passed for run in RunStore(tmp_path / "trajcache-demo/runs").search()] == [True] * 4
    assert len(FolderStore(tmp_path / "trajcache-demo/playbooks").list()) == 4


def test_the_demo_refuses_an_unknown_model_in_a_line(tmp_path):
    done = python(tmp_path, ROOT / "examples/demo.py", "--model", "claude-sonnet-5-6")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Unknown model")
    assert not [*tmp_path.iterdir()]


def test_the_first_flow_of_the_docs_prints_what_they_say(tmp_path):
    docs = (ROOT / "docs/getting-started.md").read_text()
    (tmp_path / "first.py").write_text(re.search(r"```python\n(.*?)```", docs, re.DOTALL)[1])
    promised = re.findall(r"^\| \d \| `(.*?)`", docs, re.MULTILINE)
    assert [python(tmp_path, "first.py").stdout.strip() for _ in range(3)] == promised


def test_each_of_the_demo_models_scripts_does_its_step_and_replays(page):
    store, model = MemoryStore(), demo.scripted_model()
    sign_in = "Sign in as {user} with {password}"
    with demo.serve() as app:
        before = dict(app.customers)
        for name, mode in (("<b>Hooli</b>", "auto"), ("O'Neil & Co", "cache-only")):
            page.goto(app.url)
            with CachedAgent(page, model=model, playbooks=store, mode=mode) as agent:
                agent.do(sign_in, user="ada", password=Secret("open sesame"))
                agent.do("Add a customer called {name} on the {plan} plan", name=name, plan="Team")
                agent.check("The page says {text}", text="The customer was added.")
                agent.check("The list shows {name}", name=name)
                assert [c.plan for c in app.customers.values() if c.name == name] == ["Team"]
                agent.do("Open the customer {name}", name=name)
                agent.do("Go back to the list")
                agent.do("Delete the customer {name}", name=name)
                agent.check("The list does not show {name}", name=name)
                agent.do("Sign out")
                refused = Step("Sign in as {user} with {wrong}", verify_outcome=False)
                agent.do(refused, user="ada", wrong=Secret("nope!"))
                agent.check("The page says {text}", text="Wrong username or password.")
            assert app.customers == before
