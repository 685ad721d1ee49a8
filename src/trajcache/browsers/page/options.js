// The lines of a list that has dropped down, which need no role to be its options.
import {
  boxOf,
  classed,
  closest,
  holds,
  isBold,
  isSideBySide,
  lineage,
  parentOf,
  pathUpTo,
  styleOf,
} from './dom.js';
import { isClickable } from './controls.js';
import { looksLike, neighboursOf } from './likeness.js';
import { dialogOf } from './sections.js';
import { HEADING, wordyPiecesOf } from './text.js';

/** Whether `el` is in a box that floats over a part of the page, and is neither a dialog nor the page. */
function hasDroppedDown(el) {
  const floats = box =>
    /absolute|fixed/.test(styleOf(box).position) &&
    !holds(box, dialogOf(el)) &&
    boxOf(box).width * boxOf(box).height < innerWidth * innerHeight * 0.5;
  return lineage(el).slice(1, 11).some(floats);
}

/** Whether `el` may stand for what was recorded as an option. A link elsewhere of the same name may not. */
export const mayBeAnOption = el =>
  !!closest(el, '[role=option],[role=listbox],[role=menu]') || hasDroppedDown(el);

const textBoxOf = line => wordyPiecesOf(line)[0].el;
const isALine = box =>
  wordyPiecesOf(box).length === 1 && isClickable(textBoxOf(box)) && !closest(textBoxOf(box), HEADING);

/** The line that `el` is in such a list, or null. */
export function droppedLineOf(el) {
  const isOneOfSeveral = box =>
    isALine(box) &&
    neighboursOf(box).some(other => looksLike(box, other) && isALine(other) && !isSideBySide(box, other));
  const line = lineage(el).slice(0, 4).find(isOneOfSeveral);
  return line && hasDroppedDown(line) ? line : null;
}

/** Whether `el` is in a line that is set just as `line` is, and so is no title over it. */
export function isInALineLike(line, el) {
  const other = lineage(el).find(up => parentOf(up) === parentOf(line));
  if (!other || !looksLike(other, line) || !isALine(other)) return false;
  const [text, own] = [textBoxOf(other), textBoxOf(line)];
  const indentOf = box => boxOf(box).left + Number.parseFloat(styleOf(box).paddingLeft);
  const isChosen = pathUpTo(text, parentOf(other)).some(
    up => up.ariaSelected === 'true' || classed(up, /^selected$/i),
  );
  return indentOf(text) === indentOf(own) && (isChosen || isBold(text) === isBold(own));
}
