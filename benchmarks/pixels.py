"""The pixel detector on generated pairs of screens, beside a perceptual hash.

Run ``python -m benchmarks.pixels``. The detector's thresholds were chosen on seeds below 1000, so
the default scenes are ones that it was not tuned on.
"""

import argparse
import io
import statistics
import time
from collections import Counter

import numpy as np
from attrs import evolve
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.detectors.pairs import CHANGES, Scene, pairs
from trajcache.browsers.chromium import launch_options
from trajcache.detectors import Picture, PixelDetector, Verdict

HASH_DISTANCE = 10
"""The bits, of 64, in which two hashes may differ."""
TIMED = ["clock", "hover", "typed", "shift", "shift + clock + typed", "digit nearby", "swapped"]
_COSINES = np.cos(np.pi * np.arange(8)[:, None] * (np.arange(32) + 0.5) / 32)


def perceptual_hash(picture, point):
    """The usual DCT hash, of the 100 pixels around a point."""
    box = (point.x - 50, point.y - 50, point.x + 50, point.y + 50)
    patch = Image.open(io.BytesIO(picture.read())).crop(box).convert("L")
    low = _COSINES @ np.asarray(patch.resize((32, 32), Image.Resampling.LANCZOS)) @ _COSINES.T
    return low > np.median(low)


def by_hash(comparison):
    point = comparison.recorded.coordinates
    snapshots = comparison.recorded, comparison.current
    then, now = (perceptual_hash(snapshot.screenshot, point) for snapshot in snapshots)
    alike = np.count_nonzero(then != now) <= HASH_DISTANCE
    return Verdict.hit(point=point) if alike else Verdict.miss("the hashes differ")


def accuracy(page, seeds):
    detectors = {"pixels": PixelDetector().detect, "hash": by_hash}
    tally = Counter()
    for pair in pairs(page, seeds):
        for row in (pair.change, "all harmless" if pair.harmless else "all harmful"):
            tally[row] += 1
        for name, detect in detectors.items():
            if verdict := detect(pair.comparison):
                outcome = "right" if pair.is_right(verdict.point) else "false"
                tally[pair.change, name, outcome] += 1
                tally["all harmless" if pair.harmless else "all harmful", name, outcome] += 1
    columns = [(name, outcome) for name in detectors for outcome in ("right", "false")]
    print(f"{'hits':34}{'pairs':>6}" + "".join(f"{' '.join(c):>14}" for c in columns))
    for row in [*CHANGES, "all harmless", "all harmful"]:
        print(f"{row:34}{tally[row]:6}" + "".join(f"{tally[row, *c]:14}" for c in columns))


def _milliseconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return 1000 * (time.perf_counter() - started)


def _unseen(comparison, name):
    """The comparison with pictures that are new to the detector, which must then decode both."""
    recorded, current = (
        evolve(snapshot, screenshot=Picture(f"{name} {index}.png", snapshot.screenshot.read()))
        for index, snapshot in enumerate((comparison.recorded, comparison.current))
    )
    return evolve(comparison, recorded=recorded, current=current)


def speed(page, seeds):
    times = {change: [] for change in TIMED}
    for seed in seeds:
        scene = Scene(page, seed, {"width": 1920, "height": 1080})
        for change in TIMED:
            comparison = _unseen(scene.pair(change).comparison, f"{seed} {change}")
            shot = _milliseconds(page.screenshot)
            times[change].append((_milliseconds(PixelDetector().detect, comparison), shot))
    print(f"\n{'1080p, median ms':34}{'compare':>10}{'screenshot':>12}{'ratio':>8}")
    times["all"] = [sample for samples in times.values() for sample in samples]
    for change, samples in times.items():
        compare, shot = map(statistics.median, zip(*samples, strict=True))
        print(f"{change:34}{compare:10.1f}{shot:12.1f}{compare / shot:8.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=48, help=f"each gives {len(CHANGES)} pairs")
    parser.add_argument("--seed", type=int, default=5000, help="the first scene's seed")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.scenes)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(**launch_options()).new_page()
        accuracy(page, seeds)
        speed(page, seeds[:8])


if __name__ == "__main__":
    main()
