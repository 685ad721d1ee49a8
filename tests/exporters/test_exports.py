import json
import os
import re
import runpy
import zipfile
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.exporters.reading import pdf_text, rendered
from tests.support.sample_runs import many_tests, passing, sample_run, unpriced
from trajcache.core.errors import UsageError
from trajcache.exporters import (
    ExportError,
    HtmlExporter,
    JsonExporter,
    JUnitExporter,
    MarkdownExporter,
    PdfExporter,
    ZipExporter,
    find_format,
    format_for,
    formats,
    markdown_to_html,
    write_missing_reports,
)
from trajcache.runs import RunStore
from trajcache.testing import ScriptedModel, check_exporter

ROOT = Path(__file__).parents[2]
QUICK = [JsonExporter, JUnitExporter, HtmlExporter, MarkdownExporter, ZipExporter]
CtrfExporter = runpy.run_path(str(ROOT / "examples" / "ctrf_exporter.py"))["CtrfExporter"]


@pytest.mark.parametrize("exporter", [*QUICK, CtrfExporter])
def test_each_exporter_conforms(exporter):
    check_exporter(exporter())


def test_json_holds_results_steps_and_costs(run, tmp_path):
    write_missing_reports(run.only("Import customers"), ScriptedModel(cost=0.03))

    data = json.loads(JsonExporter().export(run, tmp_path / "run.json").read_bytes())

    assert (data["format"], data["passed"], data["result_line"]) == (1, False, run.result_line)
    assert (data["cost"], data["cost_with_reports"]) == pytest.approx((0.76, 0.79))
    assert [(r["name"], r["status"]) for r in data["results"]] == [
        (result.name, result.status) for result in run.results
    ]
    assert [step["source"] for step in data["results"][1]["steps"]] == ["repair", "replay"]
    assert all((run.folder / name).is_file() for name in data["results"][0]["pictures"])
    assert [test["name"] for test in data["not_executed"]] == ["Close an account"]
    assert [entry["role"] for entry in data["setups_and_teardowns"]] == ["setup"]


def test_json_has_exactly_the_documented_keys(run, tmp_path):
    data = json.loads(JsonExporter().export(run, tmp_path / "run.json").read_bytes())
    result = data["results"][0]
    objects = {
        "Run": data,
        "Result": result,
        "Step": result["steps"][0],
        "Totals": data["totals"],
        "Tally": data["tally"],
        "Report": result["report"],
        "Test": data["not_executed"][0],
    }

    manual = (ROOT / "docs" / "exporters.md").read_text(encoding="utf-8")

    for name, found in objects.items():
        documented = re.findall(rf"^\| {name} \|(.*?)\|", manual, re.MULTILINE)
        assert set(re.findall(r"`(\w+)`", "".join(documented))) == set(found), name


def test_an_unknown_cost_is_null_in_json(store, tmp_path):
    file = JsonExporter().export(sample_run(store, {"a": unpriced}), tmp_path / "run.json")

    assert json.loads(file.read_bytes())["cost"] is None


def test_markdown_brings_its_pictures_and_the_models_explanation(run, tmp_path):
    write_missing_reports(run.only("Import customers"), ScriptedModel())

    file = MarkdownExporter().export(run, tmp_path / "out" / "nightly.md")
    bare = MarkdownExporter(pictures=False).export(run, tmp_path / "bare" / "nightly.md")

    page = rendered(file.read_text())
    pictures = page.xpath(".//img/@src")
    assert pictures
    assert all(name.startswith("nightly_files/") for name in pictures)
    assert all((file.parent / name).is_file() for name in pictures)
    assert "written by a scripted model" in page.text_content()
    assert list(bare.parent.iterdir()) == [bare]
    assert "![" not in bare.read_text()


def unzipped(run, folder):
    with zipfile.ZipFile(ZipExporter().export(run, folder.with_suffix(".zip"))) as archive:
        archive.extractall(folder)
    (copy,) = RunStore(folder).search()
    return copy


def test_an_unpacked_zip_is_the_same_run(run, tmp_path):
    copy = unzipped(run, tmp_path / "copy")

    assert (copy.id, copy.all_results) == (run.id, run.all_results)
    assert list(copy.events()) == list(run.events())
    assert (copy.folder / "report.html").is_file()


def test_the_zip_of_one_test_is_a_run_with_nothing_of_the_others(run, tmp_path):
    write_missing_reports(run, ScriptedModel())
    test = run.only("Merge two customers")

    copy = unzipped(test, tmp_path / "copy")

    assert (copy.result_line, copy.results[0].steps) == (test.result_line, test.results[0].steps)
    assert list(copy.events()) == list(test.events())
    assert all(event.picture.read() for event in copy.events() if hasattr(event, "picture"))
    assert copy.report(copy.results[0]).state == "written"
    content = b"".join(file.read_bytes() for file in copy.folder.rglob("*") if file.is_file())
    assert b"import_customers" not in content
    assert b"Globex" not in content


@pytest.mark.parametrize("exporter", [HtmlExporter, MarkdownExporter, ZipExporter])
def test_a_link_in_a_runs_folder_carries_no_other_file_into_an_export(store, tmp_path, exporter):
    run = sample_run(store, {"a": passing})
    for picture in (run.folder / "a").glob("*.jpg"):
        picture.symlink_to(picture.rename(tmp_path / picture.name))

    file = exporter().export(run, tmp_path / "out" / "export")

    assert not re.search(rb"\.jpg|image/jpeg", _names(file))
    assert list(file.parent.iterdir()) == [file]


def _names(file):
    if not zipfile.is_zipfile(file):
        return file.read_bytes()
    with zipfile.ZipFile(file) as archive:
        return " ".join(archive.namelist()).encode()


def test_a_pdf_is_printed_from_a_thread_that_holds_a_sync_page(run, page, tmp_path):
    file = PdfExporter().export(run, tmp_path / "run.pdf")

    text = pdf_text(file)
    assert all(entry.name in text for entry in run.entries)
    assert "Cache miss at action 2" in text
    assert sum(len(sheet.images) for sheet in PdfReader(file).pages) >= 6
    assert page.evaluate("1 + 1") == 2


def test_a_long_pdf_lists_every_test_and_details_those_that_need_a_look(store, tmp_path):
    text = pdf_text(PdfExporter().export(many_tests(store, 12), tmp_path / "run.pdf"))

    assert re.findall(r"journey (\d+)", text) == "8 1 2 3 4 5 6 7 9 10 11 12 8".split()


def test_a_failed_export_says_what_to_do_and_keeps_the_earlier_file(run, tmp_path, monkeypatch):
    monkeypatch.setenv("TRAJCACHE_CHROMIUM", str(tmp_path / "no-browser"))
    file = tmp_path / "out" / "run.pdf"
    file.parent.mkdir()
    file.write_text("earlier")

    with pytest.raises(ExportError, match="playwright install chromium"):
        PdfExporter().export(run, file)

    assert [(path, path.read_text()) for path in file.parent.iterdir()] == [(file, "earlier")]


@pytest.mark.parametrize("exporter", QUICK)
def test_a_folder_in_place_of_a_file_is_refused_by_name(run, tmp_path, exporter):
    (tmp_path / "taken").mkdir()

    with pytest.raises(ExportError, match=r"Cannot write .*taken"):
        exporter().export(run, str(tmp_path / "taken"))


def test_formats_are_found_by_name_or_by_suffix():
    assert list(formats())[:6] == ["json", "junit", "pdf", "html", "markdown", "zip"]
    assert [find_format(name).name for name in ("JUnit", "md")] == ["junit", "markdown"]
    assert format_for("out/Results.XML").name == "junit"
    with pytest.raises(UsageError, match=r'no export format "doc"\. Choose one of: json, junit'):
        find_format("doc")
    with pytest.raises(UsageError, match="does not say its format"):
        format_for("results")


def test_an_entry_point_is_a_format_and_a_broken_one_harms_no_other(run, tmp_path, monkeypatch):
    package = tmp_path / "site" / "plugin-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: plugin\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[trajcache.exporters]\nctrf = ctrf_exporter:CtrfExporter\n"
        "broken = no_such_module:Exporter\njson = os:getcwd\n"
    )
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.syspath_prepend(ROOT / "examples")
    path = tmp_path / "new" / "run.ctrf.json"

    format_for(path).export(run, os.fspath(path))

    summary = json.loads(path.read_bytes())["results"]["summary"]
    assert [summary[key] for key in ("tests", "passed", "failed", "skipped")] == [7, 3, 3, 1]
    assert format_for("run.json").label == "JSON"
    with pytest.raises(ExportError, match="cannot load no_such_module:Exporter"):
        find_format("broken").export(run, tmp_path / "x")


def test_markdown_shown_in_a_page_has_no_markup_and_no_outside_address():
    text = (
        "<script>x</script> ![a](http://evil.test/a) [b](//evil.test) [c](javascript:x) "
        "![d](a%20b.jpg) [e](http://[bad)\n\n| n |\n|--:|\n| 1 |"
    )

    page = rendered(markdown_to_html(text, lambda path: f"/files/{path}"))

    assert page.xpath(".//@src | .//@href") == ["/files/a b.jpg"]
    assert not page.xpath(".//script | .//@style")
