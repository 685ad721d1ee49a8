// A combobox whose input is unseen, or lies under the text of what is chosen, is worked through a box.
import {
  SEEN,
  allIn,
  boxOf,
  classed,
  closest,
  isFramed,
  isRendered,
  isWidgetSized,
  lineage,
  pathUpTo,
  presenceOf,
  remembered,
  takeWhile,
} from './dom.js';
import { INPUT, wordyPiecesOf } from './text.js';

export const COMBO = 'input[role=combobox]';

function overlap(a, b) {
  const [one, two] = [boxOf(a), boxOf(b)];
  return one.left < two.right && two.left < one.right && one.top < two.bottom && two.top < one.bottom;
}

/** The box that shows the choice of such a combobox, or null for any other element. */
export const shellOf = remembered(el => {
  if (!el.matches(COMBO) || !el.checkVisibility()) return null;
  const isItsOwn = box =>
    isWidgetSized(boxOf(box)) &&
    allIn(box, INPUT).filter(isRendered).length === 1 &&
    !box.querySelector('label');
  const shell = takeWhile(lineage(el).slice(1, 5), isItsOwn).find(
    box => presenceOf(box) === SEEN && (wordyPiecesOf(box).length > 0 || isFramed(box)),
  );
  if (!shell) return null;
  const isUnder = piece => piece.el !== shell && overlap(piece.el, el);
  return presenceOf(el) !== SEEN || wordyPiecesOf(shell).some(isUnder) ? shell : null;
});

/** Whether `hit`, in a `shell`, may clear the choice or take a tag away. */
export const isItsIcon = (hit, shell) =>
  pathUpTo(hit, shell).some(up => !!closest(up, 'svg,i') || classed(up, /^(clear|close|remove|delete)$/i));
