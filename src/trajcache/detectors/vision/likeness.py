"""Whether a label reads the same in two screenshots, however it is coloured and smoothed."""

from typing import Literal

import numpy as np
from attrs import frozen

from trajcache.detectors.vision.boxes import Array, Box, spread

_NOISE = 22
"""Differences in brightness up to this are compression and dithering."""
_FADED = 0.7
_INKING = 0.16
"""How far, as a share of a stroke, a pixel may stray when a label has only changed colour."""
_MISFIT = 0.33
"""The same, when it is smoothed in another way."""
_NUDGES = np.linspace(-1, 1, 9, dtype=np.float32)[:, None, None]
_SOFTENINGS = (0, 0.06, 0.12, 0.18, 0.25)


@frozen
class Likeness:
    """``faded`` has another contrast. ``redrawn`` has like shapes, with ``misfit`` left over.

    One redrawn label may as well have a changed letter: that takes other labels to tell.
    """

    kind: Literal["same", "recoloured", "redrawn", "faded", "changed"]
    misfit: float = 0.0


def compare(then: Array, now: Array, framing: Array) -> Likeness:
    """Compare two views of one box. What ``framing`` marks, a caret or an underline may differ."""
    then, now = then.astype(np.float32), now.astype(np.float32)
    counted = ~framing
    if not counted.any():
        return Likeness("same")
    ink_then, ink_now = _ink(then, counted), _ink(now, counted)
    a, b = np.abs(ink_then), np.abs(ink_now)
    for ornament in (_caret, _underline):
        counted &= ~(ornament(a, b) | ornament(b, a))
        a, b = a * counted, b * counted
    if (np.abs(then - now) * counted).max() <= _NOISE or max(a.max(), b.max()) <= _NOISE:
        return Likeness("same")
    if min(a.max(), b.max()) <= _NOISE / 2:
        return Likeness("changed")
    gain = float(b.sum() / a.sum())
    if max(_stray(a, b), _stray(b, a)) <= _INKING:
        likeness = Likeness("recoloured")
    else:
        worst, usual = _misfit(a, b / gain)
        inked = a.max(0) > 0.3 * a.max()
        touched = spread(np.abs(a - b).max(0) > 4, 1, 0)
        if worst > min(_MISFIT, 0.07 + 3 * usual) or touched[inked].mean() < 0.5:
            return Likeness("changed")
        likeness = Likeness("redrawn", worst)
    inverted = (ink_then * ink_now).sum() < 0
    return likeness if inverted or _FADED < gain < 1 / _FADED else Likeness("faded")


def _ink(grey: Array, counted: Array) -> Array:
    """How much lighter each pixel is than the background, which is read around the rim."""
    rim = counted.copy()
    rim[1:-1, 1:-1] = False
    values = np.sort(grey[rim if rim.any() else counted])
    ink: Array = (grey - values[values.size // 2]) * counted
    return ink


def _solid(ink: Array) -> Array:
    solid: Array = ink > max(_NOISE, 0.3 * ink.max())
    return solid


def _feet(solid: Array) -> Array:
    """The lowest inked row of each column that has ink."""
    feet: Array = solid.shape[0] - 1 - solid[::-1].argmax(0)[solid.any(0)]
    return feet


def _caret(ink: Array, other: Array) -> Array:
    """A thin bar that only ``ink`` has. Unlike an l, it reaches below the letters beside it."""
    found = np.zeros(ink.shape, bool)
    solid, letters = _solid(ink), _solid(other)
    whole = Box.around(solid)
    if whole is None or whole.height < 8:
        return found
    rows = slice(whole.top + 1, whole.bottom - 1)
    bar = np.flatnonzero(solid[rows].all(0) & ~letters[rows].all(0))
    if not bar.size or bar[-1] - bar[0] > 2:
        return found
    letters[:, bar] = False
    if not letters.any() or _feet(solid[:, bar]).max() >= np.percentile(_feet(letters), 70) + 2:
        found[:, bar] = True
    return found


def _underline(ink: Array, other: Array) -> Array:
    """A line under the whole label that only ``ink`` has."""
    found = np.zeros(ink.shape, bool)
    letters = _solid(other)
    text = Box.around(letters)
    if text is None or text.width < 1.2 * text.height:
        return found
    cover = (ink[:, text.left : text.right] > _NOISE).mean(1)
    lines = (cover > 0.6) & (letters[:, text.left : text.right].mean(1) < 0.3)
    lines[: int(np.percentile(_feet(letters), 70)) + 1] = False
    if lines.sum() <= 3:
        found[lines] = True
    return found


def _stroke(ink: Array) -> Array:
    """For each column, how strong the letters around it are."""
    stroke: Array = np.maximum(spread(ink.max(0), 6, 0), 0.3 * ink.max())
    return stroke


def _stray(a: Array, b: Array) -> float:
    """How far ``b`` is from being ``a`` in other colours, pixel for pixel."""
    level = (a / a.max()).ravel()
    curves = np.stack([level, level * level], 1)
    fitted = curves @ np.linalg.lstsq(curves, b.ravel())[0]
    return float((np.abs(fitted.reshape(b.shape) - b).max(0) / _stroke(b)).max())


def _softened(ink: Array, by: float) -> Array:
    for axis in (0, 1):
        ink = ink + by * (np.roll(ink, 1, axis) + np.roll(ink, -1, axis) - 2 * ink)
    return ink


def _nudged(ink: Array, axis: int) -> Array:
    """Copies of ``ink``, moved along an axis by fractions of a pixel."""
    back, forth = np.roll(ink, -1, axis), np.roll(ink, 1, axis)
    copies: Array = ink + _NUDGES * (forth - back) / 2 + _NUDGES**2 * ((forth + back) / 2 - ink)
    return copies


def _misfit(a: Array, b: Array) -> tuple[float, float]:
    """The worst and the usual difference, once both are as sharp and each letter is lined up."""
    soft, sharp = sorted((_softened(np.pad(ink, 3), 0.25) for ink in (a, b)), key=np.linalg.norm)
    a = min(
        (_softened(sharp, by) for by in _SOFTENINGS),
        key=lambda ink: abs(np.linalg.norm(ink) - np.linalg.norm(soft)),
    )
    raised = _nudged(soft, 0)
    b = raised[np.abs(raised.sum(2) - a.sum(1)).sum(1).argmin()]
    both = np.maximum(a, b)
    misfit = spread(np.abs(_nudged(b, 1) - a).max(1), 2, 0).min(0) / _stroke(both)
    return float(misfit.max()), float(np.median(misfit[both.max(0) > 0.3 * _stroke(both)]))
