import pytest

from trajcache import CachedAgent
from trajcache.playbooks import FolderStore


class Bench:
    """Teaches and replays steps at the site's "/", with one store."""

    def __init__(self, page, site, folder):
        self.page, self.site, self.folder = page, site, folder
        self.store = FolderStore(folder)
        self.events = []

    def show(self, html=None, path="/"):
        if html is not None:
            self.site.pages[path] = html
        self.page.goto(self.site.url + path)
        self.site.posts.clear()

    def agent(self, agent=None, **options):
        defaults = {"mode": "auto" if agent else "cache-only", "pictures": False}
        options = defaults | {"timeout": 5, "on_event": self.events.append} | options
        return CachedAgent(self.page, agent=agent, playbooks=self.folder, **options)

    def run(self, html, step, agent=None, *, kind="do", options=None, **values):
        """One flow of one step: taught by ``agent``, or with none replayed cache-only."""
        self.show(html)
        with self.agent(agent, **(options or {})) as flow:
            return getattr(flow, kind)(step, **values)

    def hurried(self, html, step, agent=None, *, kind="do", **values):
        """``run`` with little patience, for a step that is expected to miss or fail."""
        return self.run(html, step, agent, kind=kind, options={"timeout": 0.5}, **values)

    @property
    def received(self):
        """The bodies of the writes that the app has had."""
        self.page.wait_for_timeout(30)
        return [body for _path, body in self.site.posts]

    @property
    def trajectories(self):
        return [each for playbook in self.store.list() for each in playbook.trajectories]

    @property
    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture
def bench(page, site, tmp_path):
    return Bench(page, site, tmp_path / "playbooks")
