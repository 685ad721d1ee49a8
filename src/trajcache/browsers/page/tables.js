// Rows, cells and column headers, of real tables and of ARIA grids.
import { closest, parentOf, remembered } from './dom.js';
import { textOf } from './text.js';

export const TABLE = 'table,[role=table],[role=grid],[role=treegrid]';
export const TABLE_ROW = 'tr,[role=row]';
export const CELL = 'td,th,[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]';
const HEADER = 'th,thead td,[role=columnheader]';

export const cellsOf = remembered(row => (row.cells ? [...row.cells] : [...row.querySelectorAll(CELL)]));

export const isHeaderRow = row => {
  const cells = cellsOf(row);
  const isBlank = cell => !cell.textContent.trim();
  return (
    cells.some(cell => cell.matches(HEADER)) &&
    cells.length > 1 &&
    cells.every(cell => cell.matches(HEADER) || isBlank(cell)) &&
    !cells.some(cell => cell.scope === 'row') &&
    cells.filter(cell => cell.matches(HEADER)).length > (row.matches('thead *') ? 0 : 1)
  );
};

function placeOf(cell, row) {
  const index = cell.getAttribute('aria-colindex');
  if (index) return Number(index) - 1;
  const cells = cellsOf(row);
  return cells.slice(0, cells.indexOf(cell)).reduce((sum, before) => sum + (before.colSpan ?? 1), 0);
}

/** A table's header texts, by column. Sort marks and the like are left out. */
export const headersOf = remembered(table => {
  const rows = table.rows ?? table.querySelectorAll(TABLE_ROW);
  const row = [rows[2], rows[1], rows[0]].find(each => each && isHeaderRow(each));
  const headers = [];
  for (const cell of row ? cellsOf(row) : []) {
    const text = textOf(cell, el =>
      el.matches('[class*=sortoptions],[class*=sortpriority],[aria-hidden=true]'),
    );
    for (let i = 0; i < (cell.colSpan ?? 1); i++) headers[placeOf(cell, row) + i] = text;
  }
  return headers;
});

/** The header above `el`, or "" if it is not in a table that has one. */
export function columnOf(el) {
  const cell = closest(el, CELL);
  const row = cell && closest(parentOf(cell), TABLE_ROW);
  const table = row && closest(row, TABLE);
  return table && !isHeaderRow(row) ? (headersOf(table)[placeOf(cell, row)] ?? '') : '';
}
