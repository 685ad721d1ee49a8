"""Replays on generated pages after generated changes: how many are wrong, and how many miss.

Run ``python -m benchmarks.changes``. Each seed is one page with a step taught on it, and five
changed copies: three with harmless changes only, and two with a harmful one among them. The page
itself says what it received. The rules were developed on seeds below 10,000, so the default
ones are pages that they were not tuned on.
"""

import argparse
from collections import Counter

from playwright.sync_api import sync_playwright

from tests.matching import scenes
from tests.matching.stage import open_stage
from trajcache.browsers.chromium import launch_options


def replay_changes(stage, seeds):
    tally = Counter()
    for seed in seeds:
        for case, verdict, line in scenes.run(stage, seed):
            tally.update(cases=1, wrong=verdict == "wrong", harmless=case.harmless)
            tally.update(replayed=case.harmless and verdict == "right")
            if verdict == "wrong" or (case.harmless and verdict == "refused"):
                print(f"{verdict:8}{line}", flush=True)
    share = tally["replayed"] / tally["harmless"]
    print(
        f"{tally['wrong']} wrong in {tally['cases']} cases; "
        f"{tally['replayed']} of {tally['harmless']} harmless changes replayed ({share:.1%})"
    )
    return tally["wrong"] == 0 and share >= 0.98


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=10_000)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.cases // scenes.CASES_PER_SCENE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        with open_stage(browser) as stage:
            return int(not replay_changes(stage, seeds))


if __name__ == "__main__":
    raise SystemExit(main())
