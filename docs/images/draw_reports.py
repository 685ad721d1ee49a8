"""Makes the pictures of reports.md and exporters.md: ``python -m docs.images.draw_reports``.

The run is a real one, on the demo app with its scripted model, after a release that renames a
button. The management report is over a year of sample runs. It needs ``pdftoppm``.
"""

import io
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.sample_runs import sample_history
from trajcache import Runner, RunStore, Secret
from trajcache.browsers.chromium import launch_options
from trajcache.exporters import History, ManagementReport, PdfExporter, markdown_to_html
from trajcache.testing import demo

HERE = Path(__file__).resolve().parent
START = "Let user = ada\nLet name = Acme\n\n1. Open /\n2. Sign in as {user} with {password}\n"
FLOWS = {
    "Add a customer": "3. Add a customer called {name}\n   Expect: The list shows {name}\n",
    "Find a customer": "   Expect: The list shows {known}\n",
    "Sign out": "3. Sign out\n",
}
SETTINGS = '[tool.trajcache]\ndevice = "small"\ndevices.small.viewport = "760x520"\n'
MARKDOWN_HEAD = """<!doctype html><meta charset="utf-8"><style>
body { margin: 24px; font: 14px/1.5 system-ui, sans-serif; color: #1c2126 }
h1 { font-size: 1.7em } h2 { font-size: 1.15em } img { max-width: 300px; border: 1px solid #ddd }
table { border-collapse: collapse } th, td { padding: 5px 12px; border: 1px solid #ddd }
</style>"""


def demo_run():
    """The third run: one test is repaired, one replays, and one fails for a lost customer."""
    Path("pyproject.toml").write_text(SETTINGS)
    Path("flows").mkdir()
    for name, steps in FLOWS.items():
        Path("flows", f"{name.lower().replace(' ', '_')}.md").write_text(
            f"# {name}\n\n{START}{steps}"
        )
    variables = {"password": Secret("correct horse"), "known": "Globex"}
    model = demo.scripted_model()
    model.cost = 0.01
    with demo.serve() as app:
        runner = Runner(model=model, base_url=app.url, variables=variables, workers=0, timeout=5)
        for _ in range(2):
            learnt = runner.run("flows")
            assert learnt.passed, [result.reason for result in learnt.results]
            app.customers = {n: c for n, c in app.customers.items() if c.name != "Acme"}
        app.release = 2
        del app.customers["C-1002"]
        return runner.run("flows", name="Customer desk")


def save(name, png):
    image = Image.open(io.BytesIO(png)).convert("RGB")
    small = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(HERE / f"{name}.png", optimize=True)


def first_page(pdf):
    return subprocess.check_output(["pdftoppm", "-png", "-r", "90", "-l", "1", pdf])


def shown(page, markdown, width):
    file = markdown.with_suffix(".html")
    text = markdown_to_html(markdown.read_text(encoding="utf-8"), lambda path: path)
    file.write_text(MARKDOWN_HEAD + text, encoding="utf-8")
    page.set_viewport_size({"width": width, "height": 100})
    page.goto(file.as_uri())
    return page.screenshot(full_page=True)


def main():
    run = demo_run()
    save("run-pdf", first_page(PdfExporter().export(run, "run.pdf")))
    history = History.of(sample_history(RunStore("history")))
    save("management-report", first_page(ManagementReport().export(history, "year.pdf")))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(**launch_options()).new_page()
        save("summary", shown(page, run.folder / "summary_report.md", 900))
        save("execution-report", shown(page, run.report_file("find_a_customer"), 760))
        page.set_viewport_size({"width": 1060, "height": 1600})
        page.goto((run.folder / "report.html").as_uri())
        for name in ("Find a customer", "Add a customer"):
            page.get_by_role("heading", name=name, exact=True).click()
        page.mouse.move(0, 0)
        page.wait_for_load_state("networkidle")
        save("developer-report", page.screenshot(full_page=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()
