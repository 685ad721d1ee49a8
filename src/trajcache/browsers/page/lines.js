// Rule 6: what names a row that has none of the instruction's texts, so that it need not be pinned.
import { anchorAt } from './anchoring.js';
import { isClickable } from './controls.js';
import { placeOf, textsInLinesBeside } from './places.js';
import { isSure } from './rows.js';
import { columnOf } from './tables.js';
import { isRead, rowsFor } from './targets.js';
import { CHECKBOX, FIELD } from './text.js';
import { hasDigit, isWordy, wordsOf } from './words.js';

/** The text that opens `row`, if that labels the input `el` in a form and names no record. */
function labelOfLine(row, el) {
  const [first, ...others] = row.pieces.filter(piece => !piece.field && !isClickable(piece.el));
  if (!first || first !== row.texts[0] || hasDigit(first.text)) return null;
  const takesAValue = el.matches(`${FIELD},select`);
  if (takesAValue && /^(field|column)$/i.test(columnOf(first.el))) return first;
  if (others.some(piece => isWordy(piece.text))) return null;
  if (/[:：]$/.test(first.text)) return takesAValue || el.matches(CHECKBOX) ? first : null;
  const inItsMarkup = wordsOf(`${el.name} ${el.id}`);
  const isItsName = isWordy(first.text) && wordsOf(first.text).every(word => inItsMarkup.includes(word));
  return takesAValue && isItsName && !columnOf(first.el) ? first : null;
}

/** The texts of `row` that say which it is: a form's label, and what a field holds, such as a key. */
function namesInRow(row, el, says) {
  const isSaid = piece => piece.field && piece.el.matches(FIELD) && says.saysAllOf(piece.text);
  return [labelOfLine(row, el), ...row.pieces.filter(isSaid)].filter(Boolean);
}

/** Row anchors for `el`, the best first. There are none where the instruction asks for a judgement. */
export function lineAnchorsOf(el, target, says) {
  if (says.terms.judged) return [];
  const [row] = rowsFor(el, target);
  const own = isSure(row) && !isRead(target) ? namesInRow(row, el, says) : [];
  const beside = textsInLinesBeside(el).filter(
    ({ text }) => says.hasValue(text) && says.saysAllOf(text) && !says.isExpected(text),
  );
  return [
    ...beside.map(({ text, place }) => anchorAt('row', text, place)),
    ...own.map(piece => anchorAt('row', piece.text, placeOf(piece, row))),
  ];
}
