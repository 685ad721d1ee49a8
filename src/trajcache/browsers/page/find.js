// Rules 1, 3 and 4: which elements fit a description. Exactly one must.
import {
  FAINT,
  HIDDEN,
  SEEN,
  all,
  closest,
  countOf,
  fitsHint,
  holdersOfText,
  holds,
  isRendered,
  isSelector,
  lineage,
  parentOf,
  precedes,
  presenceOf,
  remembered,
} from './dom.js';
import {
  KINDS,
  NAVIGATION,
  SHAPE,
  controlOf,
  iconOf,
  isClickable,
  kindOf,
  namesOf,
  surfaceOf,
} from './controls.js';
import { READABLE, besideText, labelOf } from './readables.js';
import { ROW, isInAnotherRow, loneRowOf, peersOf, rowsOf, slotOf, spokenRowOf } from './rows.js';
import {
  dialogOf,
  isMessage,
  openDialog,
  questionOf,
  sectionsOf,
  titlesOnPage,
  withinOf,
} from './sections.js';
import { CELL, columnOf } from './tables.js';
import { BUTTON, INPUT, piecesOf, spellingsOf, textOf } from './text.js';
import { containing, equalTo, fold, foldName, keysOf, quoted, tidy } from './words.js';

/**
 * A target as Python sends it: its texts are patterns with this run's values in them. `valued`
 * says that the name holds a value, and `outer` is the text around the frame that is searched.
 * @typedef {{part: string, text: string, column?: string, loose?: boolean}} Anchor
 * @typedef {{kind: string, name?: string, icon?: string, anchors?: Anchor[], within?: string,
 *   in_dialog?: boolean, hint?: string, row_hint?: string, exact?: boolean, plain?: boolean,
 *   among?: string, position?: number, valued?: boolean, outer?: string[]}} Target
 */

export const isRead = target => target.kind === 'text' || target.kind in READABLE;
/** A hand-written locator says less, and what it does say is meant to the letter: its selector, its `nth`. */
export const isByHand = target => target.in_dialog === undefined;
const LONG_LIST = 30;
const PICTURES = `svg,img,i,${SHAPE},[class*=icon],span:empty,div:empty,a,[onclick]`;

/** A quick first choice, which must leave out nothing that could fit. */
function candidates(target) {
  const [key] = keysOf(target.name ?? '');
  const hinted = target.hint && isSelector(target.hint) ? all(target.hint) : [];
  if (target.kind === 'page') return [document.body];
  if (target.kind === 'dialog') return [openDialog()].filter(Boolean);
  if (isRead(target)) {
    const ofKind = READABLE[target.kind] ? all(READABLE[target.kind]) : [];
    if (!target.name) return hinted.length || /^(text|region)$/.test(target.kind) ? hinted : ofKind;
    if (!/^(text|cell)$/.test(target.kind)) return [...hinted, ...ofKind];
    return [...hinted, ...all(`${CELL},[aria-label],[aria-labelledby],output`), ...besideText(key ?? /\S/)];
  }
  if (target.kind === 'field' || target.kind === 'select')
    return all(target.kind === 'field' ? KINDS.field : `${KINDS.select},[role=combobox],[role=listbox]`);
  if (target.kind === 'checkbox' && isByHand(target)) return all(`${KINDS.checkbox},${KINDS.radio}`);
  if (target.kind in KINDS && target.kind !== 'option') return all(KINDS[target.kind]);
  const real = all(`${BUTTON},[role=option]`);
  if (!target.name) return [...real, ...hinted, ...all(target.icon ? PICTURES : `${ROW},[onclick]`)];
  const labelled = all(
    '[aria-label],[aria-labelledby],[title],img[alt],input,[data-tooltip],[data-original-title],svg:has(title),svg :has(> title)',
  );
  const worded = holdersOfText(key ?? /\S/).flatMap(el => [
    ...lineage(el).slice(0, 4),
    ...(el.ownerSVGElement ? el.parentNode.children : []),
  ]);
  return [
    ...real.filter(el => !key || key.test(el.textContent) || !/\w/.test(el.textContent)),
    ...labelled,
    ...worded,
  ];
}

/** A quick test that leaves out the rows of a long list in which an anchor's words do not occur. */
function inLikelyRow(target) {
  const keys = (target.anchors ?? [])
    .filter(anchor => anchor.part === 'row')
    .map(anchor => keysOf(anchor.text))
    .filter(each => each.length);
  if (!keys.length) return () => true;
  const has = text => keys.some(each => each.every(key => key.test(text)));
  const spoken = row =>
    [...row.querySelectorAll('input,select,textarea,[aria-label]')]
      .map(el => `${el.value} ${el.getAttribute('aria-label')}`)
      .join(' ');
  const likely = remembered(box => {
    const parent = box && parentOf(box);
    if (!parent) return true;
    const isItem =
      countOf(parent) > LONG_LIST &&
      !box.shadowRoot &&
      !box.matches(INPUT) &&
      (box.matches(ROW) ||
        (countOf(box) > 1 &&
          box.localName === parent.lastElementChild.localName &&
          box.className === parent.lastElementChild.className &&
          !!box.querySelector(':scope > :not(button,a)')));
    return isItem && !closest(parent, ROW)
      ? has(box.textContent) || (hasSpoken(parent) && has(spoken(box)))
      : likely(parent);
  });
  const hasSpoken = remembered(list => !has(list.textContent));
  return likely;
}

/** Whether `el` goes by the target's name or icon, after `folding`. */
function nameTest(target, folding = foldName) {
  const equal = equalTo(target.name ?? '', folding);
  const byHand = isByHand(target);
  if (isRead(target)) return el => !target.name || equal(labelOf(el)) || (byHand && equal(textOf(el)));
  const byHintAlone = byHand && !!target.hint;
  return el => {
    const { name, bare, also, loose } = namesOf(el);
    if (
      byHand &&
      target.name &&
      ['aria-label', 'placeholder', 'title', 'alt'].some(each => equal(el.getAttribute(each) ?? ''))
    )
      return true;
    if (target.name)
      return (
        equal(name) ||
        also.some(equal) ||
        (!!bare && (!target.valued || !!closest(el, NAVIGATION)) && equal(bare))
      );
    if (target.icon) return !/\p{L}/u.test(textOf(el)) && iconOf(el) === target.icon;
    return byHintAlone || ((!name || loose) && (el.matches(INPUT) || loose || !iconOf(el)));
  };
}

function isOfKind(el, target) {
  const kind = kindOf(el);
  if (target.kind === 'select') return kind === 'select' || el.matches('[role=combobox],[role=listbox]');
  if (kind === 'option' || target.kind === 'option')
    return [kind, target.kind].every(each => each === 'option' || each === 'button');
  return kind === target.kind || (kind === 'radio' && target.kind === 'checkbox' && isByHand(target));
}

/** The elements of the target's kind and name, wherever they are. */
export function namesakes(target, likely = el => !!el) {
  const first = [...new Set(candidates(target))].filter(likely);
  const named = nameTest(target);
  if (isRead(target)) return first.filter(el => isRendered(el) && named(el));
  const wordless = !target.name && !target.icon && target.hint;
  const byHand = isByHand(target);
  if (wordless && byHand) return all(isSelector(target.hint) ? target.hint : ':not(*)').filter(likely);
  const small = first.filter(el => el.matches(`${BUTTON},${INPUT}`) || countOf(el) <= LONG_LIST);
  const found = [...new Set(small.map(controlOf))].filter(
    el =>
      !el.matches('body,html') &&
      isOfKind(el, target) &&
      named(el) &&
      (!wordless || el.matches(INPUT) || fitsHint(el, target.hint)),
  );
  // Of nested namesakes, such as a list item and its link, the real control or else the innermost is meant.
  const real = new Set(found.filter(el => el.matches(`${BUTTON},${INPUT},[role=option]`)));
  const ancestors = among => new Set([...among].flatMap(el => lineage(el).slice(1, 8)));
  const [overReal, overAny] = [ancestors(real), ancestors(found)];
  const distinct = found.filter(
    el => !overReal.has(el) && (real.has(el) || (!overAny.has(el) && !lineage(el).some(up => real.has(up)))),
  );
  return target.plain || byHand ? distinct : distinct.filter(isClickable);
}

/** The texts that count as being in `el`'s row, each with that row. */
export function rowPiecesOf(el, target) {
  const isWholeRow = isRead(target) && (target.kind === 'row' || piecesOf(el).length > 1);
  const rows = rowsOf(el, target.row_hint);
  const own =
    isWholeRow && !rows.some(row => row.el === el) && (el.matches(ROW) || !rows.length)
      ? [{ el, pieces: piecesOf(el), sure: true }]
      : [];
  const inRows = [...own, ...rows].flatMap(row => row.pieces.map(piece => ({ ...piece, row })));
  return [...inRows, ...spokenRowOf(el), ...(inRows.length ? [] : loneRowOf(el, target.row_hint))];
}

/** The pieces that have `pattern` and are in no list's item: a name at the top of a details page. */
export function nearPieces(el, pattern) {
  const [key = /\S/] = keysOf(pattern);
  const fields = all('input,textarea').filter(field => key.test(field.value) && field.type !== 'search');
  const holders = [...holdersOfText(key).slice(0, 200), ...fields].filter(isRendered);
  const pieces = holders.flatMap(holder =>
    [holder, parentOf(holder)].flatMap(box =>
      piecesOf(box).filter(piece => piece.el === box && key.test(piece.text)),
    ),
  );
  return pieces.filter(
    piece =>
      !holds(el, piece.el) &&
      dialogOf(piece.el) === dialogOf(el) &&
      !isInAnotherRow(piece, el) &&
      !lineage(piece.el).some(isMessage),
  );
}

export const nearLabelOf = piece => (piece.field ? namesOf(piece.el).name : labelOf(piece.el));

/** Whether `anchor` is found around `el`. With `strictly`, letter case counts. */
export function anchorTest(anchor, target, strictly = false) {
  const folding = strictly ? tidy : anchor.part === 'row' ? fold : foldName;
  const equal = anchor.loose ? containing(anchor.text) : equalTo(anchor.text, folding);
  const fits = piece => spellingsOf(piece).some(equal);
  const inColumn = equalTo(anchor.column ?? '', foldName);
  const tests = {
    row(el) {
      const pieces = rowPiecesOf(el, target);
      if (anchor.loose && equal([...pieces.map(piece => piece.text), textOf(el)].join(' '))) return true;
      if (anchor.loose && closest(el, ROW)) return equal(textOf(closest(el, ROW)));
      // The same words in another column, such as a manager's name, do not name the row.
      const elsewhere = piece =>
        anchor.column &&
        piece.row &&
        !inColumn(slotOf(piece, piece.row)) &&
        (columnOf(piece.el)
          ? hasColumn(piece)
          : piece.row.pieces.some(other => inColumn(slotOf(other, piece.row))));
      const hasColumn = piece =>
        [...piece.row.el.querySelectorAll(CELL)].some(cell => inColumn(columnOf(cell)));
      return pieces.some(piece => fits(piece) && !elsewhere(piece));
    },
    column: el => equal(columnOf(el)),
    section: el =>
      sectionsOf(el).some(fits) ||
      (anchor.loose &&
        lineage(el)
          .slice(1, -2)
          .some(up => up.matches('section,form,fieldset,[role]') && equal(textOf(up)))),
    dialog: el => !!dialogOf(el) && questionOf(dialogOf(el)).all.some(equal),
    frame: () => (target.outer ?? []).some(equal),
    near: el =>
      nearPieces(el, anchor.text).some(
        piece => fits(piece) && (!anchor.column || inColumn(nearLabelOf(piece))),
      ) || sectionsOf(el).some(fits),
  };
  return tests[anchor.part];
}

function dialogTest(target) {
  const known = (target.anchors ?? [])
    .filter(anchor => anchor.part === 'dialog')
    .map(anchor => equalTo(anchor.text, foldName));
  return el => {
    if (isByHand(target) || target.kind === 'page') return true;
    const dialog = dialogOf(el);
    if (!dialog || !target.in_dialog) return !dialog === !target.in_dialog;
    return isRead(target) || questionOf(dialog).asked.every(question => known.some(equal => equal(question)));
  };
}

/** Hidden twins do not count. A control that shows only under the pointer does, in a row that shows. */
export function mostPresent(found, target) {
  if (isRead(target)) {
    const seen = found.filter(el => presenceOf(el) === SEEN);
    return seen.length ? seen : found;
  }
  const presence = el => presenceOf(surfaceOf(el));
  const best = found.reduce((most, el) => Math.max(most, presence(el)), HIDDEN);
  if (found.every(el => presence(el) === best) && best !== HIDDEN) return found;
  const rowOf = remembered(
    el => rowsOf(el, target.row_hint).find(row => row.sure && presenceOf(row.el) === SEEN)?.el,
  );
  const taken = new Set(found.filter(el => presence(el) === best && best !== HIDDEN).map(rowOf));
  const bestIsInRows = best === HIDDEN || !taken.has(undefined);
  const kept = found.filter(
    el => (presence(el) === best && best !== HIDDEN) || (bestIsInRows && rowOf(el) && !taken.has(rowOf(el))),
  );
  return kept.length
    ? kept
    : found.filter(el => presence(el) === FAINT || el.type === 'file' || revealerOf(el));
}

/** The small box that a person would point at to make `el` appear. */
export function revealerOf(el) {
  const box = lineage(el)
    .slice(1)
    .find(up => presenceOf(up) === SEEN);
  return box &&
    !box.matches('body,html,main,form') &&
    box.getBoundingClientRect().height < 400 &&
    !closest(el, 'dialog:not([open]),[hidden]')
    ? box
    : null;
}

const destinationOf = el =>
  el.matches('a[href]:not([href^="#"],[href^="javascript"],[href=""],[onclick],[data-method])')
    ? el.href
    : el;

/** Of several that fit, those that the rest of the description points to. */
function narrowed(found, target) {
  const anchors = target.anchors ?? [];
  const inRow = anchors.some(anchor => anchor.part === 'row');
  const prefer = test => {
    const kept = found.length > 1 ? found.filter(test) : found;
    if (kept.length) found = kept;
  };
  if (!isRead(target)) prefer(el => isClickable(el) === !target.plain);
  const exactName = nameTest(target, tidy);
  const exactAnchors = anchors
    .filter(anchor => anchor.part === 'row')
    .map(anchor => anchorTest(anchor, target, true));
  const isExact = el => exactName(el) && exactAnchors.every(test => test(el));
  if (target.exact) found = found.filter(isExact);
  else if (target.valued || inRow || isByHand(target)) prefer(isExact);
  else
    prefer(
      el =>
        exactName(el) &&
        found.every(other => other === el || fold(namesOf(other).name) === fold(namesOf(el).name)),
    );
  if (target.among || target.position !== undefined || (isByHand(target) && target.hint))
    return target.hint ? found.filter(el => fitsHint(el, target.hint)) : found;
  // Rows and values are data: which section has a twin, or how it is styled, does not say which is meant.
  const oneRow = () => new Set(found.map(el => rowsOf(el, target.row_hint)[0]?.el)).size === 1;
  if (target.within && !inRow && !target.valued) prefer(el => equalTo(target.within, foldName)(withinOf(el)));
  if (target.hint && found.length > 1 && (!inRow || oneRow())) prefer(el => fitsHint(el, target.hint));
  if (isRead(target)) {
    const same = (outer, inner) =>
      outer !== inner && holds(outer, inner) && (textOf(outer) === textOf(inner) || !!target.name);
    return found.length > 50 ? found : found.filter(el => !found.some(other => same(other, el)));
  }
  if (!inRow && found.length > 1 && found.every(el => destinationOf(el) === destinationOf(found[0]))) {
    return [found.find(el => closest(el, 'main,[role=main]')) ?? found[0]];
  }
  return found;
}

/** Whether `el` is in another section while the one that it was recorded in is still there. */
function hasMoved(el, target) {
  if (
    !target.within ||
    target.within.startsWith('(') ||
    target.valued ||
    target.anchors?.some(anchor => anchor.part === 'row')
  )
    return false;
  const equal = equalTo(target.within, foldName);
  const now = withinOf(el);
  return (
    !!now &&
    !now.startsWith('(') &&
    !sectionsOf(el).some(title => equal(title.text)) &&
    titlesOnPage().some(equal)
  );
}

/** Every element that fits `target`, in the page's order. */
export function find(target) {
  const tests = [dialogTest(target), ...(target.anchors ?? []).map(anchor => anchorTest(anchor, target))];
  const fitting = namesakes(target, inLikelyRow(target)).filter(
    el => tests.every(test => test(el)) && !hasMoved(el, target),
  );
  return narrowed(
    mostPresent(fitting, target).sort((a, b) => (precedes(a, b) ? -1 : 1)),
    target,
  );
}

/** How the things read that a choice was made among (rule 6). What is itself read is left out. */
export function alternativesOf(el, found, target) {
  const rowText = each =>
    rowsOf(each, target.row_hint)[0]
      ?.pieces.map(piece => piece.text)
      .join(' | ');
  if (isRead(target) && !rowText(el))
    return found.map(each => (each === el ? '' : textOf(each).replace(/\d+/g, '#'))).join('\n');
  const peers = peersOf(el);
  const own = each => (isRead(target) ? textOf(each) : namesOf(each).name);
  const twins =
    found.length > 1 || !peers.length
      ? found.map(each => `${withinOf(each)} | ${own(each)} | ${rowText(each) ?? ''}`)
      : [];
  return [
    ...twins,
    ...(peers.length > found.length || found.length === 1 ? peers.map(peer => textOf(peer)) : []),
  ].join('\n');
}

const COUNTS = ['no', 'one', 'two', 'three', 'four'];
export const counted = count => COUNTS[count] ?? String(count);
export const called = target =>
  target.name ? `${target.kind} ${quoted(target.name)}` : `${target.icon ? 'icon ' : ''}${target.kind}`;

/** Why several fit, in a person's words. */
export function whyAmbiguous(target, found) {
  const row = target.anchors?.find(anchor => anchor.part === 'row');
  const rows = new Set(found.map(el => rowsOf(el, target.row_hint)[0]?.el));
  if (row && rows.size > 1) return `${counted(rows.size)} rows read ${quoted(row.text)}`;
  return `${counted(found.length)} ${target.kind}s ${target.name ? `are named ${quoted(target.name)}` : 'fit'}, and nothing says which is meant`;
}

/** Why none fits, in a person's words. */
export function whyAbsent(target) {
  const anchors = target.anchors ?? [];
  let left = mostPresent(namesakes(target).slice(0, 300), target);
  if (!left.length) {
    const words = foldName(target.name ?? '')
      .split(' ')
      .filter(word => word.length > 2);
    const names = isRead(target)
      ? []
      : all(KINDS[target.kind] ?? BUTTON)
          .slice(0, 300)
          .filter(el => presenceOf(el) === SEEN)
          .map(el => namesOf(el).name);
    const distinct = [...new Set(names.filter(Boolean))];
    const similar = distinct.filter(name => words.some(word => fold(name).includes(word)));
    const shown = (similar.length ? similar : distinct).slice(0, 4).map(quoted).join(', ');
    return `there is no ${called(target)}${shown ? `; the page has ${shown}` : ''}`;
  }
  const dialog = dialogOf(left[0]);
  const asks = dialog && `the dialog reads ${quoted(questionOf(dialog).kept.join(' '))}`;
  left = left.filter(dialogTest(target));
  if (!left.length) return asks || `the ${called(target)} is not in a dialog`;
  for (const anchor of anchors) {
    const [first] = left;
    left = left.filter(anchorTest(anchor, target));
    if (left.length) continue;
    if (anchor.part === 'dialog') return asks || 'no dialog is open';
    if (anchor.part === 'row') return `no row with a ${called(target)} reads ${quoted(anchor.text)}`;
    const now = anchor.part === 'section' && sectionsOf(first)[0]?.text;
    return `the ${called(target)} is ${now ? `under ${quoted(now)}, ` : ''}not ${anchor.part === 'near' ? 'near' : now ? 'under' : `in the ${anchor.part}`} ${quoted(anchor.text)}`;
  }
  if (hasMoved(left[0], target))
    return `the ${called(target)} is now under ${quoted(withinOf(left[0]))}, not under ${quoted(target.within)}`;
  return `the only ${called(target)} is spelled or styled differently`;
}
