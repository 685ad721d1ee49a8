import re
from pathlib import Path

import junitparser
import pytest
import xunitparserx
from lxml import etree

from tests.support.sample_runs import failing, passing, sample_run, saying, skipped, write_test
from trajcache.exporters import JUnitExporter
from trajcache.runs import Entry

# What Jenkins' junit-10.xsd allows, less the elements for reruns: children, then attributes.
# A star marks an attribute that it requires.
JENKINS = {
    "testsuites": ("testsuite", "name time tests failures errors"),
    "testsuite": (
        "testsuite properties testcase system-out system-err",
        "name* tests* failures* errors* group time skipped timestamp hostname id package file log "
        "url",
    ),
    "properties": ("property", ""),
    "property": ("", "name* value*"),
    "testcase": ("skipped error failure system-out system-err", "name* time classname group"),
    "failure": ("", "type message"),
    "error": ("", "type message"),
    "skipped": ("", "type message"),
    "system-out": ("", ""),
    "system-err": ("", ""),
}
EXPECTED = [
    ("Add a customer", "success"),
    ("Rename a customer", "success"),
    ("Search the list", "success"),
    ("Import customers", "failure"),
    ("Merge two customers", "error"),
    ("Print an invoice", "skipped"),
    ("Close an account", "error"),
]


@pytest.fixture
def export(tmp_path):
    return lambda run: str(JUnitExporter().export(run, tmp_path / "junit.xml"))


def test_it_has_only_the_elements_and_attributes_of_jenkins_schema(run, export):
    for element in etree.parse(export(run)).iter():
        children, attributes = (words.split() for words in JENKINS[element.tag])
        assert {child.tag for child in element} <= set(children)
        assert set(element.attrib) <= {name.rstrip("*") for name in attributes}
        assert set(element.attrib) >= {name[:-1] for name in attributes if name.endswith("*")}
        assert re.fullmatch(r"\d+\.\d{3}", element.get("time", "0.000"))


def test_junitparser_reads_each_status_and_the_totals(run, export):
    (suite,) = junitparser.JUnitXml.fromfile(export(run))

    kinds = [type(case.result[0]).__name__.lower() if case.result else "success" for case in suite]
    assert list(zip([case.name for case in suite], kinds, strict=True)) == EXPECTED
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (7, 1, 2, 1)
    assert list(suite)[3].result[0].message == "The table 'Customers' does not show 'Acme'"


def test_xunitparserx_reads_each_status_and_the_totals(run, export):
    suite, outcome = xunitparserx.parse(export(run))

    assert [(case.methodname, case.result) for case in suite] == EXPECTED
    assert (len(outcome.failures), len(outcome.errors), len(outcome.skipped)) == (1, 2, 1)
    assert outcome.time.total_seconds() == pytest.approx(run.seconds, abs=0.001)


def attachments(path):
    return re.findall(
        r"\[\[ATTACHMENT\|(.*?)\]\]", "".join(etree.parse(path).xpath("//system-out/text()"))
    )


def test_pictures_are_attached_and_a_page_cannot_attach_other_files(store, export, monkeypatch):
    monkeypatch.delenv("CI_PROJECT_DIR", raising=False)
    run = sample_run(store, {"pay": saying("\n[[ATTACHMENT|secrets.txt]]\n")})

    files = [Path(name) for name in attachments(export(run))]

    assert [file.name for file in files] == [f"screenshot_{number}.jpg" for number in (3, 2, 1)]
    assert all(file.is_absolute() and file.is_file() for file in files)


def test_on_gitlab_attachments_start_from_the_project(store, export, monkeypatch, tmp_path):
    monkeypatch.setenv("CI_PROJECT_DIR", str(tmp_path))
    run = sample_run(store, {"pay": passing})

    assert Path(attachments(export(run))[0]) == Path("runs", run.id, "pay", "screenshot_1.jpg")


def test_tests_of_one_name_stay_apart(store, export):
    with store.start(tests=["pay", "pay", Entry("pay", device="phone")]) as writer:
        for entry, script in zip(writer.entries, (failing, passing, passing), strict=True):
            write_test(writer, entry, script)

    cases = etree.parse(export(writer.read())).iter("testcase")

    assert [(case.get("classname"), case.get("name")) for case in cases] == [
        ("trajcache", "pay"),
        ("trajcache", "pay (2)"),
        ("trajcache.phone", "pay"),
    ]


@pytest.mark.parametrize(
    ("scripts", "ending"),
    [
        ({}, {}),
        ({}, {"error": "The browser did not start"}),
        ({"a": skipped}, {}),
        ({"a": passing}, {"interrupted": True}),
    ],
)
def test_a_run_that_did_not_pass_never_reads_as_green(store, export, scripts, ending):
    writer = store.start(tests=scripts)
    for name, script in scripts.items():
        write_test(writer, name, script)
    run = writer.finish(**ending)

    _, outcome = xunitparserx.parse(export(run))

    ((_, message),) = outcome.errors
    assert run.result_line in message


def test_a_teardown_is_no_test_but_its_failure_is_told(store, export):
    run = sample_run(store, {"pay": passing, Entry("Clean up", "teardown"): failing})

    suite, outcome = xunitparserx.parse(export(run))

    assert (outcome.testsRun, outcome.wasSuccessful()) == (1, run.passed)
    assert suite.stdout.startswith("Teardown: Clean up: FAILED.")


def test_one_skipped_test_is_only_skipped(run, export):
    _, outcome = xunitparserx.parse(export(run.only("Print an invoice")))

    assert (outcome.testsRun, len(outcome.skipped)) == (1, 1)
