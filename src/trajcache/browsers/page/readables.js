// What is read or checked is known by its label, column and row, never by its own text (rule 2).
import { childrenOf, classed, closest, holdersOfText, holds, isRendered, lineage, parentOf } from './dom.js';
import { ariaName, labelsOf } from './controls.js';
import { EDGE, ROW, repeats } from './rows.js';
import { DIALOG, MESSAGE, dialogOf, isMessage } from './sections.js';
import { CELL, TABLE, TABLE_ROW, cellsOf, columnOf, isHeaderRow } from './tables.js';
import { CONTROL, HEADING, piecesIn, piecesOf, textOf } from './text.js';
import { isWordy } from './words.js';

export const LIST = 'ul,ol,dl,[role=list],[role=listbox],[role=tree],[role=menu],[role=feed]';
export const READABLE = {
  page: 'body,html',
  dialog: DIALOG,
  message: MESSAGE,
  heading: HEADING,
  table: `${TABLE},tbody`,
  list: LIST,
  row: ROW,
  cell: CELL,
  region: 'main,section,form,fieldset,nav,aside,header,footer,[role=main],[role=region],[role=tabpanel]',
};

export function readKindOf(el) {
  const kind = Object.keys(READABLE).find(each => el.matches(READABLE[each]));
  if (kind) return kind;
  if (dialogOf(el) === el) return 'dialog';
  return piecesOf(el).length > 3 ? 'region' : 'text';
}

/** The label in a text such as "Total: 5". */
const ownLabel = el => /^([^:：\d]{2,40})[:：]\s/.exec(`${textOf(el)} `)?.[1] ?? '';

/** The label of something that is read. A text just before it is one unless it may be data. */
export function labelOf(el) {
  const spoken = ariaName(el) || labelsOf(el).map(label => textOf(label, inner => inner === el))[0];
  if (el.matches(`${HEADING},${ROW},${READABLE.page},${DIALOG}`)) return '';
  if (el.matches(`${READABLE.table},${LIST},${READABLE.region}`) || piecesOf(el).length > 3) {
    const caption = (el.localName === 'tbody' ? el.parentElement : el).querySelector(
      ':scope > caption, :scope > legend',
    );
    return caption ? textOf(caption) : (spoken ?? '');
  }
  if (spoken && spoken !== textOf(el)) return spoken;
  const column = columnOf(el);
  if (column) return column;
  if (!isMessage(el) && ownLabel(el)) return ownLabel(el);
  for (const branch of lineage(el).slice(0, 4)) {
    const parent = parentOf(branch);
    if (!parent || branch.matches(`${EDGE},${ROW}`) || isMessage(branch)) break;
    const siblings = childrenOf(parent);
    const at = siblings.indexOf(branch);
    const previous = siblings
      .slice(Math.max(0, at - 6), at)
      .findLast(node =>
        node.nodeType === 3
          ? isWordy(node.data)
          : node.nodeType === 1 && isRendered(node) && piecesOf(node).length,
      );
    if (!previous) continue;
    const pieces = piecesIn([previous], parent, 2);
    const [piece] = pieces;
    if (pieces.length !== 1 || piece.field || piece.text.length > 80 || closest(piece.el, `${CONTROL},h1`))
      break;
    const marked =
      /[:：]$/.test(piece.text) ||
      !!previous.matches?.('dt,th,label') ||
      (previous.nodeType === 1 && classed(previous, /^(label|key|term|caption)$/i));
    if (marked && !(previous.matches?.('th') && cellsOf(parent).length > 2)) return piece.text;
    const inRow = closest(parent, ROW) || repeats(parent);
    const isPair = piecesOf(parent).length <= 2 || previous.nodeType === 3 || previous.matches(HEADING);
    return !inRow &&
      isPair &&
      !/\d/.test(piece.text) &&
      (previous.nodeType === 3 || !parent.matches(EDGE) || previous.matches(HEADING))
      ? piece.text
      : '';
  }
  return '';
}

/** The elements that might have a label in which `key` is found. */
export function besideText(key) {
  const found = new Set();
  for (const holder of holdersOfText(key)) {
    for (const up of lineage(holder).slice(0, 3)) {
      if (up.matches(EDGE) && up !== holder) break;
      for (const near of [up, up.nextElementSibling, up.nextElementSibling?.nextElementSibling]) {
        const inside = near?.querySelectorAll('*') ?? [];
        if (near && inside.length <= 60) for (const el of [near, ...inside]) found.add(el);
        else if (near === holder) for (const el of near.children) found.add(el);
      }
    }
  }
  return [...found];
}

/** The rows or items that a `count` counts in `el`. */
export function itemsOf(el) {
  const rows = [...el.querySelectorAll(ROW)].filter(
    row => isRendered(row) && !row.matches('tfoot *') && !(row.matches(TABLE_ROW) && isHeaderRow(row)),
  );
  const outermost = rows.filter(row => {
    const outer = closest(parentOf(row), ROW);
    return !outer || outer === el || !holds(el, outer);
  });
  if (rows.length || el.matches(`${READABLE.table},${LIST}`))
    return el.matches('dl') ? [...el.querySelectorAll('dt')] : outermost;
  return el.localName === 'select' ? [...el.options] : [...el.children].filter(isRendered);
}
