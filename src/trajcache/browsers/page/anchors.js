// Rule 3: whether the texts that an instruction called for are around an element.
import {
  all,
  closest,
  holdersOfText,
  holds,
  isRendered,
  lineage,
  parentOf,
  pathUpTo,
  takeWhile,
} from './dom.js';
import { NAVIGATION, ariaName, isClickable, namesOf } from './controls.js';
import { hasLikeNeighbour, isNamedAsItem } from './likeness.js';
import { hasRank, isInALineBeside, isRank, sortAlone, standsAt, textsInLinesBeside } from './places.js';
import { labellingOf } from './readables.js';
import { ROW, repeats, rowsOf } from './rows.js';
import { dialogOf, isMessage, questionOf, sectionOf } from './sections.js';
import { columnOf, headersOf } from './tables.js';
import { anchorsIn, isByHand, isRead, rowsFor } from './targets.js';
import { piecesOf, spellingsOf, textOf } from './text.js';
import { containing, equalTo, fold, foldName, isWordy, keysOf, tidy } from './words.js';

/** What a row anchor's place may end in: the text runs on in the next cell, or it groups the row. */
export const AND_THE_NEXT = ' and the next';
export const OF_AN_OUTER_ROW = ' of an outer row';

/** An `aria-label` such as "Delete Ann Lee" on a button that reads "Delete" speaks of its row. */
export function spokenRowOf(el) {
  const text = ariaName(el);
  return text && text !== tidy(el.textContent) && isWordy(el.textContent) ? [{ text, parts: [], el }] : [];
}

/** The texts of the rows that `el` is in, unless it was recorded as being in none that matters. */
export function rowPiecesOf(el, target) {
  const matters = isByHand(target) || !!target.among || anchorsIn(target, 'row').length > 0;
  return matters ? [...rowsFor(el, target).flatMap(row => row.pieces), ...spokenRowOf(el)] : [];
}

export const pieceAfter = (piece, row) => row.texts[row.texts.indexOf(piece) + 1];

/** A text together with the one after it, as a first name and a surname are read. */
export const joinedWithNext = (piece, row) => `${piece.text} ${pieceAfter(piece, row)?.text ?? ''}`;

function looseRowTest(anchor, target) {
  const isIn = containing(anchor.text);
  return el => {
    const texts = [...rowPiecesOf(el, target).map(piece => piece.text), textOf(el)];
    return isIn(texts.join(' ')) || (!!closest(el, ROW) && isIn(textOf(closest(el, ROW))));
  };
}

function rowTest(anchor, target, folding) {
  if (anchor.loose) return looseRowTest(anchor, target);
  const equal = equalTo(anchor.text, folding);
  const fits = piece => spellingsOf(piece).some(equal);
  const column = anchor.column ?? '';
  if (isInALineBeside(column))
    return el => textsInLinesBeside(el).some(({ text, place }) => place === column && equal(text));
  if (isByHand(target)) return el => rowPiecesOf(el, target).some(fits);
  if (!column) return el => spokenRowOf(el).some(fits) || !!rowsFor(el, target)[0]?.pieces.some(fits);
  const place = column.replace(OF_AN_OUTER_ROW, '').replace(AND_THE_NEXT, '');
  const namesItself = !isRead(target) && fold(anchor.text) === fold(target.name ?? '');
  const isIn = row =>
    (namesItself ? row.texts : row.pieces).some(piece => {
      const text = column.includes(AND_THE_NEXT)
        ? equal(joinedWithNext(piece, row)) && piece.text
        : spellingsOf(piece).find(equal);
      return !!text && standsAt(place, piece, text, row);
    });
  if (column.endsWith(OF_AN_OUTER_ROW)) return el => rowsFor(el, target).slice(1).some(isIn);
  return el => rowsFor(el, target).slice(0, 1).some(isIn);
}

function columnTest(anchor, target) {
  const equal = anchor.loose ? containing(anchor.text) : equalTo(anchor.text, foldName);
  if (isRank(anchor.text))
    return el =>
      rowsFor(el, target)
        .slice(0, 1)
        .some(row => hasRank(anchor.text, el, row));
  if (target.kind === 'table') return el => headersOf(el.closest('table') ?? el).some(equal);
  return el => equal(columnOf(el)) || anchor.text === sortAlone(textOf(el));
}

function sectionTest(anchor) {
  const equal = anchor.loose ? containing(anchor.text) : equalTo(anchor.text, foldName);
  const isInsideIt = el =>
    lineage(el)
      .slice(1, -2)
      .some(up => up.matches('section,form,fieldset,[role]') && equal(textOf(up)));
  return el => !!sectionOf(el, title => spellingsOf(title).some(equal)) || (!!anchor.loose && isInsideIt(el));
}

const CHOSEN = '[aria-current]:not([aria-current=false]),[aria-selected=true],.active,.selected';

/** Whether `piece` is in some list's item that `el` is not in. A labelled fact is no item, nor is the chosen one. */
function isInAnotherRow(piece, el) {
  const boxes = takeWhile(lineage(piece.el), up => !holds(up, el));
  const isFact =
    /markup|inside|pair/.test(labellingOf(piece.el).by) &&
    (rowsOf(piece.el, false)[0]?.texts.length ?? 0) <= 2;
  const isItem = box =>
    box.matches(`${ROW},${NAVIGATION}`) ||
    hasLikeNeighbour(box) ||
    (repeats(box) && (isClickable(box) || isNamedAsItem(box)));
  return (
    !isFact &&
    !piece.field &&
    !boxes.some(box => box.matches(CHOSEN)) &&
    boxes.some(box => isItem(box) && !box.querySelector('h1'))
  );
}

/** The pieces that may have `pattern` and speak of the whole page: a name at the top of its details. */
export function nearPieces(el, pattern) {
  const [key = /\S/] = keysOf(pattern);
  const fields = all('input,textarea').filter(
    field => key.test(field.value) && field.type !== 'search' && !columnOf(field),
  );
  const holders = [...holdersOfText(key).slice(0, 200), ...fields].filter(isRendered);
  const boxes = new Set(holders.flatMap(holder => [holder, parentOf(holder)]));
  const pieces = [...boxes].flatMap(box =>
    piecesOf(box).filter(piece => piece.el === box && key.test(piece.text)),
  );
  const isStretchOfAnother = piece =>
    pieces.some(other => other.el === parentOf(piece.el) && other.text.includes(piece.text));
  return pieces.filter(
    piece =>
      !holds(el, piece.el) &&
      dialogOf(piece.el) === dialogOf(el) &&
      !isStretchOfAnother(piece) &&
      !isInAnotherRow(piece, el) &&
      !pathUpTo(piece.el, document.body).some(isMessage),
  );
}

/** The label that says what a near text is: "Customer" is not "Referrer". */
export function nearLabelOf(piece) {
  if (piece.field) return namesOf(piece.el).name;
  const { text, by } = labellingOf(piece.el);
  return /markup|pair|column/.test(by) ? text : '';
}

function nearTest(anchor) {
  const equal = anchor.loose ? containing(anchor.text) : equalTo(anchor.text, foldName);
  const isLabelledSo = equalTo(anchor.column ?? '', foldName);
  const fits = piece => spellingsOf(piece).some(equal);
  return el =>
    !!sectionOf(el, fits) ||
    nearPieces(el, anchor.text).some(
      piece => fits(piece) && (anchor.loose || isLabelledSo(nearLabelOf(piece))),
    );
}

/** A test of whether `anchor` is found around an element. A row's text is compared after `folding`. */
export function anchorTest(anchor, target, folding = fold) {
  if (anchor.part === 'row') return rowTest(anchor, target, folding);
  if (anchor.part === 'column') return columnTest(anchor, target);
  if (anchor.part === 'section') return sectionTest(anchor);
  if (anchor.part === 'near') return nearTest(anchor);
  const equal = anchor.loose ? containing(anchor.text) : equalTo(anchor.text, foldName);
  if (anchor.part === 'frame') return () => (target.outer ?? []).some(equal);
  return el => !!dialogOf(el) && questionOf(dialogOf(el)).all.some(equal);
}

/** A test of whether an element is in a dialog only if the target was, and in one that asks nothing new. */
export function dialogTest(target) {
  const known = anchorsIn(target, 'dialog').map(anchor => equalTo(anchor.text, foldName));
  return el => {
    if (isByHand(target) || target.kind === 'page') return true;
    const dialog = dialogOf(el);
    if (!dialog || !target.in_dialog) return !dialog === !target.in_dialog;
    return isRead(target) || questionOf(dialog).asked.every(question => known.some(equal => equal(question)));
  };
}
