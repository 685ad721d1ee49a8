"""Teach a step on one page, replay it on another, and ask the page what it received.

An element marked ``data-o="NAME"`` loses its mark before trajcache can see it. The page then
reports each click and input by that name, or as "other".
"""

from contextlib import contextmanager

from attrs import field, frozen

from tests.support.site import serve
from trajcache import CachedAgent, CacheMiss, CheckFailed
from trajcache.playbooks import MemoryStore

ORACLE = """<script>(() => {
  const names = new WeakMap(), marked = new Map();
  let received = [];
  const adopt = root => root.querySelectorAll('*').forEach(el => {
    if (el.shadowRoot) adopt(el.shadowRoot);
    if (!el.dataset.o) return;
    names.set(el, el.dataset.o);
    marked.set(el.dataset.o, el);
    el.removeAttribute('data-o');
  });
  const isTaker = el => names.has(el) || el.matches?.('a,button,[onclick]');
  const nameOf = event => names.get(event.composedPath().find(isTaker)) ?? 'other';
  addEventListener('submit', event => event.preventDefault());
  addEventListener('click', event => {
    const [el] = event.composedPath();
    if (event.composedPath().some(each => each.localName === 'a')) event.preventDefault();
    const field = el.closest('select,textarea,input:not([type=submit],[type=button])');
    if (!field && !el.closest('label')?.control) received.push(['click', nameOf(event)]);
  }, true);
  addEventListener('input', event => {
    const [el] = event.composedPath(), name = nameOf(event);
    if (received.at(-1)?.[0] === 'fill' && received.at(-1)[1] === name) received.pop();
    if (/checkbox|radio/.test(el.type)) received.push(['set_checked', name]);
    else if (el.selectedOptions) received.push(['select', name, el.selectedOptions[0].text]);
    else received.push(['fill', name, el.value ?? el.innerText]);
  }, true);
  window.oracle = {
    marked,
    received: () => received,
    show(html) {
      received = [];
      marked.clear();
      document.body.setHTMLUnsafe(html);
      adopt(document);
      scrollTo(0, 0);
    },
  };
})()</script><body>"""

PASSED, FAILED = "passed", "failed"


@frozen
class Lesson:
    """A step, and how an agent does it: moves such as ``("fill", MARK, "{value}")``.

    A move's last item may be a dictionary of keywords, as in ``("expect", MARK, {"count": 3})``.
    """

    instruction: str
    moves: tuple = (("click", "T"),)
    values: dict = field(factory=dict)

    @property
    def kind(self):
        return {"expect": "check", "read": "capture"}.get(self.moves[-1][0], "do")

    def filled(self, values):
        return tuple(
            tuple(part.format(**values) if isinstance(part, str) else part for part in move)
            for move in self.moves
        )

    def inputs(self, values):
        """What the page receives if the step is done rightly."""
        return tuple(move for move in self.filled(values) if move[0] != "depends_on")


@frozen
class Replay:
    """``result`` is what the page received, a check's verdict, or the text captured."""

    result: object
    miss: CacheMiss | None = None


class Stage:
    """One tab, whose body is swapped from page to page."""

    def __init__(self, page):
        self.page = page

    def show(self, html):
        self.page.evaluate("html => oracle.show(html)", html)

    def teach(self, html, lesson):
        """The store that holds what was learnt."""
        store = MemoryStore()

        def agent(task):
            for verb, mark, *rest in lesson.filled(lesson.values):
                keywords = rest.pop() if rest and isinstance(rest[-1], dict) else {}
                handle = self.page.evaluate_handle("mark => oracle.marked.get(mark)", mark)
                assert handle.as_element(), f"nothing is marked {mark}"
                el = handle.as_element()
                getattr(task, verb)(*([*rest, el] if verb == "press" else [el, *rest]), **keywords)

        self.show(html)
        with CachedAgent(self.page, agent=agent, playbooks=store, pictures=False) as cached:
            getattr(cached, lesson.kind)(lesson.instruction, **lesson.values)
        return store

    def replay(self, html, lesson, store, values):
        self.show(html)
        options = {"playbooks": store, "mode": "cache-only", "timeout": 0.001, "pictures": False}
        agent = CachedAgent(self.page, **options)
        try:
            answer = getattr(agent, lesson.kind)(lesson.instruction, **values)
        except CacheMiss as miss:
            return Replay(self._received(), miss)
        except CheckFailed:
            return Replay(FAILED)
        finally:
            agent.finish(passed=False)
        if lesson.kind == "do":
            return Replay(self._received())
        return Replay(PASSED if lesson.kind == "check" else answer)

    def _received(self):
        return tuple(map(tuple, self.page.evaluate("oracle.received()")))


def verdict(replay, right):
    """Gives "right", "refused" or "wrong". ``right`` is the only result allowed, or None."""
    if replay.miss is None:
        return "right" if replay.result == right else "wrong"
    begun = replay.result
    is_a_start = not begun or (isinstance(right, tuple) and begun == right[: len(begun)])
    return "refused" if is_a_start else "wrong"


@contextmanager
def open_stage(browser):
    with serve() as site, browser.new_context(viewport={"width": 1100, "height": 700}) as context:
        site.pages["/app"] = ORACLE
        page = context.new_page()
        page.goto(f"{site.url}/app")
        yield Stage(page)
