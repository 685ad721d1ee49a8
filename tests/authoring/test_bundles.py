"""A bundle goes from one project to another, and is installed only if it works there."""

import json
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.authoring.notes_app import ADD, SHOWN, Notes
from tests.support.site import serve
from trajcache import authoring
from trajcache.authoring import BundleError
from trajcache.playbooks import FolderStore, MemoryStore, dumps, file_name, find

MANIFEST = json.dumps({"format": 1, "tests": ["a.md"]})


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (flows := home / "flows").mkdir()
    (flows / "setup.md").write_text(f"Let title = Note {{@unique}}\n\n1. {ADD}\n")
    (flows / "listed.md").write_text(f"1. Expect: {SHOWN}\n")
    with serve() as site:
        app = Notes(site, home)
        with pytest.raises(BundleError, match="has not been learned"):
            authoring.export_bundle(app.playbooks, flows, home / "notes.zip")
        assert app.runner.run(flows).passed
    authoring.export_bundle(app.playbooks, flows, home / "notes.zip")
    return home / "notes.zip"


@pytest.fixture
def app(site, tmp_path):
    app = Notes(site, tmp_path)
    own = "page.get_by_label('Quick note').fill(title)"
    authoring.author(app.playbooks, own, ADD)
    return app


def zipped(path, members):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_bundle_that_replays_is_installed_beside_what_was_there(app, bundle, tmp_path):
    other = MemoryStore()
    authoring.author(other, "page.get_by_text('Erase all').click()", "Sign out")
    (unused,) = other.list()
    with ZipFile(bundle) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[f"playbooks/{file_name(unused.key)}"] = dumps(unused)

    imported = authoring.import_bundle(zipped(tmp_path / "more.zip", members), app.runner)

    assert (imported.installed, len(app.titles)) == (True, 1)
    assert {playbook.step for playbook in FolderStore(app.playbooks).list()} == {ADD, SHOWN}
    brought, own = find(app.playbooks, ADD).trajectories
    assert (brought.status, own.recording.origin) == ("proven", "hand")
    assert brought.actions[0].pre_check_snapshot.screenshot.read()


def test_a_bundle_that_misses_leaves_the_store_unchanged(app, bundle):
    before, app.save = app.files(), "Keep"

    imported = authoring.import_bundle(bundle, app.runner.replace(timeout=1.5))

    assert not imported.installed
    assert ADD in imported.reason
    assert (app.files(), app.titles) == (before, [])


@pytest.mark.parametrize(
    "name",
    [
        "../escaped.md",
        "flows/../../../escaped.md",
        "flows//escaped.md",
        "/escaped.md",
        "flows/..\\..\\escaped.md",
        "flows/C:escaped.md",
        "flows/.. /escaped.md",
        "playbooks/../../escaped.json",
        "pictures/../../escaped.png",
    ],
)
def test_a_name_that_leads_out_of_the_bundle_is_refused(app, tmp_path, name):
    members = {"bundle.json": MANIFEST, "flows/a.md": "1. Open /", name: "1. Open /"}

    with pytest.raises(BundleError, match="leads out of it"):
        authoring.import_bundle(zipped(tmp_path / "odd.zip", members), app.runner)

    assert app.visits == []


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"flows/a.md": "1. Open /"}, "no bundle.json"),
        ({"bundle.json": "[" * 100_000}, "not a bundle"),
        ({"bundle.json": '{"format": 2}'}, "newer trajcache"),
        ({"bundle.json": '{"format": 1, "tests": ["/etc/a.md"]}'}, "lacks the flow"),
        ({"bundle.json": MANIFEST, "flows/a.md": "1. Open /", "playbooks/x.json": "{"}, "damaged"),
        ({"bundle.json": MANIFEST, "flows/a.md": "1. Open /?q={$PATH}"}, "--allow PATH"),
        ({"bundle.json": MANIFEST, "flows/a.md": "1. Agent: look around"}, "--allow agent"),
    ],
)
def test_a_damaged_or_greedy_bundle_is_refused_before_it_runs(app, tmp_path, members, cause):
    with pytest.raises(BundleError, match=cause):
        authoring.import_bundle(zipped(tmp_path / "odd.zip", members), app.runner)

    assert app.visits == []


def test_a_bundle_may_not_upload_files_unless_it_is_allowed(app, tmp_path):
    store, flow = MemoryStore(), tmp_path / "attach.md"
    authoring.author(store, "page.get_by_label('File').set_input_files('notes.txt')", "Attach it")
    flow.write_text("1. Attach it")
    authoring.export_bundle(store, flow, tmp_path / "attach.zip")

    with pytest.raises(BundleError, match="--allow uploads"):
        authoring.import_bundle(tmp_path / "attach.zip", app.runner)
