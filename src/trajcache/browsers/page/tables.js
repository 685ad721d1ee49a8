// Columns and their headers: of real tables, of ARIA grids, and of boxes that are only laid out as one.
import {
  classed,
  closest,
  countOf,
  isBold,
  isSideBySide,
  lineage,
  parentOf,
  remembered,
  styleOf,
} from './dom.js';
import { INPUT, textOf, wordyPiecesOf } from './text.js';
import { hasDigit } from './words.js';

export const TABLE = 'table,[role=table],[role=grid],[role=treegrid]';
export const TABLE_ROW = 'tr,[role=row]';
export const CELL = 'td,th,[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]';
const HEADER = 'th,thead td,[role=columnheader]';

export const cellsOf = remembered(row => [
  ...(row.cells ?? (row.matches(TABLE_ROW) ? row.querySelectorAll(CELL) : row.children)),
]);

const isAllBold = cells => cells.flatMap(wordyPiecesOf).every(piece => isBold(piece.el));

/** Whether `cells` are set as the headers of the cells `below` them, though nothing marks them so. */
function lookLikeHeaders(cells, below, isNamedSo) {
  const texts = cells.map(wordyPiecesOf).filter(pieces => pieces.length);
  const areLabels =
    texts.length > 1 && texts.every(pieces => pieces.length === 1 && !hasDigit(pieces[0].text));
  if (
    !areLabels ||
    cells.length !== below.length ||
    cells.some(cell => cell.querySelector(`${INPUT}`)?.matches(':not([type=checkbox])'))
  )
    return false;
  return isSideBySide(cells[0], cells.at(-1)) && (isNamedSo || (isAllBold(cells) && !isAllBold(below)));
}

const isNamedAsHeader = el => classed(el, /^(head|header|headers|thead|headings)$/i);

function isMarkedAsHeader(row) {
  const cells = cellsOf(row);
  const headers = cells.filter(cell => cell.matches(HEADER));
  return (
    cells.length > 1 &&
    headers.length > (row.matches('thead *') || headers[0]?.matches('[role=columnheader]') ? 0 : 1) &&
    cells.every(cell => cell.scope !== 'row' && (headers.includes(cell) || !cell.textContent.trim()))
  );
}

export const isHeaderRow = remembered(row => {
  if (row.matches(TABLE_ROW) && isMarkedAsHeader(row)) return true;
  const next = row.nextElementSibling;
  if (!next || row.previousElementSibling || countOf(row) < 2 || countOf(row) > 40) return false;
  const below = [next, next.firstElementChild].find(each => each && countOf(each) === countOf(row));
  return !!below && lookLikeHeaders(cellsOf(row), cellsOf(below), isNamedAsHeader(row));
});

function columnNumberOf(cell, row) {
  const index = cell.getAttribute('aria-colindex');
  if (index) return Number(index) - 1;
  const cells = cellsOf(row);
  return cells.slice(0, cells.indexOf(cell)).reduce((sum, before) => sum + (before.colSpan ?? 1), 0);
}

/** A header's words, without its sort marks and any count after it, such as "1-4 of 4". */
function headerText(cell) {
  const [first, ...rest] = wordyPiecesOf(cell);
  if (rest.length && rest.every(piece => /^\W*\d/.test(piece.text))) return first.text;
  return textOf(cell, el => el.matches('[class*=sortoptions],[class*=sortpriority],[aria-hidden=true]'));
}

/** A header row's texts, by column. */
const headersIn = remembered(row => {
  const headers = [];
  for (const cell of cellsOf(row))
    for (let i = 0; i < (cell.colSpan ?? 1); i++) headers[columnNumberOf(cell, row) + i] = headerText(cell);
  return headers;
});

function ownHeaderRow(table) {
  const rows = table.rows ?? table.querySelectorAll(TABLE_ROW);
  const [last, above] = [rows[2], rows[1], rows[0]].filter(row => row && isHeaderRow(row));
  // Under a header that spans two rows, the cells of the second no longer stand over their columns.
  return above && cellsOf(above).some(cell => cell.rowSpan > 1) ? above : last;
}

/** The headers of a table. One whose body scrolls often has them in a table of their own, just before it. */
export const headersOf = remembered(table => {
  const before = lineage(table)
    .slice(0, 6)
    .map(up => up.previousElementSibling)
    .find(Boolean);
  const apart = before?.matches('table') ? before : before?.querySelector('table');
  const row = ownHeaderRow(table) ?? (apart?.rows.length === 1 && ownHeaderRow(apart));
  return row ? headersIn(row) : [];
});

const NO_COLUMN = { headers: [], header: '' };

/** The column of a child of a CSS grid whose first line is its headers. */
function columnInGrid(cell, grid) {
  const width = styleOf(grid).gridTemplateColumns.split(' ').length;
  if (width < 2 || countOf(grid) < 2 * width) return null;
  const line = from => Array.from({ length: width }, (_, i) => grid.children[from + i]);
  const first = line(0);
  if (first.includes(cell) || !lookLikeHeaders(first, line(width), first.every(isNamedAsHeader))) return null;
  const headers = first.map(headerText);
  return { headers, header: headers[first.findIndex(each => each.offsetLeft === cell.offsetLeft)] ?? '' };
}

/** The column of a child of `row`, where the list of such rows opens with its headers. */
function columnInBoxes(cell, row) {
  const list = row.parentElement;
  const header = [list?.firstElementChild, list?.previousElementSibling].find(
    each => each && each !== row && countOf(each) === countOf(row) && isHeaderRow(each),
  );
  if (!header) return null;
  return { headers: headersIn(header), header: headersIn(header)[cellsOf(row).indexOf(cell)] ?? '' };
}

/** @type {(el: any) => {headers: string[], header: string}} */
const tableAround = remembered(el => {
  for (const cell of lineage(el)) {
    const parent = parentOf(cell);
    if (!parent) break;
    if (cell.matches(CELL)) {
      const row = closest(parent, TABLE_ROW);
      const table = row && !isHeaderRow(row) && closest(row, TABLE);
      const headers = table ? headersOf(table) : [];
      return { headers, header: (table && headers[columnNumberOf(cell, row)]) || '' };
    }
    if (countOf(parent) < 2) continue;
    const found =
      columnInBoxes(cell, parent) ?? (/grid/.test(styleOf(parent).display) && columnInGrid(cell, parent));
    if (found) return found;
  }
  return NO_COLUMN;
});

/** The header above `el`, or "" if it is not in a table that has one. */
export const columnOf = el => tableAround(el).header;

/** All the headers of the table that `el` is in. */
export const columnsAround = el => tableAround(el).headers.filter(Boolean);
