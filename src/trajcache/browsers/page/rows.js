// Which row or card an element belongs to, with or without markup that says so.
import {
  boxOf,
  classed,
  closest,
  countOf,
  firstClass,
  fitsHint,
  holds,
  isElement,
  isFramed,
  isRendered,
  isSideBySide,
  lineage,
  nodesBeside,
  nodesOf,
  parentOf,
  pathUpTo,
  remembered,
  styleOf,
  takeWhile,
} from './dom.js';
import { isCard, isClickable, labelsOf } from './controls.js';
import {
  hasLikeNeighbour,
  hasTwin,
  isBuiltLike,
  isNamedAsItem,
  looksLike,
  neighboursOf,
} from './likeness.js';
import { dialogOf } from './sections.js';
import { CELL, TABLE, TABLE_ROW, cellsOf, columnsAround, isHeaderRow } from './tables.js';
import { FIELD, HEADING, MANY, piecesIn, piecesOf, wordyPiecesOf } from './text.js';
import { isWordy } from './words.js';

/**
 * `texts` are all of a row's own texts, and `pieces` those of them that are not the element's.
 * `by` is what shows it to be a row: its markup, a twin of the element in the next one, a neighbour
 * of the same build, a line in a flat list, or, if it stands alone, its looks or nothing at all.
 * @typedef {{el: any, texts: any[], pieces: any[], by: 'markup'|'twin'|'build'|'line'|'looks'|'nothing'}} Row
 */

export const ROW = `${TABLE_ROW},li,article,[role=listitem],[role=article],[role=option],[role=treeitem]`;
export const EDGE = 'html,body,main,dialog,[role=main],[role=dialog],[role=alertdialog]';
const NEVER_A_ROW = `${CELL},${TABLE},tbody,thead,tfoot,ul,ol,fieldset,label,nav,header,footer,aside,slot`;

/** Whether `el` is one of several with the same markup. */
export const repeats = remembered(el =>
  neighboursOf(el).some(other => looksLike(el, other) && isWordy(other.textContent)),
);

const isOwn = (piece, el) => holds(el, piece.el) || labelsOf(el).some(label => holds(label, piece.el));

/** A button's words and a field's label are in every row, and say nothing of this one. */
export const isFurniture = piece =>
  !isWordy(piece.text) ||
  !!closest(piece.el, 'summary:not(:has(*))') ||
  isPlainButton(closest(piece.el, 'button')) ||
  !!closest(piece.el, 'label')?.control?.matches(`${FIELD},select`);
const isPlainButton = button => !!button && wordyPiecesOf(button).length < 2;

/** @returns {Row} */
function rowFrom(box, texts, el, by) {
  const isWhole = box === el && by !== 'line';
  return { el: box, texts, pieces: texts.filter(piece => isWhole || !isOwn(piece, el)), by };
}

// Rows that are boxes.

/** A table's row that holds a page's columns, and not a record. */
function isLayout(box) {
  if (box.querySelector('h1')) return true;
  if (box.localName !== 'tr' || columnsAround(box.cells[0] ?? box).length) return false;
  const hasManyTexts = cell => piecesOf(cell).filter(piece => !isClickable(piece.el)).length > 4;
  const isCrowded = !!box.querySelector('table,fieldset,h2') || cellsOf(box).some(hasManyTexts);
  return isCrowded && !hasLikeNeighbour(box);
}

/** Whether `piece` may be a control beside `el`, such as "Edit" beside "Delete". */
const isFellow = (piece, el) =>
  isClickable(piece.el) ||
  (!isClickable(el) && parentOf(piece.el) === parentOf(el) && looksLike(piece.el, el));

/** What shows that `box`, which has the texts `pieces` besides those of `el`, is a row. */
function evidenceOfRow(box, pieces, el, isControl) {
  const data = pieces.filter(piece => !isFurniture(piece));
  if (!data.length || box.matches(NEVER_A_ROW) || isHeaderRow(box)) return null;
  if (box.matches(ROW) && !isLayout(box)) return 'markup';
  const twin = isControl && neighboursOf(box).find(other => hasTwin(other, el));
  const isInTwin = piece => piecesOf(twin).some(other => other.text === piece.text);
  if (twin && box.matches(ROW)) return 'markup';
  if (twin) return data.some(piece => !isFellow(piece, el) || !isInTwin(piece)) ? 'twin' : null;
  const isToolbar = isControl && data.every(piece => isFellow(piece, el)) && data.length < 3;
  return !isToolbar && piecesOf(box).length <= MANY && hasLikeNeighbour(box) && !box.querySelector('h1')
    ? 'build'
    : null;
}

/** The texts of `box`, less those of the rows inside it: replies, children, and the peers of `inner`. */
function ownTextsOf(box, el, inner) {
  const isPeerOfInner = up =>
    !!inner &&
    parentOf(up) === parentOf(inner.el) &&
    (inner.by === 'line' || up.localName === inner.el.localName);
  const isChildRow = up =>
    !holds(up, el) &&
    (up.matches(ROW) || looksLike(up, box)) &&
    ((up.matches(ROW) && up.localName === box.localName && !holds(up, wordyPiecesOf(box)[0]?.el)) ||
      (countOf(up) > 0 && isClickable(el) && hasTwin(up, el)));
  const isApart = remembered(up => isPeerOfInner(up) || isChildRow(up));
  return piecesOf(box).filter(
    piece =>
      !pathUpTo(piece.el, box).some(isApart) && !(inner?.by === 'line' && piece.el === parentOf(inner.el)),
  );
}

// Rows that are stretches of a flat list: name, button, name, button.

const REACH = 24;
const isBreak = node => isElement(node) && node.matches('br,hr');

/** The nodes on each side of `branch` up to the next twin of `el`, and whether there is one. */
function runAround(branch, el, isControl) {
  const [before, after] = [-1, 1].map(step => {
    const near = nodesBeside(branch, step, REACH);
    const nodes = takeWhile(near, node => !(isControl && hasTwin(node, el)));
    return { nodes, twin: near[nodes.length] };
  });
  return { before, after, isTwinned: !!(before.twin || after.twin) };
}

/** Those of the run that share a line with `branch`, if lines are what parts this list. */
function lineOf(branch, { before, after, isTwinned }) {
  const hasBreaks = [...before.nodes, ...after.nodes].some(isBreak);
  const isCrowded = [before.twin, after.twin].some(twin => twin && isSideBySide(twin, branch));
  if (isCrowded || !(hasBreaks || isTwinned || /grid/.test(styleOf(parentOf(branch)).display)))
    return [[], []];
  const isOnIt = node =>
    !isBreak(node) && (!boxOf(node).height || isSideBySide(node, branch) || (hasBreaks && isInFlow(node)));
  return [before, after].map(side => takeWhile(side.nodes, isOnIt));
}
const isInFlow = node => !isElement(node) || /^inline/.test(styleOf(node).display);

/** Those of the run that go with `branch` by order: text leads its control, unless the list opens with one. */
function stretchOf(branch, el, { before, after }) {
  const nodes = nodesOf(parentOf(branch));
  const first = nodes.find(node => node === branch || hasTwin(node, el));
  const isText = node => !node.matches?.('h1') && wordyPiecesOf(node).some(piece => !isFurniture(piece));
  const leads = nodesBeside(first, -1, REACH).some(isText);
  const side = (leads ? before : after).nodes;
  const end = side.findIndex(node => node.matches?.(`hr,${HEADING}`));
  // A row that has lost its control runs into the next. It shows as a start where the shortest row has ended.
  const lengths = [before, after].filter(each => each.twin).map(each => each.nodes.length);
  const shortest = Math.min(...lengths, leads ? nodesBeside(first, -1, REACH).length : REACH);
  const [start, surplus] = [side[shortest - 1], side.at(-1)];
  const runsOn =
    side.length > shortest && start?.nodeName === surplus.nodeName && start.className === surplus.className;
  const kept = side.slice(0, end >= 0 ? end + Number(leads) : runsOn ? shortest : side.length);
  return leads ? [kept, []] : [[], kept];
}

function flatRowOf(branch, el, isControl) {
  const parent = parentOf(branch);
  if (!parent || branch.matches(`${CELL},li`) || countOf(parent) < 2) return null;
  const run = runAround(branch, el, isControl);
  const rowOfNodes = sides => {
    const [before, after] = sides;
    const nodes = [...before.toReversed(), branch, ...after];
    const row = rowFrom(
      branch,
      nodes.flatMap(node => piecesIn([node], parent, MANY)),
      el,
      'line',
    );
    return row.pieces.some(piece => !isFurniture(piece) && !holds(branch, piece.el)) ? row : null;
  };
  return rowOfNodes(lineOf(branch, run)) ?? (run.isTwinned ? rowOfNodes(stretchOf(branch, el, run)) : null);
}

// A row with no neighbours.

const isOneLine = box => {
  const nodes = nodesOf(box).filter(node => boxOf(node).height);
  return nodes.every(node => isSideBySide(node, nodes[0]));
};

/** The smallest box around `el` that could be a row, grown while what it gains clearly goes with it. */
function loneRowOf(el, hint) {
  const isSmall = box =>
    !box.matches(`${EDGE},fieldset,${CELL}`) &&
    (box.localName !== 'form' || isOneLine(box)) &&
    piecesOf(box).length <= 20 &&
    !box.querySelector(`h1,${TABLE}`) &&
    ![...box.children].some(isHeaderRow);
  const isItem = box => isNamedAsItem(box) || isFramed(box);
  const boxes = takeWhile(lineage(el).slice(isCard(el) ? 0 : 1, 7), isSmall);
  const isInAnItem = (piece, box) => pathUpTo(piece.el, box).some(up => up.matches(ROW) && !holds(up, el));
  const rowAt = box =>
    rowFrom(
      box,
      ownTextsOf(box, el).filter(piece => !isInAnItem(piece, box)),
      el,
      'nothing',
    );
  const hasData = box => rowAt(box).pieces.some(piece => !isFurniture(piece) && !isFellow(piece, el));
  const hinted = boxes.find(box => /^\w+\./.test(hint) && fitsHint(box, hint) && hasData(box));
  const start = Math.max(boxes.findIndex(hasData), 0);
  let box = hinted ?? boxes[start];
  for (const up of hinted ? [] : boxes.slice(start + 1)) {
    const opensWithATitle = !!closest(wordyPiecesOf(up)[0]?.el, HEADING) && !box.querySelector(HEADING);
    const addsNothing = piecesOf(up).length === piecesOf(box).length;
    if (isItem(box) || !(addsNothing || isOneLine(up) || isItem(up) || opensWithATitle)) break;
    if (!addsNothing || isItem(up)) box = up;
  }
  if (!box) return null;
  const row = rowAt(box);
  const data = row.pieces.filter(piece => !isFurniture(piece) && !isFellow(piece, el));
  const list = parentOf(box);
  const isOnlyChild =
    !list.matches(EDGE) && [...list.children].every(other => other === box || isHeaderRow(other));
  const isOnlyItem =
    isOnlyChild && isOneLine(box) && row.pieces.filter(piece => !isFurniture(piece)).length > 2;
  const isRecord =
    (data.length > 0 && isNamedAsItem(box)) || (data.length > 1 && isFramed(box)) || isOnlyItem;
  return { ...row, by: /** @type {any} */ (isRecord ? 'looks' : 'nothing') };
}

function rowsAround(el, isControl) {
  const rows = [];
  const dialog = dialogOf(el);
  for (const box of takeWhile(lineage(el), up => !up.matches(EDGE)).filter(up => up !== dialog)) {
    const mayBeWhole =
      box !== el || (isControl ? isCard(el) : wordyPiecesOf(el).length > 1 || el.matches(ROW));
    const couldBeARow =
      mayBeWhole && !box.matches(NEVER_A_ROW) && (box.matches(ROW) || neighboursOf(box).length > 0);
    const row = couldBeARow && rowFrom(box, ownTextsOf(box, el, rows.at(-1)), el, 'nothing');
    const by = row && evidenceOfRow(box, row.pieces, el, isControl);
    const isCell = () => !rows.length && piecesOf(box).length <= 6 && !hasLikeNeighbour(box);
    const found = by ? { ...row, by } : isCell() && flatRowOf(box, el, isControl);
    if (found) rows.push(found);
  }
  return rows;
}

const rowsOfControl = remembered(el => rowsAround(el, true));
const rowsOfText = remembered(el => rowsAround(el, false));

/**
 * The rows that hold `el`, innermost first: the first is its row, and the others group that one.
 * Where nothing repeats, it is the box that could be a list's only row. `hint` is a selector for that.
 * @returns {Row[]}
 */
export function rowsOf(el, isControl = true, hint = '') {
  const rows = isControl ? rowsOfControl(el) : rowsOfText(el);
  return rows.length || el.matches(EDGE) ? rows : [loneRowOf(el, hint)].filter(Boolean);
}

/** Whether anything shows that `row` is one. */
export const isSure = row => !!row && row.by !== 'nothing';

/** Whether the children of `el` are the rows of a list. */
export const holdsRows = remembered(el => {
  const items = [el.children[0], el.children[1], el.children[2]].filter(item => item && !isHeaderRow(item));
  const isRow = item => {
    const [row] = wordyPiecesOf(item).length > 1 ? rowsOf(wordyPiecesOf(item)[0].el, false) : [];
    return hasLikeNeighbour(item) || (row?.el === item && isSure(row));
  };
  const isLine = item => wordyPiecesOf(item).length === 1 && rowsOf(item, false)[0]?.by === 'line';
  return items.some(isRow) || items.some(isLine);
});

/** The boxes with the same markup as `box` in its list, or in the lines of its grid. */
function boxesLike(box) {
  const isPeer = other =>
    other.localName === box.localName &&
    (box.matches(ROW) || looksLike(box, other) || countOf(other) === countOf(box));
  const parent = parentOf(box);
  const isNextLine = other =>
    firstClass(box) !== '' && !!other.firstElementChild && isBuiltLike(box, other.firstElementChild);
  const lines = neighboursOf(parent).some(isNextLine) ? [...parent.parentNode.children] : [box.parentNode];
  return lines
    .flatMap(line => [...line.children].filter(isPeer))
    .filter(peer => isRendered(peer) && !isHeaderRow(peer));
}

/** The items of the list in which `el` is one choice, or none. A flat list is given whole. */
export function peersOf(el, isControl = true) {
  const [row] = rowsOf(el, isControl);
  if (isSure(row))
    return row.by === 'line' ? [parentOf(row.el)] : row.by === 'looks' ? [row.el] : boxesLike(row.el);
  const tag = CSS.escape(el.localName);
  const isItem = box =>
    (box.matches(ROW) && !isLayout(box)) ||
    neighboursOf(box).some(other => looksLike(box, other) && (box === el || !!other.querySelector(tag)));
  const item = takeWhile(
    lineage(el).slice(0, 5),
    box => !box.matches(EDGE) && !classed(box, /^footer$/),
  ).find(isItem);
  return item ? boxesLike(item) : [];
}
