import re
from datetime import datetime

from axe_playwright_python.sync_playwright import Axe

from tests.support.sample_runs import mixed_run
from tests.viewer.samples import button, expect, link, sample_playbook
from trajcache.exporters import write_missing_reports

WIDE, NARROW = {"width": 1400, "height": 900}, {"width": 360, "height": 740}
BY_LOOK = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
SPILLS = "document.documentElement.scrollWidth > innerWidth"


def faults(page):
    """What axe-core calls serious or critical, in both themes, and a page that scrolls sideways."""
    found = []
    page.evaluate(Axe().axe_script)
    for scheme, size, rules in (("light", WIDE, {}), ("dark", NARROW, {"runOnly": BY_LOOK})):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        violations = page.evaluate(
            "async options => (await axe.run(options)).violations",
            {"resultTypes": ["violations"], **rules},
        )
        grave = [v for v in violations if v["impact"] in ("serious", "critical")]
        found += [(page.url, scheme, v["id"], v["nodes"][0]["html"]) for v in grave]
        found += [(page.url, size, "spills")] * page.evaluate(SPILLS)
    return found


def test_no_screen_has_a_serious_fault(page, view, client, store):
    address = view()
    found = faults(page)

    run = mixed_run(store, started=datetime.now())
    write_missing_reports(run.only("import_customers"))
    sample_playbook()
    test = f"/runs/{run.id}/tests/merge_two_customers"
    comparison = re.search(r'"(/runs/[^"]*/comparisons/[^"]*)"', client.get(test).text)[1]
    prompt, playbook = re.search(
        r'"((/playbooks/[^/"]*)/[^"]*)"', client.get(comparison).text
    ).groups()
    for path in (
        f"/?open={run.id}&kind=plan",
        f"/runs/{run.id}/conversation",
        f"/runs/{run.id}/summary",
        f"/runs/{run.id}/tests/import_customers/report",
        test,
        comparison,
        prompt,
        playbook,
        "/playbooks",
        "/dashboard",
    ):
        assert page.goto(address + path).ok
        found += faults(page)
    assert found == []


def test_the_theme_is_chosen_from_the_keyboard_and_kept(page, view):
    view()
    page.keyboard.press("Tab")
    expect(link(page, "Skip to content")).to_be_focused()
    button(page, "Switch between light and dark").press("Enter")
    link(page, "Playbooks").press("Enter")
    expect(page.locator("h1")).to_have_text("Playbooks")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
