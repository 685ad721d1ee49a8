"""Small screens drawn with Pillow, for tests that need one exact change."""

import io

from attrs import evolve
from PIL import Image, ImageDraw, ImageFont

from trajcache.core.actions import Action, Target
from trajcache.detectors import Comparison, Picture, Point, Snapshot


class Drawing:
    """A white screen. Each method draws one thing and returns the drawing."""

    def __init__(self, size=(1000, 640), points=14):
        self.image = Image.new("RGB", size, "white")
        self.pen = ImageDraw.Draw(self.image)
        self.font = ImageFont.load_default(points)

    def text(self, x, y, words, colour="black"):
        self.pen.text((x, y), words, colour, self.font)
        return self

    def box(self, x, y, width, height, fill=None, outline="grey"):
        self.pen.rectangle((x, y, x + width - 1, y + height - 1), fill, outline)
        return self

    def button(self, x, y, label, fill="#ddd", colour="black"):
        return self.box(x, y, 120, 40, fill).text(x + 24, y + 8, label, colour)

    def dialog(self, x, y, question, label="Yes"):
        """The middle of its first button is 80 across and 190 down."""
        self.box(x, y, 360, 230, "#f6f6f6").text(x + 20, y + 16, question)
        return self.button(x + 20, y + 170, label).button(x + 160, y + 170, "Cancel")

    def png(self):
        self.image.save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()


def comparing(then, now, point, *, verb="click", prompt=None, **changes):
    recorded = Snapshot(
        screenshot=Picture.of(then.png()),
        last_agent_thought="This is the button that posts it",
        coordinates=point and Point(*point),
        custom_cache_detection_instructions=prompt,
    )
    action = Action(verb, Target("point"), pre_check_snapshot=recorded)
    current = Snapshot(screenshot=Picture.of(now.png()))
    return evolve(Comparison("Post the entry", action, recorded, current), **changes)
