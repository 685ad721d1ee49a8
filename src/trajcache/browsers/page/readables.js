// What is read or checked is known by its label, column and row, never by its own text (rule 2).
import {
  classed,
  closest,
  holds,
  isElement,
  isRendered,
  isSideBySide,
  lineage,
  nodesBeside,
  parentOf,
  remembered,
  styleOf,
  takeWhile,
} from './dom.js';
import { NAVIGATION, ariaName, labelsOf } from './controls.js';
import { EDGE, ROW, holdsRows, isSure, rowsOf } from './rows.js';
import { DIALOG, MESSAGE, dialogOf, isMessage } from './sections.js';
import { CELL, TABLE, TABLE_ROW, columnOf, isHeaderRow } from './tables.js';
import { CONTROL, HEADING, piecesOf, textOf, wordyPiecesOf } from './text.js';
import { hasDigit } from './words.js';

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

/** Whether `el` is a row that has no markup to say so. */
export const isBareRow = el =>
  wordyPiecesOf(el).length > 1 && rowsOf(el, false).some(row => row.el === el && isSure(row));

export function readKindOf(el) {
  const kind = Object.keys(READABLE).find(each => el.matches(READABLE[each]));
  if (kind) return kind;
  if (dialogOf(el) === el) return 'dialog';
  if (holdsRows(el)) return 'list';
  if (isBareRow(el) && !labelOf(el)) return 'row';
  return piecesOf(el).length > 3 ? 'region' : 'text';
}

/** Whether a list or table holds data: it is no menu or message, and does not lay out the page. */
export const holdsData = el =>
  !closest(el, `${NAVIGATION},header,footer`) &&
  !lineage(el).slice(0, 3).some(isMessage) &&
  !el.querySelector('h1') &&
  !(el.localName === 'table' && el.querySelector('table'));

/**
 * `by` is what makes a text the label: markup or a colon, the header of the column, the start of the
 * element's own text, being the only other text in its box, or no more than standing next to it.
 * @typedef {{text: string, by: 'markup'|'column'|'inside'|'pair'|'order'|''}} Label
 */

/** @type {Label} */
const NO_LABEL = { text: '', by: '' };

/** The text of a node that could be a label, or "". */
function labelTextOf(node) {
  const pieces = wordyPiecesOf(node).filter(piece => !closest(piece.el, 'button'));
  const isShort = pieces.length === 1 && pieces[0].text.length <= 80;
  return isShort && !closest(pieces[0].el, `${CONTROL},h1`) ? pieces[0].text : '';
}

const isMarkedAsLabel = (node, text) =>
  /[:：]$/.test(text) ||
  (isElement(node) && (node.matches('dt,label') || classed(node, /^(label|key|term|caption)$/i))) ||
  (node.localName === 'th' && node.parentElement.cells.length === 2);

/** The nodes with text on one side of `branch`, nearest first. In a grid or between breaks, those on its line. */
function wordedBeside(branch, step) {
  const isGrid =
    /grid/.test(styleOf(parentOf(branch)).display) &&
    nodesBeside(branch, -step, 2).concat(nodesBeside(branch, step, 2)).length > 1;
  const isWithIt = node => (isGrid ? isSideBySide(node, branch) : node.localName !== 'hr');
  const isWorded = node => wordyPiecesOf(node).some(piece => !closest(piece.el, 'button'));
  return takeWhile(nodesBeside(branch, step, 6), isWithIt).filter(isWorded);
}

/** @returns {Label} */
function labelBeside(el) {
  for (const branch of takeWhile(
    lineage(el).slice(0, 5),
    up => !up.matches(`${EDGE},${ROW}`) && !isMessage(up),
  )) {
    const [before, after] = [wordedBeside(branch, -1), wordedBeside(branch, 1)];
    const node = before[0] ?? after[0];
    if (!node) continue;
    const text = labelTextOf(node);
    if (!text) break;
    if (before.length && isMarkedAsLabel(node, text)) return { text, by: 'markup' };
    const isPair = before.length + after.length === 1 && !parentOf(branch).matches(EDGE);
    const introducesIt = before.length > 0 && (!isElement(node) || node.matches(HEADING));
    return {
      text,
      by: (isPair || introducesIt) && !hasDigit(text) && !el.matches(HEADING) ? 'pair' : 'order',
    };
  }
  return NO_LABEL;
}

/** @type {(el: any) => Label} */
export const labellingOf = remembered(el => {
  if (el.matches(`h1,${TABLE_ROW},${READABLE.page},${DIALOG}`)) return NO_LABEL;
  const spoken = ariaName(el) || labelsOf(el).map(label => textOf(label, inner => inner === el))[0];
  if (el.matches(`${READABLE.table},${LIST},${READABLE.region}`) || piecesOf(el).length > 3) {
    const first = (el.localName === 'tbody' ? el.parentElement : el).firstElementChild;
    const text = first?.matches('caption,legend') ? textOf(first) : spoken;
    return text && !el.matches(ROW) ? { text, by: 'markup' } : NO_LABEL;
  }
  if (spoken && spoken !== textOf(el) && !el.matches(`${HEADING},${ROW}`))
    return { text: spoken, by: 'markup' };
  if (columnOf(el)) return { text: columnOf(el), by: 'column' };
  const [, own] = /^([^:：\d]{2,40})(?::\s|：)\s*\S/.exec(textOf(el)) ?? [];
  const pieces = wordyPiecesOf(el);
  const isOneFact = pieces.length === 1 || (/[:：]$/.test(pieces[0]?.text) && pieces.length === 2);
  return own && isOneFact && !isMessage(el) && !el.matches(HEADING)
    ? { text: own, by: 'inside' }
    : labelBeside(el);
});

/** The label of something that is read, unless that is only a guess. */
export const labelOf = el => (labellingOf(el).by === 'order' ? '' : labellingOf(el).text);

/** The elements close enough to one of `holders` to be labelled by it or to share its row. */
export function elementsNear(holders, reach) {
  const found = new Set();
  const isSmall = node =>
    isElement(node) && !node.matches(EDGE) && node.getElementsByTagName('*').length <= 150;
  const add = el => {
    if (found.has(el)) return;
    found.add(el);
    for (const child of [...el.children, ...(el.shadowRoot?.children ?? [])]) add(child);
  };
  for (const holder of holders) {
    const boxes = takeWhile(lineage(holder).slice(0, reach), isSmall);
    const near = boxes.length
      ? [boxes.at(-1), ...[-1, 1].flatMap(step => nodesBeside(boxes.at(-1), step, reach * 2))]
      : holder.children;
    for (const el of [...near].filter(isSmall)) add(el);
  }
  return [...found];
}

/** The rows or items that a `count` counts in `el`. */
export function itemsOf(el) {
  if (el.matches('select,dl')) return [...el.querySelectorAll('option,dt')];
  const isCounted = row => isRendered(row) && !row.matches('tfoot *') && !isHeaderRow(row);
  // One cell across the table, such as "No results", is a note about the rows.
  const isNote = row => row.cells?.length === 1 && row.cells[0].colSpan > 1;
  const isOutermost = row => {
    const outer = closest(parentOf(row), ROW);
    return !outer || outer === el || !holds(el, outer);
  };
  const isList = el.matches(`${READABLE.table},${LIST}`);
  const rows = [...el.querySelectorAll(ROW)].filter(
    row => isCounted(row) && isOutermost(row) && !isNote(row),
  );
  return isList || (rows.length && !holdsRows(el)) ? rows : [...el.children].filter(isCounted);
}
