"""What a folder of 10,000 playbooks costs beside one of 10: ``python -m benchmarks.playbooks``."""

import statistics
import tempfile
import time
from pathlib import Path

from trajcache.playbooks import (
    Action,
    FolderStore,
    Lesson,
    Playbook,
    StepKey,
    Target,
    Trajectory,
    dumps,
    nearest,
)

SIZES = (10, 10_000)
ROUNDS = 30
ACTIONS = tuple(Action("fill", Target("field", f"Field {n}"), "{name}") for n in range(8))


def filled(folder, size):
    store = FolderStore(folder)
    folder.mkdir()
    for number in range(size):
        playbook = Playbook("do", f"Fill in form {number} for {{name}}", (Trajectory(ACTIONS),))
        store.path_of(playbook.key).write_bytes(dumps(playbook))
    return store


def update(store):
    key = StepKey("do", "Fill in form 3 for {name}")
    new = Trajectory((Action("goto", argument=f"/{time.time_ns()}"),))
    store.update(key, Lesson(key, (new,)).apply)


JOBS = {
    "get": lambda store: store.get(StepKey("do", "Fill in form 7 for {name}")),
    "update": update,
    "nearest": lambda store: nearest(store, StepKey("do", "Fill in form 7 for Ann")),
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        stores = [filled(Path(folder, str(size)), size) for size in SIZES]
        for name, job in JOBS.items():
            times = [[], []]
            for _ in range(ROUNDS):
                for store, taken in zip(stores, times, strict=True):
                    began = time.perf_counter()
                    job(store)
                    taken.append((time.perf_counter() - began) * 1000)
            few, many = map(statistics.median, times)
            print(f"{name:8} {few:7.3f} ms with 10, {many:7.3f} ms with 10,000: {many / few:.1f}x")


if __name__ == "__main__":
    main()
