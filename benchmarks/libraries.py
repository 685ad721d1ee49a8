"""One form in five component libraries: ``python -m benchmarks.libraries [LIBRARY...]``.

The libraries come from npm. The flow has eight actions: it fills two fields, ticks a box, clicks a
button, fills a field in a dialog and saves. Hand-written Playwright does the same by role, and
waits for the page to say "Stored". The contenders take turns in one browser, with new values, and
the app confirms each run. The figure is the median after a round to warm up, in milliseconds per
action, and includes making the agent and finishing its flow.
"""

import argparse
import itertools
import json
import mimetypes
import statistics
import tempfile
import time

from playwright.sync_api import sync_playwright

from tests.other_apps.installing import from_npm
from tests.support.site import serve
from trajcache import CachedAgent
from trajcache.browsers.chromium import ensure_chromium, launch_options

PACKAGES = "vue@3 vuetify@4 quasar@2 element-plus@2 antd@6 react@18 react-dom@18 dayjs bootstrap@5"
VUE = "vue/dist/vue.global.prod.js"
STORE = """<p id=said></p><script>async function store(...form) {
  await fetch('/store', {method: 'POST', body: JSON.stringify(form)});
  said.append('Stored');
}</script>"""


def in_vue(plugin, field, box, button, dialog):
    """The form, from a library's markup for each of its parts."""
    note = field.format("Note", "note") + button.format("open = false", "Done")
    form = (
        field.format("Name", "name")
        + field.format("City", "city")
        + box
        + button.format("count++", "More")
        + button.format("open = true", "Annotate")
        + button.format("store(name, city, active, count, note)", "Save")
        + dialog.format(note)
    )
    return f"""<div id=app></div><script>Vue.createApp({{
      template: `{form}`, methods: {{store}},
      data: () => ({{name: '', city: '', active: false, count: 0, note: '', open: false}}),
    }}).use({plugin}).mount('#app')</script>"""


VUETIFY = in_vue(
    "Vuetify.createVuetify()",
    '<v-text-field label="{}" v-model="{}"/>',
    '<v-checkbox label="Active" v-model="active"/>',
    '<v-btn @click="{}">{}</v-btn>',
    '<v-dialog v-model="open" width="400"><v-card title="Annotation">{}</v-card></v-dialog>',
)
QUASAR = in_vue(
    "Quasar",
    '<q-input label="{}" v-model="{}"/>',
    '<q-checkbox label="Active" v-model="active"/>',
    '<q-btn @click="{}">{}</q-btn>',
    '<q-dialog v-model="open"><q-card><h6>Annotation</h6>{}</q-card></q-dialog>',
)
ELEMENT = in_vue(
    "ElementPlus",
    '<el-form-item label="{}"><el-input v-model="{}"/></el-form-item>',
    '<el-checkbox v-model="active">Active</el-checkbox>',
    '<el-button @click="{}">{}</el-button>',
    '<el-dialog v-model="open" title="Annotation">{}</el-dialog>',
)
ANT = """<div id=app></div><script>
const h = React.createElement, {Button, Checkbox, Form, Input, Modal} = antd;
function Page() {
  const [now, set] = React.useState({count: 0});
  const change = fields => set(old => ({...old, ...fields}));
  const field = (label, name) =>
    h(Form.Item, {label, name}, h(Input, {onChange: e => change({[name]: e.target.value})}));
  const button = (text, onClick) => h(Button, {onClick}, text);
  return h(Form, {}, field('Name', 'name'), field('City', 'city'),
    h(Checkbox, {onChange: e => change({active: e.target.checked})}, 'Active'),
    button('More', () => change({count: now.count + 1})),
    button('Annotate', () => change({open: true})),
    button('Save', () => store(now.name, now.city, now.active, now.count, now.note)),
    h(Modal, {open: now.open, title: 'Annotation', footer: null},
      field('Note', 'note'), button('Done', () => change({open: false}))));
}
ReactDOM.createRoot(app).render(h(Page))</script>"""
BOOTSTRAP = """<script>let count = 0</script>
<label>Name <input class=form-control id=who></label>
<label>City <input class=form-control id=city></label>
<label><input type=checkbox class=form-check-input id=active> Active</label>
<button class=btn onclick="count++">More</button>
<button class=btn data-bs-toggle=modal data-bs-target=#box>Annotate</button>
<button class=btn onclick="store(who.value, city.value, active.checked, count, note.value)">
  Save</button>
<div class="modal fade" id=box><div class=modal-dialog><div class=modal-content>
  <h5>Annotation</h5><label>Note <input class=form-control id=note></label>
  <button class=btn data-bs-dismiss=modal>Done</button>
</div></div></div>"""
REACT = "react/umd/react.production.min.js react-dom/umd/react-dom.production.min.js"
LIBRARIES = {
    "antd": (ANT, f"{REACT} dayjs/dayjs.min.js antd/dist/antd.min.js"),
    "bootstrap": (
        BOOTSTRAP,
        "bootstrap/dist/js/bootstrap.min.js bootstrap/dist/css/bootstrap.min.css",
    ),
    "element": (ELEMENT, f"{VUE} element-plus/dist/index.full.min.js element-plus/dist/index.css"),
    "quasar": (QUASAR, f"{VUE} quasar/dist/quasar.umd.prod.js quasar/dist/quasar.prod.css"),
    "vuetify": (VUETIFY, f"{VUE} vuetify/dist/vuetify.min.js vuetify/dist/vuetify.min.css"),
}
ACTIONS = 8


def pages_of(library):
    body, files = LIBRARIES[library]
    modules, pages, head = from_npm("libraries", *PACKAGES.split()), {}, ""
    for name in files.split():
        kind = f"{mimetypes.guess_type(name)[0]}; charset=utf-8"
        pages[f"/{name}"] = 200, {"Content-Type": kind}, (modules / name).read_bytes()
        is_style = name.endswith(".css")
        head += (
            f"<link rel=stylesheet href={name}>" if is_style else f"<script src={name}></script>"
        )
    return pages | {"/": STORE + head + body}


def moves(page, v):
    yield "fill", page.get_by_role("textbox", name="Name"), v["name"]
    yield "fill", page.get_by_role("textbox", name="City"), v["city"]
    yield "click", page.get_by_text("Active")
    yield "click", page.get_by_role("button", name="More")
    yield "click", page.get_by_role("button", name="Annotate")
    yield "fill", page.get_by_role("textbox", name="Note"), v["note"]
    yield "click", page.get_by_role("button", name="Done")
    yield "click", page.get_by_role("button", name="Save")


def teach(task):
    for verb, *arguments in moves(task.page, task.values):
        getattr(task, verb)(*arguments)


def by_hand(page, v):
    for verb, target, *text in moves(page, v):
        getattr(target, verb)(*text)
    page.get_by_text("Stored").wait_for()


def race(page, library, rounds):
    numbers = itertools.count()
    with serve() as site, tempfile.TemporaryDirectory() as folder:
        site.pages = pages_of(library)

        def cached(page, v, mode="cache-only"):
            with CachedAgent(page, playbooks=folder, agent=teach, mode=mode) as agent:
                agent.do("Store {name} from {city} with the note {note}", **v)

        def timed(flow, *options):
            number = next(numbers)
            v = {"name": f"Acme{number}", "city": f"Oslo{number}", "note": f"Urgent{number}"}
            page.goto(site.url)
            site.posts.clear()
            began = time.perf_counter()
            flow(page, v, *options)
            took = time.perf_counter() - began
            wanted = [v["name"], v["city"], True, 1, v["note"]]
            assert [json.loads(body) for _, body in site.posts] == [wanted], site.posts
            return took * 1000 / ACTIONS

        timed(cached, "auto")
        times = [(timed(by_hand), timed(cached)) for _ in range(rounds + 1)]
    return map(statistics.median, zip(*times[1:], strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", default=list(LIBRARIES))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ensure_chromium()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(**launch_options()).new_page()
        print(f"{'ms per action':14}Playwright  trajcache")
        for library in options.libraries:
            plain, cached = race(page, library, options.rounds)
            print(f"{library:14}{plain:10.0f}{cached:11.0f}{plain / cached:7.2f}x", flush=True)


if __name__ == "__main__":
    main()
