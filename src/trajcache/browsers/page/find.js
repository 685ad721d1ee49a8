// Rule 4: which elements fit a description. Exactly one must, and a miss says why none or several do.
import {
  FAINT,
  HIDDEN,
  SEEN,
  all,
  boxOf,
  closest,
  fitsHint,
  lineage,
  inPageOrder,
  presenceOf,
} from './dom.js';
import { OF_AN_OUTER_ROW, anchorTest, dialogTest } from './anchors.js';
import { KINDS, isClickable, namesOf, surfaceOf } from './controls.js';
import { nameTest, namesakes } from './namesakes.js';
import { isInALineBeside } from './places.js';
import { isSure } from './rows.js';
import { WHOLE_PAGE, scopeFor } from './scope.js';
import { dialogOf, questionOf, sectionOf, titlesOnPage, withinOf } from './sections.js';
import { anchorsIn, called, isByHand, isRead, rowsFor } from './targets.js';
import { BUTTON, spellingsOf, textOf } from './text.js';
import { counted, equalTo, fold, foldName, quickTestFor, quoted, tidy } from './words.js';

const isNamedByData = target => !!target.valued || anchorsIn(target, 'row').length > 0;

/** Whether `el` is in another section while the one that it was recorded in is still there. */
function hasMoved(el, target) {
  const isTitle = within => !!within && !within.startsWith('(');
  if (!isTitle(target.within) || isNamedByData(target) || !isTitle(withinOf(el))) return false;
  const equal = equalTo(target.within, foldName);
  return !sectionOf(el, title => spellingsOf(title).some(equal)) && titlesOnPage().some(equal);
}

/** The small box that a person would point at to make `el` appear. */
export function revealerOf(el) {
  const box = lineage(el)
    .slice(1)
    .find(up => presenceOf(up) === SEEN);
  const isSmall = !!box && !box.matches('body,html,main,form') && boxOf(box).height < 400;
  return isSmall && !closest(el, 'dialog:not([open]),[hidden]') ? box : null;
}

/** Hidden twins do not count. A control that shows only under the pointer does, in a row that shows. */
function mostPresent(found, target) {
  const presence = el => presenceOf(isRead(target) ? el : surfaceOf(el));
  const best = found.reduce((most, el) => Math.max(most, presence(el)), HIDDEN);
  const shown = best === HIDDEN ? [] : found.filter(el => presence(el) === best);
  if (shown.length === found.length) return found;
  if (isRead(target)) return best === SEEN ? shown : found;
  const shownRowOf = el => {
    const [row] = closest(el, '[hidden],[role=listbox]') ? [] : rowsFor(el, target);
    return isSure(row) && presenceOf(row.el) === SEEN ? row.el : undefined;
  };
  const taken = new Set(shown.map(shownRowOf));
  const waiting = taken.has(undefined)
    ? []
    : found.filter(el => shownRowOf(el) && !taken.has(shownRowOf(el)));
  if (shown.length + waiting.length) return [...shown, ...waiting];
  return found.filter(el => presence(el) === FAINT || el.type === 'file' || revealerOf(el));
}

// Of several that fit, the rest of the description may point to one.

/** Those of `found` that pass `test`, if that is a choice and any does. */
function preferring(found, test) {
  const kept = found.length > 1 ? found.filter(test) : found;
  return kept.length ? kept : found;
}

/** Where twins differ only in letter case, or data differs only in an ornament, the exact one is meant. */
function bySpelling(found, target) {
  const tests = [
    nameTest(target, tidy),
    ...anchorsIn(target, 'row').map(anchor => anchorTest(anchor, target, tidy)),
  ];
  const isExact = el => tests.every(test => test(el));
  if (target.exact && target.name && !isRead(target)) return found.filter(isExact);
  const differInCaseAlone = () => new Set(found.map(el => fold(namesOf(el).name))).size === 1;
  const counts =
    isNamedByData(target) || isByHand(target) || (found.length > 1 && !isRead(target) && differInCaseAlone());
  return counts ? preferring(found, isExact) : found;
}

/** Which section has a twin, or how it is styled, never says which row or value is meant. */
function bySetting(found, target) {
  const isInItsSection = el => equalTo(target.within, foldName)(withinOf(el));
  const settled = target.within && !isNamedByData(target) ? preferring(found, isInItsSection) : found;
  const areInOneRow = () => new Set(settled.map(el => rowsFor(el, target)[0]?.el)).size === 1;
  const mayUseHint = target.hint && settled.length > 1 && (!anchorsIn(target, 'row').length || areInOneRow());
  return mayUseHint ? preferring(settled, el => fitsHint(el, target.hint)) : settled;
}

/** A cell and the span inside it are one thing to read. */
function outermost(found, target) {
  const among = new Set(found);
  const isPartOf = (el, outer) => among.has(outer) && (!!target.name || textOf(outer) === textOf(el));
  return found.filter(
    el =>
      !lineage(el)
        .slice(1)
        .some(outer => isPartOf(el, outer)),
  );
}

/** Links of one name that lead to one page are one link. */
function withoutRepeatedLinks(found, target) {
  const LINK = 'a[href]:not([href^="javascript"],[href=""],[onclick],[data-method])';
  // A script decides where "#" leads, unless the fragment spells out the link's name.
  const saysWhere = el =>
    !el.getAttribute('href').startsWith('#') ||
    (!!target.valued && quickTestFor(target.name)(el.hash.replace(/%[0-9A-F]{2}/g, ' ')));
  const areOne =
    found.length > 1 && found.every(el => el.matches(LINK) && saysWhere(el) && el.href === found[0].href);
  return areOne ? [found.find(el => closest(el, 'main,[role=main]')) ?? found[0]] : found;
}

function narrowed(several, target) {
  const isAsRecorded = el =>
    isRead(target) ? textOf(el) !== '' || !target.name : isClickable(el) === !target.plain;
  const found = bySpelling(preferring(several, isAsRecorded), target);
  if (isByHand(target) && (target.hint || target.position !== undefined)) return found;
  const settled = target.among ? found : bySetting(found, target);
  if (isRead(target)) return outermost(settled, target);
  const isKnownByItsRow = anchorsIn(target, 'row').some(anchor => anchor.text !== target.name);
  return target.among || isKnownByItsRow ? settled : withoutRepeatedLinks(settled, target);
}

function scopeOf(target) {
  const row = anchorsIn(target, 'row').find(anchor => !anchor.column?.endsWith(OF_AN_OUTER_ROW));
  if (row && !isInALineBeside(row.column)) return scopeFor(row.text);
  return target.kind === 'button' && target.name && !target.icon ? scopeFor(target.name) : WHOLE_PAGE;
}

/** The visible elements for which all of `target` holds, in the page's order. */
export function fitting(target) {
  const tests = [...(target.anchors ?? []).map(anchor => anchorTest(anchor, target)), dialogTest(target)];
  const fits = el => tests.every(test => test(el)) && !hasMoved(el, target);
  return inPageOrder(mostPresent(namesakes(target, scopeOf(target)).filter(fits), target));
}

/** The elements that `target` could mean. A replay acts only if that is one. */
export function find(target) {
  return narrowed(fitting(target), target);
}

// Why not, in a person's words.

export function whyAmbiguous(target, found) {
  const [anchor] = anchorsIn(target, 'row');
  const rows = new Set(found.map(el => rowsFor(el, target)[0]?.el));
  if (anchor && rows.size > 1) return `${counted(rows.size)} rows read ${quoted(anchor.text)}`;
  const kinds = target.kind + (target.kind === 'checkbox' ? 'es' : 's');
  return `${counted(found.length)} ${kinds} ${target.name ? `are named ${quoted(target.name)}` : 'fit'}, and nothing says which is meant`;
}

function whyNoNamesake(target) {
  if (target.hint && target.name && !isRead(target) && namesakes({ ...target, hint: '' }).length)
    return `the ${called(target)} was told from a twin by its markup, and that has changed`;
  const controls = isRead(target) ? [] : all(KINDS[target.kind] ?? BUTTON).slice(0, 300);
  const names = [
    ...new Set(controls.filter(el => presenceOf(el) === SEEN).map(el => namesOf(el).name)),
  ].filter(Boolean);
  const words = foldName(target.name ?? '')
    .split(' ')
    .filter(word => word.length > 2);
  const similar = names.filter(name => words.some(word => fold(name).includes(word)));
  const shown = (similar.length ? similar : names).slice(0, 4).map(quoted).join(', ');
  return `there is no ${called(target)}${shown && `; the page has ${shown}`}`;
}

const whatItAsks = dialog => `the dialog reads ${quoted(questionOf(dialog).kept.join(' '))}`;

/** Why `anchor` does not hold for `el`, which is otherwise what the target describes. */
function whyUnanchored(anchor, el, target) {
  const [it, text] = [`the ${called(target)}`, quoted(anchor.text)];
  if (anchor.part === 'dialog') return dialogOf(el) ? whatItAsks(dialogOf(el)) : 'no dialog is open';
  if (anchor.part === 'row') return `no row with ${it} reads ${text}`;
  if (anchor.part === 'near') return `the page with ${it} does not show ${text}`;
  if (anchor.part !== 'section') return `${it} is not in the ${anchor.part} ${text}`;
  const title = sectionOf(el, each => foldName(each.text) !== foldName(target.name ?? ''));
  return `${it} is ${title ? `under ${quoted(title.text)}, ` : ''}not under ${text}`;
}

export function whyAbsent(target) {
  const near = namesakes(target, scopeOf(target));
  const named = mostPresent((near.length ? near : namesakes(target)).slice(0, 50), target);
  const [row] = anchorsIn(target, 'row');
  if (!named.length)
    return row && !target.name && isRead(target) ? `no row reads ${quoted(row.text)}` : whyNoNamesake(target);
  let left = named.filter(dialogTest(target));
  if (!left.length) {
    const dialog = named.map(dialogOf).find(Boolean);
    return dialog ? whatItAsks(dialog) : `the ${called(target)} is not in a dialog`;
  }
  for (const anchor of target.anchors ?? []) {
    const [first] = left;
    left = left.filter(anchorTest(anchor, target));
    if (!left.length) return whyUnanchored(anchor, first, target);
  }
  if (!hasMoved(left[0], target)) return `the only ${called(target)} is spelled differently`;
  return `the ${called(target)} is now under ${quoted(withinOf(left[0]))}, not under ${quoted(target.within)}`;
}
