// Recording: a description that one element fits, made of what the instruction says matters.
import { classesHintOf, closest, hintOf, holds, lineage, parentOf, pathUpTo } from './dom.js';
import { pickerAt, pickerLabelOf, showsAChoice } from './pickers.js';
import { Anchoring, anchorAt, nearAnchors } from './anchoring.js';
import { alternativesOf, isUnnamedChoice } from './choices.js';
import { controlOf, isClickable, kindOf, namesOf, tooltipOf } from './controls.js';
import { iconOf } from './icons.js';
import { find, fitting } from './find.js';
import { looksLike } from './likeness.js';
import { lineAnchorsOf } from './lines.js';
import { Mentions } from './mentions.js';
import { CAPTION, nameFromLabel } from './namesakes.js';
import { droppedLineOf } from './options.js';
import { isRank, placeOf, rankOf, sortAlone } from './places.js';
import { LIST, labellingOf, readKindOf } from './readables.js';
import { EDGE, ROW, isFurniture, isSure, peersOf, rowsOf } from './rows.js';
import { LANDMARK, dialogOf, sectionsOf, withinOf } from './sections.js';
import { TABLE, TABLE_ROW, columnOf, headersOf } from './tables.js';
import { anchorsIn, isRead, rowsFor } from './targets.js';
import { CONTROL, FIELD, INPUT, piecesOf, textOf } from './text.js';
import { fold, hasDigit, tidy } from './words.js';

const withAnchors = (target, ...anchors) => ({ ...target, anchors: [...target.anchors, ...anchors] });
const ownHint = el => hintOf(el, { ids: false, depth: 0 });

/** Whether acting on or reading `found` comes to the same as doing so with `el`. */
function isSame(found, el, target) {
  if (found === el) return true;
  if (found.href && found.href === el.href && (target.valued || !found.getAttribute('href').startsWith('#')))
    return !target.among;
  const areNested = holds(found, el) || holds(el, found);
  return (
    areNested &&
    (textOf(found) === textOf(el) || (!isRead(target) && namesOf(found).name === namesOf(el).name))
  );
}

/** Whether `el` alone fits. Its section's title is left out, since that may be reworded. */
function fitsAlone(el, target) {
  const found = find({ ...target, within: '' });
  return found.length === 1 && isSame(found[0], el, target);
}

// Rule 2: what it is, and what it is called.

/** What opens the drop-down list that `el` is, if the instruction speaks of that list by its label. */
function namedPickerAt(el, says) {
  const picker = pickerAt(el);
  const label =
    picker && showsAChoice(picker) && !says.wordsIn(namesOf(picker).name).length ? pickerLabelOf(picker) : '';
  return says.wordsIn(label).length > 0 && !says.hasTerm(label) ? picker : null;
}

/** Of a field's label and its placeholder, the one that the instruction uses is its name. */
function spokenPlaceholderOf(el, says) {
  const { name, also, loose } = namesOf(el);
  if (!says.speaksOf(name)) return also.find(other => says.wordsIn(other).length);
  // What looks like the label of a lone field may be its section's title, which becomes an anchor.
  const isATitle = loose && !says.saysAllOf(name) && sectionsOf(el).some(title => title.text === name);
  return isATitle && !says.hasTerm(name) && also.find(other => says.saysAllOf(other));
}

function controlIdentity(el, says) {
  if (namedPickerAt(el, says)) return { kind: 'select', name: pickerLabelOf(el), hint: '', anchors: [] };
  const { name, bare, also } = namesOf(el);
  const keepsItsCount = !bare || says.termsIn(name).length > says.termsIn(bare).length;
  const spoken = el.matches(INPUT) && spokenPlaceholderOf(el, says);
  // A calendar's "17" is the date that its label spells out.
  const spelled = /^\d+$/.test(name) && !says.hasTerm(name) && also.find(other => says.hasValue(other));
  const icon = el.matches(INPUT) || says.hasTerm(name) ? '' : name ? tooltipOf(el) : iconOf(el);
  const plain = kindOf(el) === 'button' && !isClickable(el);
  const needsHint = (!name && !icon && !el.matches(INPUT)) || (plain && !!closest(el, CAPTION));
  const text = spoken || spelled || (keepsItsCount ? name : bare);
  return {
    kind: kindOf(el) === 'button' && says.hasValue(name) && droppedLineOf(el) ? 'option' : kindOf(el),
    name: says.withoutAges(text),
    icon,
    plain,
    hint: needsHint ? ownHint(el) : '',
    anchors: [],
  };
}

/** Whether the text beside something that is read labels it, and is not just more of its row's data. */
function isLabelFor(el, { text, by }, says) {
  if (by !== 'pair' && by !== 'order') return true;
  const isInARow = isSure(rowsOf(el, false)[0]);
  if (says.hasTerm(text))
    return (!isInARow && by === 'pair') || (says.saysAllOf(text) && !says.hasValue(text) && !isInARow);
  if (says.wordsIn(text).length) return by === 'pair' || says.saysAllOf(text) || !isInARow;
  return by === 'pair' && !(isInARow && (says.terms.judged || says.terms.expected));
}

function readIdentity(el, says) {
  const label = labellingOf(el);
  const kind = readKindOf(el);
  const name = isLabelFor(el, label, says) ? says.withoutTimes(nameFromLabel(label)) : '';
  const hint = hintOf(el, { ids: !isSure(rowsOf(el, false)[0]) || !!el.dataset?.field });
  const isText = /^(text|cell)$/.test(kind);
  const restsOnAGuess = name ? label.by === 'order' : isText && !/[#.[]/.test(hint);
  const [header] = kind === 'table' && !name ? headersOf(el.closest('table') ?? el).filter(Boolean) : [];
  const column = restsOnAGuess && textOf(el) ? sortAlone(textOf(el)) : header;
  return { kind, name, hint, anchors: column ? [anchorAt('column', column)] : [] };
}

// Rules 1 and 3: what holds it.

const rowHintOf = ({ el, by }) =>
  by === 'line' || el.matches(ROW) ? '' : classesHintOf(el) || hintOf(el, { ids: false });

/** Where nothing shows how far a list's only row goes, it goes as far as the text that names it. */
function loneRowHintOf(row, says) {
  const isNamed = pieces =>
    pieces.some(piece => !piece.field && says.hasTerm(piece.text) && !says.isExpected(piece.text));
  if (!row || isNamed(row.pieces)) return '';
  const box = lineage(row.el)
    .slice(1, 3)
    .find(up => isNamed(piecesOf(up)));
  return box && !box.matches(EDGE) && !box.querySelector(INPUT) ? classesHintOf(box) : '';
}

function withSetting(el, identity, says) {
  const target = {
    ...identity,
    in_dialog: !!dialogOf(el),
    outer: says.terms.outer,
    valued: says.hasValue(identity.name),
  };
  const [row] = rowsFor(el, target);
  target.row_hint = isSure(row) ? rowHintOf(row) : loneRowHintOf(row, says);
  if (target.kind !== 'heading' && !holds(el, sectionsOf(el)[0]?.el))
    target.within = says.withoutNumbers(withinOf(el));
  const { anchors, stale } = new Anchoring(el, target, says);
  return { target: withAnchors(target, ...anchors), stale };
}

/** In a named row, a name that is only more of the row's data would tie the action to this one row. */
function withoutDataAsName(el, target, says) {
  const isNamedRow = anchorsIn(target, 'row').some(
    anchor => says.hasTerm(anchor.text) || says.saysAllOf(anchor.text),
  );
  // A form may have two fields to a line, each after its own header.
  const header = closest(el, 'td')?.previousElementSibling;
  const isItsHeader = !!header?.matches('th:has(~ th), td ~ th') && textOf(header) === target.name;
  const isSaid = says.wordsIn(target.name).length > 0;
  const isLabel = /[:：]$/.test(target.name) || ((isItsHeader || isSaid) && !says.hasTerm(target.name));
  const isCardsOwn = !el.matches(INPUT) && says.hasTerm(target.name);
  if (!isNamedRow || !namesOf(el).loose || isLabel || isCardsOwn) return target;
  const nameless = { ...target, name: '', valued: false, hint: el.matches(INPUT) ? '' : ownHint(el) };
  return fitsAlone(el, nameless) ? nameless : target;
}

function selectorInRow(el, row) {
  const step = each =>
    `${CSS.escape(each.localName)}:nth-child(${[...each.parentNode.children].indexOf(each) + 1})`;
  return [ownHint(row), ...pathUpTo(el, row).map(step).reverse()].join(' > ');
}

/** A text with no label is known by where it stands in its row. A total's row is known by its one word. */
function withPlaceInRow(el, target, says) {
  const [row] = rowsFor(el, target);
  const isNamed = anchorsIn(target, 'row').length > 0;
  if (!row || (row.el === el && row.by !== 'line') || !(isSure(row) || isNamed)) return target;
  const [word, ...more] = row.pieces.filter(piece => !isFurniture(piece));
  const isATotal =
    !isNamed &&
    !says.terms.judged &&
    row.el.matches('tfoot *') &&
    word &&
    !hasDigit(word.text) &&
    more.every(piece => hasDigit(piece.text));
  const named = isATotal ? withAnchors(target, anchorAt('row', word.text, placeOf(word, row))) : target;
  if (target.name || !/^(text|cell|heading)$/.test(target.kind)) return named;
  const rank = rankOf(el, row);
  const anchors = named.anchors.filter(anchor => anchor.part !== 'column');
  const hint = row.by === 'line' ? target.hint : selectorInRow(el, row.el);
  return { ...named, kind: 'text', hint, anchors: rank ? [...anchors, anchorAt('column', rank)] : anchors };
}

// Rule 4: what tells it from its twins.

/** Selectors for `el`: by its own markup, by that of a box around it, or by its place in its row. */
function hintsFor(el, row, target) {
  const boxes = [
    closest(el, LANDMARK)?.localName,
    ...lineage(el)
      .slice(1, 4)
      .map(ownHint)
      .filter(hint => hint.includes('.')),
  ];
  if (isSure(row)) boxes.push(ownHint(row.el));
  const hints = [hintOf(el, { ids: !isSure(row) }), ...boxes.filter(Boolean).map(box => `:is(${box}) *`)];
  // "where[0][value]" is the same field in whichever line it is.
  const [ending] = /\[[a-z_]+\]$/i.exec(el.getAttribute('name') ?? '') ?? [];
  if (ending && el.matches(`${FIELD},select`)) hints.push(`${el.localName}[name$="${ending}"]`);
  return isRead(target) && row && row.by !== 'line' && row.el !== el
    ? [...hints, selectorInRow(el, row.el)]
    : hints;
}

/** Descriptions that say more than the instruction does, those that survive most changes first. */
function* fullerDescriptions(el, target, says) {
  yield target;
  if (columnOf(el)) yield withAnchors(target, anchorAt('column', columnOf(el)));
  if (says.terms.judged) return;
  for (const title of sectionsOf(el))
    yield withAnchors(target, anchorAt('section', says.withoutTimes(title.text)));
  // Which of a list's rows is meant is never a matter of markup.
  const [row] = rowsFor(el, target);
  const isItsPeer = ({ el: box }) =>
    box !== row.el && parentOf(box) === parentOf(row.el) && (box.matches(ROW) || looksLike(box, row.el));
  if (isSure(row) && find(target).some(twin => rowsFor(twin, target).some(isItsPeer))) return;
  for (const hint of hintsFor(el, row, target)) {
    const hinted = { ...target, hint, exact: isRead(target) };
    // A new text before it would put another in its place.
    const rank =
      hint.includes(':nth-child') &&
      !anchorsIn(target, 'column').some(each => isRank(each.text)) &&
      rankOf(el, row);
    yield rank ? withAnchors(hinted, anchorAt('column', rank)) : hinted;
  }
}

function toldApart(el, target, says) {
  for (const fuller of fullerDescriptions(el, target, says)) if (fitsAlone(el, fuller)) return fuller;
  return null;
}

/** If only its spelling tells a control from a twin, such as "May" from "MAY", that must hold. */
function withSpelling(el, target) {
  if (isRead(target) || !target.name || target.valued || anchorsIn(target, 'row').length) return target;
  const { name } = namesOf(el);
  const twins = fitting(target);
  const differs = twin =>
    tidy(namesOf(twin).name) !== name && (fold(namesOf(twin).name) === fold(name) || !el.matches(INPUT));
  return name === target.name && twins.length < 20 && twins.some(differs)
    ? { ...target, exact: true }
    : target;
}

// Rule 6: a choice by judgement.

/** The target in a row that is named by its line, as a form's field is, or null. */
function namedByItsLine(el, target, says) {
  for (const anchor of lineAnchorsOf(el, target, says)) {
    const named = toldApart(el, withAnchors(target, anchor), says);
    if (named) return named;
  }
  return null;
}

/** The target as one of its alternatives, with how they read; or nothing, if it is not even one of them. */
function pinned(el, described) {
  const [row] = rowsFor(el, described);
  const isOfTheRow = anchor =>
    anchor.part === 'section' && isSure(row) && row.pieces.some(piece => piece.text === anchor.text);
  const open = {
    ...described,
    among: 'all',
    anchors: described.anchors.filter(anchor => !isOfTheRow(anchor)),
  };
  // Each alternative may be under a title of its own.
  const target = { ...open, within: '' };
  for (const tried of isRead(target) ? [target, { ...target, exact: true }] : [target]) {
    const found = find(tried);
    const position = found.findIndex(other => isSame(other, el, tried));
    if (position < 0) continue;
    return {
      target: { ...tried, position: found.length > 1 ? position : undefined },
      alternatives: alternativesOf(found[position], found, tried),
    };
  }
  return { target: null, alternatives: undefined };
}

/** "The list shows Ann" holds in whichever of its groups she is, unless the instruction names one. */
function wholeListOf(el, target, says) {
  const group = says.terms.expected && target.kind === 'list' && closest(parentOf(el), 'li');
  const isNamed = group && sectionsOf(el).some(title => holds(group, title.el) && says.speaksOf(title.text));
  return group && !isNamed && !anchorsIn(target, 'row').length ? parentOf(group) : null;
}

/**
 * A description that `start`, and nothing else, fits; its `target` is null if there is none. `reading`
 * is "text" or "state" for a check or a capture. `alternatives` is given if the choice must be pinned,
 * and `stale` lists the typed values that look as if they name the element but may not.
 * @param {import('./mentions.js').Terms} terms
 */
export function describe(start, terms, reading = '') {
  const says = new Mentions(terms);
  const el =
    reading === 'text' ? start : (!reading && namedPickerAt(controlOf(start), says)) || controlOf(start);
  const isText = !!reading && !el.matches(INPUT) && !(reading === 'state' && el.matches(CONTROL));
  if (isText && readKindOf(el) === 'page') return { el, target: { kind: 'page' }, stale: [] };
  const { target: asSaid, stale } = withSetting(
    el,
    isText ? readIdentity(el, says) : controlIdentity(el, says),
    says,
  );
  const whole = wholeListOf(el, asSaid, says);
  if (whole) return describe(whole, terms, reading);
  const draft = isText ? withPlaceInRow(el, asSaid, says) : withoutDataAsName(el, asSaid, says);
  const named =
    (!isUnnamedChoice(el, draft, says) && toldApart(el, withSpelling(el, draft), says)) ||
    namedByItsLine(el, draft, says);
  const { target, alternatives } = named ? { target: named, alternatives: undefined } : pinned(el, draft);
  const near = target ? nearAnchors(el, target, says) : [];
  const isNearHeld = near.length > 0 && find(withAnchors(target, ...near)).length === find(target).length;
  return { el, target: isNearHeld ? withAnchors(target, ...near) : target, alternatives, stale };
}

/** The list, table or box whose item `el` is in. */
export function listAround(el) {
  const [row] = rowsOf(el, false);
  const item =
    isSure(row) && row.by !== 'line'
      ? row.el
      : (closest(el, 'li') ?? (isSure(row) ? row.el : peersOf(el, false)[0]));
  if (!item) return null;
  const parent = parentOf(item);
  return (!parent.matches(LIST) && item.matches(TABLE_ROW) && closest(parent, TABLE)) || parent;
}

const HEADS_NAMES = /\b(name|title|subject|product|item|customer|user)s?$/i;

/** Whether `el` is the cell that its row is called by, and the instruction spells it out as such. */
export function isNameOfItsRow(el, terms) {
  const [says, column] = [new Mentions(terms), columnOf(el)];
  const name = rowsOf(el, false)[0]?.texts.find(piece => !piece.field && !isFurniture(piece));
  return (
    !!name &&
    holds(el, name.el) &&
    HEADS_NAMES.test(column) &&
    says.saysAllOf(name.text) &&
    !says.speaksOf(column)
  );
}

/** A text that a check expects, with the times that the instruction is silent on left open. */
export const openedText = (text, terms) => new Mentions(terms).withoutTimes(text);

/** Whether the instruction names the row that `target` is in. */
export const namesItsRow = target => !!target && !target.among && anchorsIn(target, 'row').length > 0;
