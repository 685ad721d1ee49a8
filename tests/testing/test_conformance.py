"""Each conformance test passes what is built in, and catches a class that breaks a rule."""

import pytest
from attrs import evolve

from trajcache.core import events
from trajcache.detectors import CacheDetector, ElementDetector, PixelDetector, Verdict
from trajcache.exporters import JsonExporter, JUnitExporter
from trajcache.models import Reply, ToolCall, Usage
from trajcache.playbooks import FolderStore, LayeredStore, MemoryStore
from trajcache.testing import (
    ScriptedModel,
    check_detector,
    check_exporter,
    check_model,
    check_on_event,
    check_store,
    serve_model,
)
from trajcache.testing.script import click

PRESS = ToolCall("a", "click", {"target": "e2"})


@pytest.mark.parametrize("provider", ["anthropic", "openai", "openai-compatible"])
def test_the_backends_conform(provider):
    model = ScriptedModel({"Press Save": [click("Save")]})
    with serve_model(model) as server:
        check_model(server.model(provider))
    assert len(model.requests) == 3


def test_an_async_model_conforms_even_beside_a_sync_page(page):
    inner = ScriptedModel({"Press Save": [click("Save")]})

    class Async:
        async def complete(self, request):
            return inner.complete(request)

    check_model(Async())
    assert len(inner.requests) == 3


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("Pressed it", "must return a Reply"),
        (Reply("Pressed it"), "must call a tool"),
        (Reply(tool_calls=(PRESS, PRESS)), "an id of its own"),
        (Reply(tool_calls=(evolve(PRESS, arguments="{}"),)), "must be a dict"),
        (Reply(tool_calls=(PRESS,), usage=Usage(5, 1, 90)), "include the cached"),
    ],
)
def test_a_faulty_model_is_caught(reply, rule):
    class Faulty:
        def complete(self, request):
            return reply

    with pytest.raises(AssertionError, match=rule):
        check_model(Faulty())


@pytest.mark.parametrize(
    "detector", [ElementDetector(), PixelDetector(), ElementDetector() | PixelDetector()], ids=str
)
def test_the_detectors_conform(detector):
    check_detector(detector)


@pytest.mark.parametrize(
    ("detect", "rule"),
    [
        (lambda c: True, "must return a Verdict"),
        (lambda c: Verdict.hit(c.element.name), "at a point, with no element"),
        (lambda c: Verdict.hit(c.current.screenshot.name), "an unchanged screen"),
        (lambda c: Verdict.miss(""), "needs a reason"),
    ],
)
def test_a_faulty_detector_is_caught(detect, rule):
    class Faulty(CacheDetector):
        def detect(self, comparison):
            return detect(comparison)

    with pytest.raises(AssertionError, match=rule):
        check_detector(Faulty())


def test_the_stores_conform(tmp_path):
    for store in (MemoryStore(), FolderStore(tmp_path), LayeredStore(tmp_path, MemoryStore())):
        check_store(store)


def test_a_store_with_no_lock_is_caught():
    class Unlocked(MemoryStore):
        def update(self, key, change):
            changed = change(self.get(key))
            super().update(key, lambda _: changed)

    with pytest.raises(AssertionError, match="hold a lock"):
        check_store(Unlocked())


def test_a_store_that_ignores_a_steps_kind_is_caught():
    class ByText(MemoryStore):
        def get(self, key):
            return super().get(evolve(key, kind="do"))

    with pytest.raises(AssertionError, match="are distinct"):
        check_store(ByText())


@pytest.mark.parametrize("exporter", [JsonExporter, JUnitExporter])
def test_the_exporters_conform(exporter):
    check_exporter(exporter())


@pytest.mark.parametrize(
    ("export", "rule"),
    [
        (lambda run, path: None, "wrote nothing"),
        (lambda run, path: path.write_text(f"${run.cost:.2f}"), "unknown price"),
        (lambda run, path: path.write_text(run.results[0].status), "no tests"),
        (lambda run, path: [p.write_text("x") for p in (path, run.folder / "x")], "not change"),
    ],
)
def test_a_faulty_exporter_is_caught(export, rule):
    class Faulty:
        def export(self, run, path):
            export(run, path)

    with pytest.raises(AssertionError, match=rule):
        check_exporter(Faulty())


def test_a_listener_is_sent_every_kind_of_event():
    heard = []
    check_on_event(heard.append)
    kinds = {kind for kind in vars(events).values() if kind in events.Event.__subclasses__()}
    assert len(kinds) > 10
    assert kinds < set(map(type, heard))


def test_a_listener_that_knows_only_todays_events_is_caught():
    with pytest.raises(AssertionError, match="FromALaterRelease"):
        check_on_event(lambda event: getattr(events, type(event).__name__))
