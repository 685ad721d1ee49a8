"""A test harness with its own agent, its own browser and its own idea of a test.

    python examples/custom_harness.py

trajcache supplies the cache and the evidence. The agent here follows a few rules; yours may call a
model or another agent framework. It is called only for a step that cannot be replayed.
"""

from collections.abc import Callable

from playwright.sync_api import Browser, sync_playwright

from trajcache import CachedAgent, RunStore, Secret, Task
from trajcache.browsers.chromium import launch_options
from trajcache.exporters import JUnitExporter, say_sources, write_run_reports
from trajcache.runs import Run, status_of
from trajcache.testing import demo


def rule_agent(task: Task) -> None:
    """Acts through ``task``, so that each action is recorded. Returning means done."""
    page, values = task.page, task.values
    if task.kind == "check":
        task.expect(page.get_by_role("table"), values["name"])
    elif task.instruction.startswith("Sign in"):
        task.fill(page.get_by_label("Username"), values["user"])
        task.fill(page.get_by_label("Password"), values["password"])
        task.click(page.get_by_role("button", name="Sign in"))
    elif task.instruction.startswith("Add a customer"):
        # After a miss the agent goes on from where the replay stopped.
        if not task.replayed:
            task.click(page.get_by_role("link", name="Add customer"))
        if len(task.replayed) < 2:
            task.fill(page.get_by_label("Name"), values["name"])
        task.click(page.locator("form.card").get_by_role("button"))
    else:
        task.fail("no rule fits this step")


def add_a_customer(agent: CachedAgent) -> None:
    name = f"Acme {agent.macro('unique')}"
    agent.open("/")
    agent.do("Sign in as {user} with {password}", user="ada", password=Secret("open sesame"))
    agent.do("Add a customer called {name}", name=name)
    agent.check("The list shows {name}", name=name)


def run_suite(browser: Browser, base_url: str, *tests: Callable[[CachedAgent], None]) -> Run:
    """Run each test on a page of its own, and keep them all as one run."""
    with RunStore("runs").start(tests=[test.__name__ for test in tests]) as writer:
        for test in tests:
            journal, error = writer.test(test.__name__), None
            with browser.new_context() as context:
                page = context.new_page()
                try:
                    with CachedAgent(
                        page, agent=rule_agent, base_url=base_url, timeout=3, journal=journal
                    ) as agent:
                        test(agent)
                except Exception as raised:
                    error = raised
            journal.finish(*status_of(journal.steps, error=error))
    run = writer.read()
    write_run_reports(run)
    JUnitExporter().export(run, run.folder / "junit.xml")
    return run


def main() -> None:
    with demo.serve() as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        for title, app.release in (("First run", 1), ("Second run", 1), ("After a redesign", 2)):
            run = run_suite(browser, app.url, add_a_customer)
            print(f"{title}: {run.result_line} ({say_sources(run.totals)})")


if __name__ == "__main__":
    main()
