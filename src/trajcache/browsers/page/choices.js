// Rule 6: whether picking an element was a choice by judgement, and how its alternatives read.
import { closest, holds, nodesBeside, parentOf } from './dom.js';
import { OF_AN_OUTER_ROW } from './anchors.js';
import { NAVIGATION, isChecked, isClickable, namesOf } from './controls.js';
import { hasTwin, isBuiltLike, isNamedAsItem, isPane, looksLike, neighboursOf } from './likeness.js';
import { ROW, isFurniture, isSure, peersOf } from './rows.js';
import { dialogOf, withinOf } from './sections.js';
import { TABLE_ROW, columnOf } from './tables.js';
import { anchorsIn, isRead, rowsFor } from './targets.js';
import {
  BUTTON,
  CHECKBOX,
  FIELD,
  INPUT,
  RADIO,
  everyPieceOf,
  spellingsOf,
  textOf,
  wordyPiecesOf,
} from './text.js';
import { AGES, CLOCK, equalTo, fold, hasDigit } from './words.js';

/** The parts of a page whose lists are menus. */
const CHROME = `${NAVIGATION},header,footer`;

const dataOf = row =>
  row.pieces.filter(
    (piece, i) =>
      !piece.field && !isFurniture(piece) && (!isClickable(piece.el) || (i === 0 && row.texts[0] === piece)),
  );

/** Whether `row` is a part of a form: it has labelled fields, or is one odd line among lines of fields. */
function isPartOfAForm(row, el) {
  const isLabelled = field => field.labels?.length || field.placeholder;
  if (!row.el.matches(TABLE_ROW) && [...row.el.querySelectorAll(FIELD)].some(isLabelled)) return true;
  const isAnotherForm = other => other.localName === 'form' && !isBuiltLike(other, row.el);
  if (row.el.querySelector('legend') && neighboursOf(row.el).every(isAnotherForm) && row.by === 'twin')
    return true;
  // A form's last line, "Save" and "Cancel", runs across its columns.
  const isOfButtons = closest(el, 'td')?.colSpan > 1 && row.pieces.every(piece => isClickable(piece.el));
  const isOdd =
    dataOf(row).length < 2 &&
    (isOfButtons || !columnOf(row.texts[0].el)) &&
    !neighboursOf(row.el).some(other => hasTwin(other, el));
  return isOdd && !!parentOf(row.el).querySelector(FIELD);
}

/** Whether `row` is a record, and not a menu's item, a toolbar or a part of a form. */
function isRecord(row, el, says) {
  if (!isSure(row) || !dataOf(row).length || closest(row.el, CHROME)) return false;
  if (says.terms.judged) return true;
  if (isPartOfAForm(row, el) || (row.by === 'looks' && (dialogOf(el) || isPane(row.el)))) return false;
  return /markup|twin/.test(row.by) || dataOf(row).length > 1 || isNamedAsItem(row.el);
}

/** Whether the instruction names the row. "The cheapest Acme product" does not name "Acme mug". */
function namesTheRow(row, target, says) {
  // A row may have its title on the line before it.
  const [before] = row && row.by !== 'line' && !columnOf(row.texts[0]?.el) ? nodesBeside(row.el, -1, 1) : [];
  const title = before
    ? wordyPiecesOf(before).filter((piece, _, all) => all.length === 1 && says.hasTerm(piece.text))
    : [];
  const isInTheRow = anchor =>
    [...(row?.texts ?? []), ...title].flatMap(spellingsOf).some(equalTo(anchor.text));
  const texts = [
    ...anchorsIn(target, 'row').filter(anchor => !anchor.column.endsWith(OF_AN_OUTER_ROW)),
    ...[...anchorsIn(target, 'section'), ...anchorsIn(target, 'dialog')].filter(isInTheRow),
  ].map(anchor => anchor.text);
  if (says.hasValue(target.name) || says.terms.typed.some(text => fold(target.name).includes(text)))
    texts.push(target.name);
  return texts.some(text => !says.terms.judged || (says.hasTerm(text) && says.saysAllOf(text)));
}

function isChosenReading(el, row, target, says) {
  if (/^(list|table|region|message)$/.test(target.kind) || !isSure(row)) return false;
  const hasOwnLabel = !!target.name && target.name !== columnOf(el);
  return !hasOwnLabel || (says.terms.judged && !says.speaksOf(target.name));
}

/** Whether `el` is one of a set of options with different names, of which the instruction names none. */
function isUnnamedOption(el, target, says) {
  const isNamed = says.terms.judged ? says.saysAllOf(target.name) : says.speaksOf(target.name);
  if (isNamed || closest(el, CHROME) || el.matches(`${FIELD},select`)) return false;
  if (/radio|option/.test(target.kind)) return true;
  const peers = peersOf(el);
  const isListed = peers.length > 2 || (peers.length > 1 && (peers[0].matches(ROW) || hasDigit(target.name)));
  return isListed && (says.terms.judged || (hasDigit(target.name) && target.kind !== 'checkbox'));
}

/** Whether `el` was picked from a list, or is a list's only row, and nothing in the instruction names it. */
export function isUnnamedChoice(el, target, says) {
  const [row] = rowsFor(el, target);
  if (namesTheRow(row, target, says)) return false;
  if (isRead(target)) return isChosenReading(el, row, target, says);
  if (!isRecord(row, el, says)) return isUnnamedOption(el, target, says);
  const isLabelled = el.matches(INPUT) && !!target.name && target.name !== columnOf(el);
  const isAFormField =
    isLabelled &&
    !el.matches(RADIO) &&
    !says.terms.judged &&
    (!namesOf(el).loose || dataOf(row).length < 3) &&
    !el.matches(CHECKBOX);
  const namesItself = isLabelled || row.texts[0]?.text === target.name || holds(el, row.texts[0]?.el);
  const isNamed = says.terms.judged ? says.saysAllOf(target.name) : says.speaksOf(target.name);
  return !isAFormField && !(namesItself && isNamed);
}

const SECONDS = { s: 1, m: 60, h: 3600, d: 86400, w: 604800, mo: 2629800, y: 31557600 };

/** Ages grow by themselves, so only their order counts. A time of day counts as it reads. */
function withAgesRanked(text) {
  const lengthOf = age => {
    const [, count, unit] = /^(\d+|an?)\s?(mo|[smhdwy])/.exec(age.toLowerCase().replace('a few', '3')) ?? [];
    return unit ? (Number(count) || 1) * SECONDS[unit] : 0;
  };
  const ages = (text.match(AGES) ?? []).map(lengthOf);
  const ranks = new Map([...ages.keys()].sort((a, b) => ages[a] - ages[b]).map((at, rank) => [at, rank]));
  let at = 0;
  return text.replace(AGES, () => `age ${ranks.get(at++)}`).replace(CLOCK, time => time.replaceAll(':', '.'));
}

/** What the items of a list say, and which are ticked. The controls that all of them have may change. */
function readingOfItems(items, el) {
  if (items.length > 200) return parentOf(items[0]).innerText;
  const textsOf = items.map(everyPieceOf);
  const isEverywhere = text => textsOf.every(pieces => pieces.some(piece => piece.text === text));
  const beside = wordyPiecesOf(parentOf(el)).filter(
    piece => looksLike(piece.el, el) && !items.includes(parentOf(el)),
  );
  const isControl = piece =>
    !!closest(piece.el, BUTTON) || isClickable(piece.el) || beside.some(other => other.text === piece.text);
  const isFace = (piece, i) =>
    i > 0 && !piece.field && !hasDigit(piece.text) && isControl(piece) && isEverywhere(piece.text);
  const reading = (item, i) => [
    ...textsOf[i].filter((piece, at) => !isFace(piece, at)).map(piece => piece.text),
    ...[...item.querySelectorAll(CHECKBOX)].map(isChecked),
  ];
  return items.map((item, i) => reading(item, i).join(' ')).join(';\n');
}

/** How the things read that `el` was chosen among. `found` are all that fit its description. */
export function alternativesOf(el, found, target) {
  const [row] = rowsFor(el, target);
  // What is read in no row is known by what stands beside it, and may itself change.
  if (isRead(target) && !isSure(row))
    return found.map(each => (each === el ? '' : textOf(each).replace(/\d+/g, '#'))).join('\n');
  const areBareTwins = found.length > 1 && !isSure(row);
  const peers = areBareTwins ? [] : peersOf(el, !isRead(target));
  const list = peers.length ? parentOf(peers[0]) : null;
  const elsewhere = found.length > 1 ? found.filter(twin => !holds(list, twin)) : [];
  const settingOf = twin =>
    [withinOf(twin), ...(rowsFor(twin, target).find(isSure)?.pieces ?? []).map(piece => piece.text)].join(
      ' ',
    );
  return withAgesRanked([found.length, readingOfItems(peers, el), ...elsewhere.map(settingOf)].join(';\n'));
}
