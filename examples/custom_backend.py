"""A backend of your own: a till that is only a picture, a mouse and keys, as a VM would be.

Run it with ``python examples/custom_backend.py``. A step is taught once, then replayed with another
value after the window has moved, and refused once the button has another label.
"""

from dataclasses import dataclass, field

from PIL import Image, ImageDraw, ImageFont

from trajcache import CachedAgent, CacheMiss
from trajcache.browsers import Screen
from trajcache.playbooks import MemoryStore


@dataclass
class Till:
    """Stands for the remote machine. A real one would call a VNC client or an HTTP API."""

    x: int = 40
    y: int = 30
    button: str = "Post"
    text: str = ""
    entries: list[tuple[str, str]] = field(default_factory=list)

    def screenshot(self) -> Image.Image:
        window = Image.new("RGB", (340, 160), "#e4e4e4")
        pen, font = ImageDraw.Draw(window), ImageFont.load_default(15)
        pen.rectangle((100, 30, 310, 60), "white", "grey")
        pen.rectangle((100, 90, 200, 124), "#f4f4f4", "grey")
        for place, words in {
            (20, 36): "Amount",
            (106, 36): self.text,
            (132, 98): self.button,
        }.items():
            pen.text(place, words, "black", font)
        desktop = Image.new("RGB", (800, 500), "#246")
        desktop.paste(window, (self.x, self.y))
        return desktop

    def click(self, x: int, y: int) -> None:
        if 100 <= x - self.x <= 200 and 90 <= y - self.y <= 124:
            self.entries.append((self.button, self.text))

    def type(self, text: str) -> None:
        self.text += text

    def press(self, key: str) -> None:
        if key == "Control+a":
            self.text = ""


def screen_of(till: Till) -> Screen:
    return Screen(screenshot=till.screenshot, click=till.click, type=till.type, press=till.press)


def teach(task) -> None:
    """Stands for a computer-use agent, which would look at ``task.observe(picture=True)``."""
    task.fill((245, 75), task.values["amount"])
    task.click((190, 137))


def post(till: Till, amount: str, **options) -> None:
    with CachedAgent(screen_of(till), timeout=1, **options) as agent:
        result = agent.do("Post an entry of {amount}", amount=amount)
    print(f"{result.source}: {till.entries}")


if __name__ == "__main__":
    playbooks = MemoryStore()
    post(Till(), "12.50", playbooks=playbooks, agent=teach)
    post(Till(x=380, y=260), "99.00", playbooks=playbooks, mode="cache-only")
    try:
        post(Till(button="Void"), "7.00", playbooks=playbooks, mode="cache-only")
    except CacheMiss as miss:
        print(f"refused: {miss.found}")
