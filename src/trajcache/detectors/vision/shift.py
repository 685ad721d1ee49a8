"""How far the recorded surroundings of a point have moved. This proposes; it proves nothing."""

import numpy as np

from trajcache.detectors.vision.boxes import Array, Box, pooled
from trajcache.detectors.vision.layout import LINE
from trajcache.detectors.vision.screens import Shot, apart

Shift = tuple[int, int]
STILL: Shift = (0, 0)

_COARSE = 4
_PEAKS = 10
_SAMPLES = 700
_ROWS_AROUND = 160
_LEAST_LIKENESS = 0.4


def find_shift(then: Shot, now: Shot, target: Box | None, panel: Box) -> Shift:
    """The shift that best lays the target's part of ``panel`` over the current screen.

    With no target, it is the shift of whatever is no longer in its place.
    """
    area = panel.grown(2) & Box.of(then.grey).grown(-2)
    if target:
        area &= target.grown(area.width, _ROWS_AROUND)
    outline = then.edges[area.slices]
    if Box.of(now.grey).holds(area):
        left_its_place = outline & (apart(then.grey[area.slices], now.grey[area.slices]) > 8)
        if target is None:
            stirred = Box.around(left_its_place)
            if stirred is None or stirred.height < LINE:
                return STILL
            outline, area = outline[stirred.slices], stirred.moved(area.left, area.top)
        elif np.count_nonzero(left_its_place) < 0.02 * np.count_nonzero(outline):
            return STILL
    if not outline.any():
        return STILL
    probe = _Probe(then.grey, outline, area, target)
    best, likeness = probe.best_near(now.grey, STILL, 0)
    if likeness > 0.95:
        return STILL
    for guess in _guesses(outline, area, now, target):
        shift, score = probe.best_near(now.grey, guess, _COARSE - 1)
        if score > max(likeness + 0.01, _LEAST_LIKENESS):
            best, likeness = shift, score
    return best


def _closeness(x: Array, y: Array, target: Box | None) -> Array:
    """Weights that favour the target, then its row, then the rest."""
    if target is None:
        return np.ones(np.broadcast(x, y).shape, np.float32)
    across = np.maximum(0, np.maximum(target.left - x, x - target.right))
    down = np.maximum(0, np.maximum(target.top - y, y - target.bottom))
    weights: Array = 1 / (1 + across / 200 + down / 40)
    return weights.astype(np.float32)


def _guesses(outline: Array, area: Box, now: Shot, target: Box | None) -> list[Shift]:
    """The peaks of the correlation of both screens' edges, at a coarse scale."""
    patch = pooled(outline, _COARSE).astype(np.float32)
    screen = pooled(now.edges, _COARSE).astype(np.float32)
    rows, columns = np.ogrid[: patch.shape[0], : patch.shape[1]]
    weights = _closeness(area.left + columns * _COARSE, area.top + rows * _COARSE, target)
    # Without its mean, a patch is not drawn to whatever part of the screen is busiest.
    patch = (patch - (patch * weights).sum() / weights.sum()) * weights
    size = [-(-max(sides) // 32) * 32 for sides in zip(patch.shape, screen.shape, strict=True)]
    spectrum = np.fft.rfft2(screen, size) * np.fft.rfft2(patch, size).conj()
    fit = np.fft.irfft2(spectrum, size)
    anchor = (target or area).centre
    inside = (anchor.y - area.top) // _COARSE, (anchor.x - area.left) // _COARSE
    fit = np.roll(fit, inside, (0, 1))
    guesses = []
    for _ in range(_PEAKS):
        y, x = divmod(int(fit.argmax()), size[1])
        fit[Box(x, y, x + 1, y + 1).grown(2, 1).slices] = -np.inf
        guesses.append(
            ((x - inside[1]) * _COARSE - area.left, (y - inside[0]) * _COARSE - area.top)
        )
    return guesses


class _Probe:
    """A sample of the recorded edges, to be tried at exact places."""

    def __init__(self, grey: Array, outline: Array, area: Box, target: Box | None) -> None:
        # Straight borders fit in too many places, so they give way to what has corners.
        straight = _is_straight(outline) | _is_straight(outline.T).T
        y, x = np.divmod(np.flatnonzero(outline), area.width)
        weights = np.where(straight[y, x], 0.1, 1.0)
        y, x = y + area.top, x + area.left
        share = np.cumsum(weights * _closeness(x, y, target))
        chosen = np.searchsorted(share, (np.arange(_SAMPLES) + 0.5) * share[-1] / _SAMPLES)
        tiles = y[chosen] // 16 * 4096 + x[chosen] // 48
        order = np.argsort(tiles, kind="stable")
        self.x, self.y = x[chosen][order], y[chosen][order]
        self.tiles = np.flatnonzero(np.diff(tiles[order], prepend=-1))
        self.directions = _directions(grey, self.x, self.y)

    def best_near(self, grey: Array, guess: Shift, reach: int) -> tuple[Shift, float]:
        """The best shift within ``reach`` of a guess, and its likeness from 0 to 1."""
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1, 1)
        found = _directions(grey, self.x + across + guess[0], self.y + down + guess[1])
        agreement = (found * self.directions.conj()).real
        # Tile by tile and without sign, since a hover may turn one label from dark to light.
        scores = np.abs(np.add.reduceat(agreement, self.tiles, axis=1)).sum(1) / _SAMPLES
        best = int(scores.argmax())
        shift = guess[0] + int(across[best, 0]), guess[1] + int(down[best, 0])
        return shift, float(scores[best])


def _is_straight(outline: Array) -> Array:
    """Where the outline goes on to both sides, with nothing just above or below."""
    goes_on: Array = np.roll(outline, 9, 1) & np.roll(outline, -9, 1)
    return goes_on & ~(np.roll(outline, 3, 0) | np.roll(outline, -3, 0))


def _directions(grey: Array, x: Array, y: Array) -> Array:
    """Which way brightness rises at each place, as a complex number of length 1 or less."""
    height, width = grey.shape
    places, flat = y.clip(1, height - 1) * width + x.clip(1, width - 1), grey.ravel()
    here = flat.take(places, mode="clip").astype(np.float32)
    left, above = flat.take(places - 1, mode="clip"), flat.take(places - width, mode="clip")
    slope = here - left + 1j * (here - above)
    directions: Array = slope / np.maximum(np.abs(slope), 20)
    return directions
