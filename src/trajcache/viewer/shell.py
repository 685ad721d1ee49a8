"""What surrounds every page: the list of runs, and the way a message is given."""

from typing import Any

from attrs import evolve
from flask import g, render_template, request

from trajcache.viewer.listing import BATCH, Listing, View
from trajcache.viewer.workspace import workspace

VIEW_COOKIE = "trajcache_view"


def listing() -> Listing:
    """The list as this request asks for it, or else as the reader last left it."""
    if "listing" not in g:
        view = g.get("view") or View.read(request.cookies.get(VIEW_COOKIE, ""))
        if "view" not in g:
            view = evolve(view, show=min(view.show, 2 * BATCH))
        is_partial = not view.narrows and workspace().is_reading
        g.listing = Listing.of(workspace().runs, view, is_partial=is_partial)
    found: Listing = g.listing
    return found


def page(template: str, **context: Any) -> str:
    """A whole page, less the list if the script is only drawing the main part again."""
    return render_template(
        template,
        listing=None if request.headers.get("X-Part") == "main" else listing,
        theme=request.cookies.get("trajcache_theme"),
        **context,
    )


def message(title: str, text: object, status: int) -> tuple[str, int]:
    """Why something cannot be shown or done, with the rest of the viewer around it."""
    return page("message.html", title=title, text=str(text)), status
