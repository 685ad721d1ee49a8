// Where in its row a text stands. The same words in another column, such as a manager's name, name no row.
import { closest, firstClass, holds, isRendered, pathUpTo, parentOf, remembered } from './dom.js';
import { isClickable } from './controls.js';
import { neighboursOf } from './likeness.js';
import { isFurniture } from './rows.js';
import { cellsOf, columnOf, columnsAround } from './tables.js';
import { spellingsOf, wordyPiecesOf } from './text.js';
import { counted, equalTo, foldName, formOf } from './words.js';

// A place is written with no bare number in it, since a number may be taken for one of the step's values.
const ordinal = n => n + (['st', 'nd', 'rd'][(n % 100 > 20 ? n % 10 : n) - 1] ?? 'th');
const PLACE = /^\((\d+)\w\w text(?:, \.(.+))?\)$/;

const textsOf = row => row.texts.filter(piece => !isFurniture(piece));
const boxesAround = (piece, row) => pathUpTo(piece.el, row.by === 'line' ? parentOf(row.el) : row.el);
const classAround = (piece, row) => boxesAround(piece, row).map(firstClass).find(Boolean);
const withClass = (name, row) =>
  textsOf(row).filter(piece => boxesAround(piece, row).some(el => el.classList.contains(name)));

/** Whether `piece` is a link in the same cell as the row's own control, as "Edit" is beside "Delete". */
function isAmongTheControls(piece, row) {
  const cell = parentOf(piece.el);
  const isOwn = other => other !== piece && !row.pieces.includes(other) && parentOf(other.el) === cell;
  return row.by !== 'line' && cell !== row.el && isClickable(piece.el) && row.texts.some(isOwn);
}

// A blank cell has no text, so the texts after it move up. Their cells stay where they are.
const IN_A_CELL = /, (\d+)\w\w cell and (\d+)\w\w last/;

/** Such as ", 2nd cell and 3rd last", or "" if `row` is not made of cells. */
function cellPlaceOf(piece, row) {
  const cells = row.by === 'line' ? [] : cellsOf(row.el);
  const at = cells.findIndex(cell => holds(cell, piece.el));
  return at < 0 ? '' : `, ${ordinal(at + 1)} cell and ${ordinal(cells.length - at)} last`;
}

/** Whether `row` has as many cells as when `place` was recorded, and `piece` is in another of them. */
function isInAnotherCell(place, piece, row) {
  const [then, now] = [place, cellPlaceOf(piece, row)].map(each =>
    IN_A_CELL.exec(each)?.slice(1).map(Number),
  );
  return !!then && !!now && then[0] + then[1] === now[0] + now[1] && then[0] !== now[0];
}

/** The header over a piece, or else its number among its row's texts, as in "(2nd text, .name)". */
export function placeOf(piece, row) {
  const name = classAround(piece, row);
  const number = ordinal(textsOf(row).indexOf(piece) + 1);
  return columnOf(piece.el) || `(${number} text${cellPlaceOf(piece, row)}${name ? `, .${name}` : ''})`;
}

/**
 * Whether `piece`, which reads `text`, stands where `place` says. If the row has been rebuilt, it
 * does unless a text of the same form, such as another name, has a better claim to that place.
 */
export function standsAt(place, piece, text, row) {
  const texts = textsOf(row);
  const hasSameForm = other => !!other && spellingsOf(other).some(each => formOf(each) === formOf(text));
  const [, number, name] = PLACE.exec(place.replace(IN_A_CELL, '')) ?? [];
  if (!number) {
    const isTheHeader = equalTo(place, foldName);
    if (columnsAround(piece.el).some(isTheHeader)) return isTheHeader(columnOf(piece.el));
    return texts[0] === piece || texts.every(other => other === piece || !hasSameForm(other));
  }
  const classed = name ? withClass(name, row) : [];
  const rivals = classed.length ? classed : texts;
  if (!rivals.includes(piece) || (classed.length !== 1 && isInAnotherCell(place, piece, row))) return false;
  const distance = other => Math.abs(texts.indexOf(other) + 1 - Number(number));
  if (distance(piece) === 0 || rivals.length === 1) return true;
  if (isAmongTheControls(piece, row)) return false;
  const inNextRows =
    row.by === 'line'
      ? []
      : neighboursOf(row.el)
          .map(wordyPiecesOf)
          .filter(each => each.length === wordyPiecesOf(row.el).length);
  return (
    !rivals.some(other => distance(other) < distance(piece) && hasSameForm(other)) &&
    !inNextRows.some(pieces => hasSameForm(pieces.filter(each => !isFurniture(each))[Number(number) - 1]))
  );
}

// A record that takes two lines of a table.

const shapeOf = line => [...(line?.cells ?? [])].map(cell => cell.localName).join();
const SIDES = { above: 'previousElementSibling', below: 'nextElementSibling' };

/** For each shape of line in a table, the sides on which all such lines have a line of one other shape. */
const pairingsIn = remembered(body => {
  const lines = [...body.children].filter(isRendered);
  const sidesOf = shape =>
    Object.keys(SIDES).filter(side => {
      const partners = lines.filter(line => shapeOf(line) === shape).map(line => shapeOf(line[SIDES[side]]));
      return partners.every(other => other && other !== shape && other === partners[0]);
    });
  return new Map([...new Set(lines.map(shapeOf))].map(shape => [shape, sidesOf(shape)]));
});

/** The texts of the lines that always come with that of `el`, each with a place such as "(1st text above)". */
export function textsInLinesBeside(el) {
  const line = closest(el, 'tr');
  const sides = (line && pairingsIn(line.parentNode).get(shapeOf(line))) ?? [];
  return sides.flatMap(side =>
    wordyPiecesOf(line[SIDES[side]]).map(({ text }, i) => ({
      text,
      place: `(${ordinal(i + 1)} text ${side})`,
    })),
  );
}

export const isInALineBeside = (place = '') => /^\(\w+ text (above|below)\)$/.test(place);

// What is read in a row that has no headers and no labels.

const sortOf = text => formOf(text).replace(/^(word|phrase)$/, 'text');
const RANK_IN_ROW = /^\((\w+ of \w+ (\w+?)s?)(, of a pair)?(?:, \.(.+))?\)$/;

/** Such as "(an amount)": all that is known of a text whose label or selector may come to mean another. */
export const sortAlone = text => `(${/^[ae]/.test(sortOf(text)) ? 'an' : 'a'} ${sortOf(text)})`;

function rankAmongItsSort(el, row) {
  const own = row.texts.filter(piece => holds(el, piece.el));
  if (own.length !== 1) return null;
  const [piece] = own;
  const sort = sortOf(piece.text);
  const data = textsOf(row).filter((other, i) => other === piece || i === 0 || !isClickable(other.el));
  const alike = data.filter(other => sortOf(other.text) === sort);
  const rank = `${ordinal(alike.indexOf(piece) + 1)} of ${counted(alike.length)} ${sort}${alike.length > 1 ? 's' : ''}`;
  return { piece, sort, rank, isPaired: data.length === 2 };
}

/** Such as "(1st of two amounts, .price)", or "" if `el` is not one text of its row. */
export function rankOf(el, row) {
  const found = rankAmongItsSort(el, row);
  if (!found) return '';
  const name = classAround(found.piece, row);
  const isTelling = name && withClass(name, row).length === 1;
  return `(${found.rank}${cellPlaceOf(found.piece, row)}${found.isPaired ? ', of a pair' : ''}${isTelling ? `, .${name}` : ''})`;
}

export const isRank = place => RANK_IN_ROW.test(place.replace(IN_A_CELL, ''));

/** Whether `el` is the text of `row` that `place`, made by `rankOf`, speaks of. */
export function hasRank(place, el, row) {
  const [, rank, sort, wasPaired, name] = RANK_IN_ROW.exec(place.replace(IN_A_CELL, ''));
  const found = rankAmongItsSort(el, row);
  if (!found) return false;
  const classed = name ? withClass(name, row) : [];
  if (classed.length !== 1 && isInAnotherCell(place, found.piece, row)) return false;
  if (wasPaired && found.isPaired) return true;
  return classed.length === 1 ? classed[0] === found.piece && found.sort === sort : found.rank === rank;
}
