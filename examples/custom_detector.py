"""A detector of your own: replay nothing that deletes, unless the app is on this computer.

Run it with ``python examples/custom_detector.py``. It needs no browser and no model.
"""

from urllib.parse import urlsplit

from trajcache import CacheDetector, Comparison, Verdict
from trajcache.detectors import Element, ElementDetector, Snapshot
from trajcache.playbooks import Action, Target
from trajcache.testing import check_detector


class DeletesOnlyLocally(CacheDetector):
    def detect(self, comparison: Comparison) -> Verdict:
        element, host = comparison.element, urlsplit(comparison.current.url).hostname
        deletes = element is not None and "delete" in element.name.casefold()
        if deletes and host not in ("localhost", "127.0.0.1"):
            return Verdict.miss(f"'{element.name}' is not replayed on {host}")
        return Verdict.hit()


# Give this to CachedAgent(page, detector=...), or to one Step(..., detector=...).
detector = ElementDetector() & DeletesOnlyLocally()


def clicking(name: str, url: str) -> Comparison:
    """A comparison is plain data, so a test makes its own."""
    action = Action("click", Target("button", name))
    return Comparison("Tidy up", action, current=Snapshot(url), element=Element("button", name))


if __name__ == "__main__":
    check_detector(detector)
    for name, url in [
        ("Delete customer", "http://localhost:8000/customers/7"),
        ("Delete customer", "https://shop.example/customers/7"),
        ("Save", "https://shop.example/customers/7"),
    ]:
        verdict = detector.detect(clicking(name, url))
        print(f"{name} on {url}: {verdict.answer} {verdict.reason}")
