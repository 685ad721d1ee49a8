"""Where a page finds the pictures of runs and playbooks."""

import io
from pathlib import Path

from flask import g, url_for
from PIL import Image

from trajcache.exporters import Figure, Shot, figure, in_run
from trajcache.playbooks import Action, Playbook
from trajcache.viewer.workspace import name_of


def address(path: Path) -> str:
    """The URL of a picture in a test's folder."""
    folders = g.setdefault("picture_folders", {})
    # Asking Flask for each of a thousand addresses would take as long as drawing their page.
    if (run := path.parts[-3]) not in folders:
        folders[run] = url_for("files.folder", run_id=run)
    return f"{folders[run]}/{in_run(path)}"


def of_run(shot: Shot | None) -> Figure | None:
    """None if no picture was kept, or it is gone."""
    return figure(shot, address)


def of_action(action: Action, playbook: Playbook) -> Figure | None:
    """The screen that an action was recorded on, if the store has it."""
    snapshot = action.pre_check_snapshot
    picture = snapshot.screenshot if snapshot else None
    if not (snapshot and picture and (content := picture.read())):
        return None
    try:
        width, height = Image.open(io.BytesIO(content), formats=("JPEG", "PNG")).size
    except OSError, Image.DecompressionBombError:
        return None
    url = url_for("playbooks.picture", name=name_of(playbook.key), picture=picture.name)
    at = snapshot.coordinates
    mark = (round(100 * at.x / width, 2), round(100 * at.y / height, 2)) if at else None
    return Figure(url, width, height, mark)
