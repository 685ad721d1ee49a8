// Rules 1 and 2: the elements that have a target's kind and name, wherever they are.
import {
  FAINT,
  SEEN,
  presenceOf,
  closest,
  countOf,
  fitsHint,
  holds,
  isRendered,
  isSelector,
  lineage,
  parentOf,
} from './dom.js';
import { pickerLabelOf, pickersIn } from './pickers.js';
import { KINDS, controlOf, isClickable, kindOf, namesOf, tooltipSignature } from './controls.js';
import { SHAPE, ownIconOf, hasIcon } from './icons.js';
import { mayBeAnOption } from './options.js';
import { isRank } from './places.js';
import { READABLE, elementsNear, holdsData, isBareRow, labellingOf } from './readables.js';
import { ROW, holdsRows } from './rows.js';
import { NAMING, SPOKEN, WHOLE_PAGE } from './scope.js';
import { openDialog } from './sections.js';
import { CELL, TABLE_ROW, columnOf } from './tables.js';
import { anchorsIn, isByHand, isRead } from './targets.js';
import { BUTTON, HEADING, INPUT, SELECT, textOf } from './text.js';
import { ANY_TEXT, equalTo, foldName, keysOf, quickTestFor, tidy } from './words.js';

const PRESSABLE = `${BUTTON},[role=option]`;
const LISTS = `${SELECT},[role=combobox],[role=listbox]`;
const PICTURES = `svg,img,i,${SHAPE},[class*=icon],span:empty,div:empty,a,[onclick]`;

/** Text that titles something is no control, unless the target's hint says that it was. */
export const CAPTION = `${HEADING},th,legend,caption`;

const bestKeyOf = pattern => keysOf(pattern)[0] ?? /\S/;
const hinted = (target, scope) => (target.hint && isSelector(target.hint) ? scope.all(target.hint) : []);

/** The name by which a target knows what is read. "Total: …" says that the label is part of its text. */
export const nameFromLabel = ({ text, by }) => (by === 'inside' ? `${text}: ${ANY_TEXT}` : text);

// Candidates: a quick first choice, which must leave out nothing that could fit.

/** The elements whose words, or whose picture's, may be the target's name. */
function bearersOfName(target, scope) {
  const mayBeIt = quickTestFor(target.name);
  const longest = target.name.includes(ANY_TEXT) ? Infinity : target.name.length + 40;
  const isShort = el =>
    el.textContent.length <= longest ||
    el.matches(PRESSABLE) ||
    tidy(el.textContent).length <= longest ||
    !!el.firstElementChild;
  const whole = holder =>
    lineage(holder)
      .slice(0, 3)
      .find(el => el.localName === 'slot' || mayBeIt(el.textContent));
  const isSpoken = el =>
    !!target.icon ||
    el.hasAttribute('aria-labelledby') ||
    NAMING.some(name => mayBeIt(el.getAttribute(name) ?? ''));
  return [
    ...scope.holdersOfText(bestKeyOf(target.name)).filter(isShort).map(whole),
    ...scope
      .all(PRESSABLE)
      .filter(el => mayBeIt(el.textContent) || (el.localName === 'input' && mayBeIt(el.value || el.type))),
    ...scope.all(SPOKEN).filter(isSpoken),
    ...scope
      .all('svg title')
      .filter(title => mayBeIt(title.textContent))
      .map(parentOf),
  ].filter(Boolean);
}

function buttonsLike(target, scope) {
  if (!target.name)
    return [
      ...scope.all(`${PRESSABLE},${target.icon ? PICTURES : `${ROW},[onclick]`}`),
      ...hinted(target, scope),
    ];
  // A name may be that of a whole card around it, or of a shape drawn beside it.
  const mayBeClicked = el =>
    !el.matches('body,html') && (target.plain || isByHand(target) || isClickable(el));
  const around = el => [
    ...lineage(el).slice(1, 5).filter(mayBeClicked),
    ...(el.ownerSVGElement ? el.parentNode.children : []),
  ];
  const named = [...new Set(bearersOfName(target, scope))].flatMap(el =>
    el.matches(PRESSABLE) ? [el] : [el, ...around(el)],
  );
  // A shape whose label is in a group of its own is found by its selector.
  const shapes = target.hint?.endsWith('*') ? [] : hinted(target, scope).filter(el => el.matches(SHAPE));
  return [...named, ...shapes];
}

function controlsLike(target, scope) {
  if (target.kind === 'select') return [...scope.all(LISTS), ...(isByHand(target) ? [] : pickersIn(scope))];
  if (target.kind === 'checkbox' && isByHand(target)) return scope.all(`${KINDS.checkbox},${KINDS.radio}`);
  return /^(button|option)$/.test(target.kind) ? buttonsLike(target, scope) : scope.all(KINDS[target.kind]);
}

const isRanked = target => anchorsIn(target, 'column').some(anchor => isRank(anchor.text));

/** Whether nothing but its selector says which element an unlabelled target is. */
function restsOnHint(target) {
  if (!target.hint) return false;
  if (isByHand(target) || !isRead(target) || target.exact) return true;
  const isKnownAnyway =
    /^(list|table|message|dialog)$/.test(target.kind) ||
    (target.kind === 'row' && anchorsIn(target, 'row').length > 0);
  return !target.name && !isKnownAnyway && !isRanked(target);
}

/** The elements whose text may be `pattern`; or, as it may be split among several, a word of it. */
function likeliestHoldersOf(pattern, scope) {
  const mayBeIt = quickTestFor(pattern);
  const holders = scope.holdersOfText(bestKeyOf(pattern));
  const whole = holders.filter(holder => mayBeIt((closest(holder, CELL) ?? holder).textContent));
  return whole.length ? whole : holders;
}

function readablesLike(target, scope) {
  const { kind, name } = target;
  if (kind === 'page') return [document.body];
  if (kind === 'dialog') return [openDialog()].filter(Boolean);
  if (restsOnHint(target)) return hinted(target, scope);
  const [row] = anchorsIn(target, 'row');
  const holders = row ? likeliestHoldersOf(row.text, scope) : [];
  const inItsRow = () => elementsNear(holders, 6);
  const isInATable = holder => !!columnOf(holder) && !!closest(holder, TABLE_ROW);
  if (kind === 'cell' && name && holders.length && holders.every(isInATable)) return scope.all(CELL);
  if (isRanked(target)) return [...hinted(target, scope), ...inItsRow()];
  const isKnownByLabel = isByHand(target) ? /^(text|cell)$/.test(kind) : !/^(list|table|region)$/.test(kind);
  if (name && isKnownByLabel) {
    const marked = scope.all(`${CELL},[aria-label],[aria-labelledby],output,${READABLE[kind] ?? 'output'}`);
    return [
      ...marked,
      ...hinted(target, scope),
      ...inItsRow(),
      ...elementsNear(scope.holdersOfText(bestKeyOf(name)), 3),
    ];
  }
  const marked = READABLE[kind] ? scope.all(READABLE[kind]) : [];
  if (name || isByHand(target)) return [...marked, ...hinted(target, scope)];
  if (kind === 'row') return [...marked, ...inItsRow().filter(isBareRow)];
  return /^(list|table)$/.test(kind) ? listsLike(target, marked, scope) : marked;
}

/** The lists that hold data. Unmarked ones are looked for only if the target's own is not marked. */
function listsLike(target, marked, scope) {
  const named = /[#.[]/.test(target.hint?.split('>').at(-1) ?? '') ? hinted(target, scope) : [];
  if (named.length) return named;
  if (target.kind === 'table' || /(^|> )[uod]l\b[^>]*$/.test(target.hint ?? ''))
    return marked.filter(holdsData);
  const isInARow = el => lineage(el).slice(0, 4).some(isBareRow);
  return [
    ...marked,
    ...scope
      .all('div,section')
      .filter(el => countOf(el) > 0 && isRendered(el) && holdsRows(el) && !isInARow(el)),
  ].filter(holdsData);
}

// Names.

function readNameTest(target, equal) {
  // A label that was only a guess was recorded with the sort of text that it labels.
  const mayGuess = anchorsIn(target, 'column').some(anchor => anchor.text.startsWith('('));
  const hasLabelInside = target.name?.endsWith(`: ${ANY_TEXT}`);
  return el => {
    if (!target.name || (isByHand(target) && equal(textOf(el)))) return true;
    const label = labellingOf(el);
    if (isByHand(target)) return target.kind !== 'heading' && label.by !== 'order' && equal(label.text);
    return (
      (mayGuess || label.by !== 'order') &&
      hasLabelInside === (label.by === 'inside') &&
      equal(nameFromLabel(label))
    );
  };
}

/** A test of whether an element goes by the target's name or icon, after `folding`. */
export function nameTest(target, folding = foldName) {
  const equal = equalTo(target.name ?? '', folding);
  if (isRead(target)) return readNameTest(target, equal);
  const showsWords = el =>
    /\p{L}/u.test(textOf(el, inner => presenceOf(inner) === FAINT && presenceOf(el) === SEEN));
  if (target.icon && !target.name) return el => hasIcon(el, target.icon) && !showsWords(el);
  return el => {
    if (target.kind === 'select' && !el.matches(LISTS)) return equal(pickerLabelOf(el));
    const { name, bare, also, loose } = namesOf(el);
    if (!target.name)
      return (
        (isByHand(target) && !!target.hint) || !!loose || (!name && (el.matches(INPUT) || !ownIconOf(el)))
      );
    if (target.icon && tooltipSignature(name) === target.icon) return true;
    const attributes = isByHand(target)
      ? ['aria-label', 'placeholder', 'title', 'alt'].map(each => el.getAttribute(each))
      : [];
    return [name, bare, ...also, ...attributes].some(each => !!each && equal(each));
  };
}

function isOfKind(el, target) {
  const kind = kindOf(el);
  if (target.kind === 'select') return el.matches(LISTS) || !!pickerLabelOf(el);
  if (kind === 'option' && target.kind === 'button') return true;
  if (kind === 'button' && target.kind === 'option') return isByHand(target) || mayBeAnOption(el);
  return kind === target.kind || (kind === 'radio' && target.kind === 'checkbox' && isByHand(target));
}

/** Of nested namesakes, such as a list item and its link, the real control or else the innermost is meant. */
function withoutNesting(nested) {
  // What a widget keeps hidden in itself, such as the select that it stands for, is not meant.
  const widgets = nested.filter(el => el.matches(INPUT) && el.firstElementChild && isRendered(el));
  const found = nested.filter(el => isRendered(el) || !widgets.some(widget => holds(widget, el)));
  const real = new Set(found.filter(el => el.matches(`${PRESSABLE},${INPUT}`)));
  if (real.size === found.length && !found.some(el => el.firstElementChild)) return found;
  const ancestorsOf = els => new Set([...els].flatMap(el => lineage(el).slice(1, 8)));
  const [overReal, overAny] = [ancestorsOf(real), ancestorsOf(found)];
  return found.filter(
    el => !overReal.has(el) && (real.has(el) || (!overAny.has(el) && !lineage(el).some(up => real.has(up)))),
  );
}

/** The elements in `scope` that have the target's kind and name. */
export function namesakes(target, scope = WHOLE_PAGE) {
  const isNamedSo = nameTest(target);
  if (isRead(target))
    return [...new Set(readablesLike(target, scope))].filter(el => isRendered(el) && isNamedSo(el));
  if (isByHand(target) && !target.name && !target.icon && target.hint) return hinted(target, scope);
  const small = [...new Set(controlsLike(target, scope))].filter(
    el => countOf(el) <= 30 || el.matches(`${BUTTON},${INPUT}`),
  );
  const fitsItsHint = el => !target.hint || fitsHint(el, target.hint);
  const isSought = el =>
    !el.matches('body,html') && isOfKind(el, target) && (target.name || fitsItsHint(el)) && isNamedSo(el);
  const mayBeClicked = el =>
    isByHand(target) ||
    isClickable(el) ||
    target.kind === 'select' ||
    (target.plain && (!!target.hint || !closest(el, CAPTION)));
  return withoutNesting(
    [...new Set(small.map(controlOf))].filter(el => mayBeClicked(el) && isSought(el)),
  ).filter(fitsItsHint);
}
