"""Small pieces of pages, and agents that work them."""

SEND = (
    "<script>const send = (what, to = '/api') => fetch(to, {method: 'POST', body: what})</script>"
)


def button(label, does=None):
    """A button that posts its label, or runs ``does``."""
    does = does or f"send('{label}')"
    return f'<button onclick="{does}">{label}</button> '


def page_of(*parts):
    return SEND + "".join(parts)


def people(*names):
    rows = (f"<tr><td>{name}<td>{button('Delete', f'send({name!r})')}" for name in names)
    return page_of("<table>", *rows, "</table>")


def form(*labels):
    """Fields, and a Save button that posts their values joined by "|"."""
    fields = (f"<p><label>{label} <input></label>" for label in labels)
    values = "[...document.querySelectorAll('input')].map(i => i.value).join('|')"
    return page_of(*fields, "<p>", button("Save", f"send({values})"))


def named(task, name):
    return task.page.get_by_role("button", name=name, exact=True)


def clicks(*names):
    """An agent that clicks these buttons."""

    def agent(task):
        for name in names:
            task.click(named(task, name))

    return agent


def fills_in(**texts):
    """An agent that fills each labelled field, with ``{value}`` filled in, and saves."""

    def agent(task):
        for label, text in texts.items():
            task.fill(task.page.get_by_label(label), text.format_map(task.values))
        task.click(named(task, "Save"))

    return agent


def deletes_the_row(task):
    row = task.page.get_by_role("row").filter(has_text=task.values["name"])
    task.click(row.get_by_role("button"))
