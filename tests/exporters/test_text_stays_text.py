import json
import unicodedata
import zipfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import etree, html

from tests.exporters.reading import pdf_text, rendered
from tests.support.sample_runs import HOSTILE, Steps, sample_run, saying
from trajcache.core.secrets import Redactor, Secret
from trajcache.exporters import (
    History,
    ManagementReport,
    formats,
    one_line,
    write_missing_reports,
    write_run_reports,
)
from trajcache.exporters.text import as_markdown
from trajcache.runs import Entry, RunStore
from trajcache.testing import ScriptedModel

SHOWN = one_line(HOSTILE)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Every document of a run that has hostile text wherever text can be, by file name."""
    folder = tmp_path_factory.mktemp("hostile")
    details = dict.fromkeys(("plan", "device", "trigger", "base_url"), HOSTILE)
    scripts = {Entry(HOSTILE, file=HOSTILE, device=HOSTILE): saying(HOSTILE), "other": None}
    run = sample_run(RunStore(folder / "runs"), scripts, metadata={HOSTILE: HOSTILE}, **details)
    write_missing_reports(run, ScriptedModel(replies={"report": f"{HOSTILE}\nStep 1: {HOSTILE}"}))
    write_run_reports(run)
    return {
        **{name: each.export(run, folder / f"x{each.suffix}") for name, each in formats().items()},
        "summary": run.folder / "summary_report.md",
        "developer": run.folder / "report.html",
        "execution": run.report_file(run.results[0]),
        "management": ManagementReport(HOSTILE).export(History.of([run]), folder / "m.pdf"),
    }


def assert_only_text(page):
    assert SHOWN in page.text_content()
    assert not page.xpath(".//script | .//@onerror | .//img[@src='x']")
    assert not [url for url in page.xpath(".//@href | .//@src") if url.startswith("http")]
    assert "bold" not in page.xpath(".//strong/text()")


@pytest.mark.parametrize("name", ["summary", "execution", "markdown"])
def test_text_stays_text_in_markdown(files, name):
    page = rendered(files[name].read_text(encoding="utf-8"))

    assert_only_text(page)
    assert not page.xpath(".//code")


@pytest.mark.parametrize("name", ["developer", "html"])
def test_text_stays_text_in_html(files, name):
    assert_only_text(html.fromstring(files[name].read_bytes()))


@pytest.mark.parametrize("name", ["pdf", "management"])
def test_text_stays_text_in_pdf(files, name):
    assert "<img src=x onerror=alert(1)><script>alert(2)</script> **bold**" in pdf_text(files[name])


@pytest.mark.parametrize("name", ["summary", "execution", "markdown", "developer", "html", "junit"])
def test_no_control_character_reaches_a_reader(files, name):
    found = {
        c for c in files[name].read_text(encoding="utf-8") if unicodedata.category(c)[0] == "C"
    }

    assert found == {"\n"}


def test_junit_replaces_what_xml_cannot_hold_and_json_keeps_it(files):
    case = etree.parse(files["junit"]).find(".//testcase")

    assert case.get("name") == case.find("failure").get("message") == SHOWN
    assert "␛[31m␀" in SHOWN
    assert json.loads(files["json"].read_bytes())["results"][0]["name"] == HOSTILE


def test_names_in_a_zip_stay_inside_its_folder(files):
    with zipfile.ZipFile(files["zip"]) as archive:
        names = archive.namelist()

    assert len({name.split("/")[0] for name in names}) == 1
    assert not any(sign in name for name in names for sign in ("..", "\\", "<", ":", "\x1b"))


MARKUP = st.text(st.sampled_from([*"\\`*_[]()<>|~#-+=:!$&;.1 \n\taé中"]) | st.characters())


@given(MARKUP.filter(one_line))
@example("1. one")
@example("a_b_ _c")
@example("C# #")
@example("&#35; &copy;")
@example("\\|")
def test_any_text_reads_the_same_in_a_heading_a_cell_a_link_and_a_paragraph(text):
    escaped = as_markdown(text)

    page = rendered(
        f"# {escaped}\n\n{escaped}\n\n- {escaped}\n\n"
        f"| a |\n|---|\n| {escaped} |\n| [{escaped}](x) |"
    )

    tags = " ".join(element.tag for element in page.iterdescendants())
    assert tags == "h1 p ul li table thead tr th tbody tr td tr td a"
    assert [e.text_content() for e in page.xpath(".//h1|.//p|.//li|.//td")] == [one_line(text)] * 5


def test_a_secret_is_in_no_report_export_or_prompt_even_if_it_was_learnt_late(store, tmp_path):
    secret, redactor = "hunter2-Swordfish", Redactor()
    redactor.add(secret)
    with store.start(tests=["sign in"], metadata={"key": Secret(secret)}) as writer:
        phase = writer.test("sign in")
        saying(f"The page says {secret}")(Steps(phase))
        phase.scrub(redactor)
        phase.finish("FAILED", f"Refused {secret}")
    run, model = writer.read(), ScriptedModel()
    write_missing_reports(run, model)
    write_run_reports(run)

    out = {name: each.export(run, tmp_path / name) for name, each in formats().items()}

    with zipfile.ZipFile(out.pop("zip")) as archive:
        texts = [archive.read(name).decode("latin-1") for name in archive.namelist()]
    texts += [pdf_text(out.pop("pdf")), repr(model.requests)]
    texts += [file.read_text(encoding="utf-8") for file in out.values()]
    assert not any(word in text for text in texts for word in ("hunter2", "Swordfish"))
    assert all("secret" in text for text in texts[-6:])
