"""A notebook on the loopback site, a flow for it, and an agent that takes the long way round."""

from trajcache import Flow, Runner
from trajcache.flows import Settings

ADD, SHOWN = "Add the note {title}", "The list shows {title}"
FLOW = Flow("Notes", [ADD, f"Expect: {SHOWN}"], variables={"title": "Note {@unique}"})


class Notes:
    """``titles`` is the app's data, and ``visits`` the pages that it served."""

    def __init__(self, site, folder):
        self.titles, self.visits = [], []
        self.save, self.heading, self.loses_notes = "Save", "Notes", False
        self.playbooks = folder / "playbooks"
        self.runner = Runner(
            settings=Settings(directory=folder, reports="never"),
            base_url=site.url,
            agent=wander,
            workers=0,
            timeout=3,
        )
        site.pages.update({"/": self._page, "/help": self._page, "/new": self._page})

    def _page(self, request):
        self.visits.append(request.path)
        if request.method == "POST":
            self.titles += [request.form["title"]] * (not self.loses_notes)
            return 303, {"Location": "/"}, ""
        items = "".join(f"<li>{title}</li>" for title in ("Welcome", *self.titles))
        return {
            "/": f"""<a href="/help">Help</a> <a href="/new">New note</a>
                <ul aria-label="{self.heading}">{items}</ul>""",
            "/help": '<h1>Help</h1><a href="/">Home</a>',
            "/new": f"""<form method="post"><label>Title <input name="title"></label>
                <button>{self.save}</button></form>""",
        }[request.path]

    def files(self):
        found = (file for file in self.playbooks.rglob("*") if ".lock" not in file.parts)
        return {file: file.read_bytes() for file in found if file.is_file()}


def wander(task):
    page, title = task.page, task.values["title"]
    if task.kind == "check":
        task.expect(page.get_by_role("list"), title)
        return
    if not task.replayed:
        for link in ("Help", "Home", "New note"):
            task.click(page.get_by_role("link", name=link))
        task.click(page.get_by_label("Title"))
        task.fill(page.get_by_label("Title"), title)
        task.fill(page.get_by_label("Title"), title)
    task.click(page.get_by_role("button"))
