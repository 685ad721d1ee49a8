"""Pages that do their work a little later, and the flows that would run ahead of them."""

import time

from tests.support.markup import button

NAME = "<p><label>Name <input id=q></label></p>"
NOTE = "<p><label>Note <input id=n></label></p>"
SAVE_BOTH = button("Save", "send(q.value + '|' + n.value)")
TOTAL = "<dl><dt>Total<dd id=out>$10</dl>"


def script(code):
    return f"<script>{code}</script>"


def late(answer, seconds=0.15, **headers):
    """A page of the site that answers with ``answer``, or with what it makes of the request."""

    def respond(request):
        time.sleep(seconds)
        return 200, headers, answer(request) if callable(answer) else answer

    return respond


def doing(*moves):
    """An agent. "Save" clicks, "Name={v}" fills or selects, and a function is given the task."""

    def agent(task):
        for move in moves:
            if callable(move):
                move(task)
            elif "=" in move:
                label, text = move.split("=")
                field = task.page.get_by_label(label).filter(visible=True)
                is_select = field.evaluate("el => el.localName == 'select'")
                (task.select if is_select else task.fill)(field, text.format_map(task.values))
            else:
                task.click(task.page.get_by_text(move, exact=True).filter(visible=True))

    return agent


def sent(bench, page, *moves, taught_on=None, step="Do it for {v}"):
    """What the app receives from a replay with "stew", of a step that was taught with "soup"."""
    first, second = ({"v": v} if "{v}" in step else {} for v in ("soup", "stew"))
    bench.run(taught_on or page, step, doing(*moves), **first)
    bench.run(page, step, **second)
    return bench.received
