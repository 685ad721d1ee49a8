"""How long searching many runs takes.

    python -m benchmarks.run_search [RUNS]

Each run has five tests. Every conversation is deleted first, so no search can have read one.
"Cold" reads every header and result. "Indexed" is a new RunStore that finds the index file, as a
new process does. "Warm" is the median of repeats on one RunStore.
"""

import random
import statistics
import sys
import tempfile
import time
from datetime import datetime, timedelta

from trajcache.core.events import StepFinished
from trajcache.core.steps import StepResult
from trajcache.runs import RunStore

NOW = datetime.now()
SEARCHES = {
    "everything": {},
    "newest eight": {"limit": 8},
    "text": {"text": "CHECKOUT 7"},
    "outcome": {"outcomes": ["failures", "broken"]},
    "all filters": {
        "text": "checkout",
        "start": NOW - timedelta(days=30),
        "kinds": ["plan"],
        "triggers": ["CI"],
        "outcomes": ["passed"],
    },
}


def fill(store, count):
    chance = random.Random(1)
    for number in range(count):
        with store.start(
            tests=[f"checkout {chance.randrange(100)}" for _ in range(5)],
            plan=chance.choice(["smoke", "nightly", None]),
            trigger=chance.choice(["CI", "manual"]),
            started=NOW - timedelta(hours=number),
        ) as run:
            for entry in run.entries:
                test = run.test(entry)
                for _ in range(5):
                    test.emit(StepFinished(StepResult("replay", text="Add a customer")))
                test.finish(*chance.choices(["PASSED", "FAILED", "BROKEN"], [95, 4, 1]))
        (run.folder / "conversation.jsonl").unlink()


def timed(store, **filters):
    start = time.perf_counter()
    found = store.search(**filters)
    return (time.perf_counter() - start) * 1000, len(found)


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        store = RunStore(folder)
        fill(store, count)
        print(f"{count:,} runs")
        print(f"{'cold':<20}{timed(store)[0]:8.0f} ms")
        indexed = statistics.median(timed(RunStore(folder))[0] for _ in range(5))
        print(f"{'indexed':<20}{indexed:8.0f} ms")
        for name, filters in SEARCHES.items():
            times, found = zip(*(timed(store, **filters) for _ in range(7)), strict=True)
            print(f"{'warm, ' + name:<20}{statistics.median(times):8.0f} ms  {found[0]:,} found")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
