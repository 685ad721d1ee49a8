// The titled parts of a page that hold an element: sections, headings and dialogs.
import {
  HIDDEN,
  SEEN,
  all,
  boxOf,
  classed,
  closest,
  countOf,
  fontSizeOf,
  holds,
  isBold,
  isElement,
  isRendered,
  isSideBySide,
  lineage,
  nodesBeside,
  nodesOf,
  parentOf,
  pathUpTo,
  presenceOf,
  remembered,
  styleOf,
} from './dom.js';
import { NAVIGATION, ariaName, isClickable, withoutCount } from './controls.js';
import { textBeside } from './labels.js';
import { hasLikeNeighbour, looksLike } from './likeness.js';
import { ROW, repeats } from './rows.js';
import { TABLE } from './tables.js';
import {
  BUTTON,
  CONTROL,
  HEADING,
  INPUT,
  everyPieceOf,
  firstWordyPiecesOf,
  piecesOf,
  spellingsOf,
  textOf,
  wordyPiecesOf,
} from './text.js';
import { isWordy } from './words.js';

/**
 * `by` is what makes a text a title: its markup, an ARIA label, its looks, or only that it comes first.
 * A lower `level` is a larger section.
 * @typedef {{text: string, parts: string[], el: any, by: 'markup'|'aria'|'looks'|'order', level?: number}} Title
 */

export const DIALOG = 'dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]';
export const MESSAGE = '[role=alert],[role=status],output';
export const LANDMARK = 'nav,header,footer,aside,main';
const TITLED = `${TABLE},fieldset,details,section,form,nav,aside,article,ul,ol,figure,[role]`;
const NOTICE =
  /^(alert|toast|toasts|snackbar|flash|notice|notification|message|messages|messagelist|banner|errornote|errorlist|errors)$/i;
const OPTIONS = '[role=listbox],[role=menu]';
const BELOW_HEADINGS = 7;

export const isMessage = el => el.matches(MESSAGE) || classed(el, NOTICE);
export const isQuestion = text => /[?？؟]/.test(text);

const titleText = el =>
  textOf(el, inner => inner.matches(`button,${INPUT},[role=button]`) && textOf(inner) !== textOf(el));

/** @returns {Title} A title is still itself with a badge or a count after it. */
function titleFrom(el, text, by, level = undefined) {
  const starts =
    by === 'aria'
      ? []
      : piecesOf(el)
          .flatMap(spellingsOf)
          .filter(part => text.startsWith(part));
  return {
    text,
    parts: [...new Set([...starts, withoutCount(text)])].filter(part => part !== text),
    el,
    by,
    level,
  };
}

const headingTitle = el =>
  titleFrom(el, titleText(el), 'markup', Number(el.ariaLevel ?? el.localName[1]) || 2);

/** The headings that `node` sets over what follows it: itself, or those in a small header. */
function headingsIn(node) {
  if (node.matches(HEADING)) return [node];
  const headings = [...node.querySelectorAll(HEADING)];
  const isHeader = () =>
    node.matches('header,hgroup') ||
    classed(node, /^(header|head|heading|title|titlebar)$/i) ||
    (!node.querySelector(INPUT) && piecesOf(node).length <= 6);
  const keepsItsHeading = box =>
    box.matches(`${ROW},${DIALOG},section,fieldset,aside,nav,details`) ||
    (repeats(box) && looksLike(box, box.nextElementSibling ?? box) && hasLikeNeighbour(box));
  if (!headings.length || !isHeader()) return [];
  return headings.filter(heading => !pathUpTo(parentOf(heading), parentOf(node)).some(keepsItsHeading));
}

/** The one short text in `node`, besides any controls, if it could be a title. */
function shortTextOf(node) {
  if (
    isElement(node) &&
    (node.matches(`${NAVIGATION},${INPUT},ul,ol,dl,li,${TABLE}`) || node.querySelector(INPUT))
  )
    return null;
  const [piece, ...others] = firstWordyPiecesOf(node, 4);
  if (!piece || piece.text.length > 120 || others.length > 2 || !others.every(other => isClickable(other.el)))
    return null;
  const isSomethingElse = up => up.matches(`${CONTROL},label,legend,${HEADING},li`) || isMessage(up);
  return pathUpTo(piece.el, parentOf(node)).some(isSomethingElse) ? null : piece;
}

/** A line that is set larger or bolder than the text around it. */
function styledTitleIn(node) {
  const piece = shortTextOf(node);
  if (!piece) return null;
  const [box, size] = [parentOf(node), fontSizeOf(piece.el)];
  const standsOut =
    node.localName === 'dt' ||
    size > fontSizeOf(box) * 1.1 ||
    (isBold(piece.el) && !isBold(box)) ||
    pathUpTo(piece.el, box).some(up => classed(up, /^(title|heading|header)$/i));
  const [next] = nodesBeside(node, 1, 1);
  const hasItsLine = !next || next.localName === 'br' || !isSideBySide(node, next);
  const level = BELOW_HEADINGS + Number(node.localName === 'dt') + 1 / size;
  return standsOut && hasItsLine ? titleFrom(piece.el, piece.text, 'looks', level) : null;
}

function titlesIn(node) {
  if (!isElement(node)) return [];
  const next = node.nextElementSibling;
  const isAnItem =
    node.childElementCount > 1 &&
    next?.className === node.className &&
    next.childElementCount === node.childElementCount &&
    next.localName === node.localName;
  if (isAnItem || !isRendered(node)) return [];
  const headings = headingsIn(node).filter(isRendered).map(headingTitle);
  return (headings.length ? headings : [styledTitleIn(node)]).filter(title => title?.text);
}

/** How far the children of a box have been read for titles, and those in force over each. */
const titlesAmong = remembered(box => {
  const hasHeadings = () => box.localName !== 'tbody' && !!box.querySelector(`:scope > :is(${HEADING})`);
  const isPassedOver = box.localName === 'tr' || (countOf(box) > 200 && !hasHeadings());
  return { nodes: isPassedOver ? [] : nodesOf(box), over: new Map(), titles: [] };
});

/** The titles among the earlier siblings of `branch` that are still in force, nearest first. */
function titlesBefore(branch, box) {
  const read = titlesAmong(box);
  while (!read.over.has(branch) && read.over.size < read.nodes.length) {
    const next = read.over.size;
    for (const title of next ? titlesIn(read.nodes[next - 1]) : [])
      read.titles = [title, ...read.titles.filter(each => each.level < title.level)];
    read.over.set(read.nodes[next], read.titles);
  }
  return read.over.get(branch) ?? [];
}

/** Whether `node` is the one label of several fields, such as a date's and a time's. */
function labelsAGroup(node) {
  if (node.localName !== 'label' || node.querySelector(INPUT)) return false;
  const [group, ...others] = nodesBeside(node, 1, 4).filter(
    next => next.matches?.(INPUT) || next.querySelector?.(INPUT),
  );
  return !!group && !others.length && group.querySelectorAll(INPUT).length > 1;
}

/** A plain text that opens `box`, and so serves as its title. */
const openingOf = remembered(box => {
  if (box.matches('body,td,th,tr,label,table,tbody') || countOf(box) > 200) return null;
  const first = nodesOf(box).find(node => node.matches?.(INPUT) || firstWordyPiecesOf(node, 1).length);
  if (first && labelsAGroup(first)) return { ...titleFrom(first, textOf(first), 'order'), node: first };
  const piece = first && shortTextOf(first);
  if (!piece || /[.!]$/.test(piece.text) || (wordyPiecesOf(first).length > 1 && repeats(first))) return null;
  const field = box.querySelector(INPUT);
  const isALabel =
    !!field &&
    !field.labels?.length &&
    !field.matches('[aria-label],[aria-labelledby],[placeholder]') &&
    textBeside(field) === piece.text;
  return isALabel ? null : { ...titleFrom(piece.el, piece.text, 'order'), parts: piece.parts, node: first };
});

function ownTitle(box) {
  if (!box.matches(TITLED) || box.matches(`${CONTROL},${ROW},[role=gridcell],[role=cell]`)) return null;
  const first = box.firstElementChild;
  const el = [first, first?.nextElementSibling, box.lastElementChild].find(each =>
    each?.matches('legend,caption,summary,figcaption'),
  );
  const text = el ? titleText(el) : ariaName(box);
  return text ? titleFrom(el ?? box, text, el ? 'markup' : 'aria') : null;
}

/** @returns {Title[]} The titles over `el`, up to those of the first box in which one `isSought`. */
function titlesOver(el, isSought) {
  const found = [];
  const dialog = dialogOf(el);
  // A nearer title of the same rank has ended the section that a farther one began.
  const isEnded = title =>
    found.some(near =>
      title.by === 'looks'
        ? near.level === title.level && looksLike(near.el, title.el)
        : near.level <= title.level,
    );
  for (const branch of lineage(el)) {
    const box = parentOf(branch);
    if (!box || branch === dialog || branch === document.body) break;
    const tested = found.length;
    const before = titlesBefore(branch, box);
    found.push(...before.filter(title => !isEnded(title)));
    const own = ownTitle(box);
    if (own && (own.by === 'aria' || !holds(own.el, el))) found.push(own);
    const opening = !own && !before.length && branch !== box.firstChild && openingOf(box);
    if (opening && opening.node !== branch) found.push(opening);
    if (found.slice(tested).some(isSought)) break;
  }
  return found;
}

/** @type {(el: any) => Title[]} The titles that `el` stands under, innermost first, up to its dialog or the page. */
export const sectionsOf = remembered(el => titlesOver(el, () => false));

/** The innermost of those titles that passes `test`. The page beyond it is not read. */
export const sectionOf = (el, test) => titlesOver(el, test).find(test);

/** The innermost marked title over `el`, or failing that the landmark that it is in, as "(nav)". */
export function withinOf(el) {
  const title = sectionOf(el, each => /markup|aria/.test(each.by) && each.level !== 1);
  const landmark = closest(el, LANDMARK);
  return title ? withoutCount(title.text) : landmark ? `(${landmark.localName})` : '';
}

export const titlesOnPage = () =>
  all(`${HEADING},legend,caption`).filter(isRendered).map(titleText).map(withoutCount);

// Dialogs.

const isBackdrop = el =>
  !!el &&
  isRendered(el) &&
  /fixed|absolute/.test(styleOf(el).position) &&
  boxOf(el).width >= innerWidth * 0.95 &&
  boxOf(el).height >= innerHeight * 0.95 &&
  (/^rgba\(.*, 0\.\d+\)$/.test(styleOf(el).backgroundColor) || Number(styleOf(el).opacity) < 1);

function hasBackdrop(el) {
  const depth = each => Number(styleOf(each).zIndex) || 0;
  const isBehind = other => isBackdrop(other) && !other.textContent.trim() && depth(el) >= depth(other);
  return isBackdrop(el) || [el.previousElementSibling, el.nextElementSibling].some(isBehind);
}

/** A small opaque box that floats clear of the window's edges, and has something to say. */
function isFloatingPrompt(el) {
  const [{ left, right, top, width }, style] = [boxOf(el), styleOf(el)];
  const isClear = left > 40 && right < innerWidth - 40 && top > 20 && width > 150;
  if (!isClear || style.backgroundColor === 'rgba(0, 0, 0, 0)' || isMessage(el) || el.matches(ROW))
    return false;
  const pieces = wordyPiecesOf(el);
  const statements = pieces.filter(piece => !isClickable(piece.el));
  const speaks = statements.some(
    piece => isQuestion(piece.text) || (style.position === 'fixed' && /\s/.test(piece.text)),
  );
  return speaks && pieces.length <= 12 && !hasLikeNeighbour(el);
}

/** A dialog with no role: a floating box that is named as one, has a backdrop, or asks something. */
const isBareDialog = remembered(el => {
  if (el === document.body || !/fixed|absolute/.test(styleOf(el).position)) return false;
  if (el.querySelector(`main,${DIALOG}`)) return false;
  const isNamedSo =
    classed(el, /^(modal|dialog|confirm|popconfirm|lightbox)$/i) || /^(modal|dialog|confirm)/i.test(el.id);
  // A list that drops down may be built like a dialog, and says nothing besides its options.
  if (el.querySelector(OPTIONS)) return isNamedSo && isWordy(textOf(el, inner => inner.matches(OPTIONS)));
  return isNamedSo || hasBackdrop(el) || isFloatingPrompt(el);
});

const markedDialogOf = remembered(el => (!el || el.matches(DIALOG) ? el : markedDialogOf(parentOf(el))));
const bareDialogOf = remembered(el => el && (bareDialogOf(parentOf(el)) ?? (isBareDialog(el) ? el : null)));

/** The innermost marked dialog that holds `el`, else the outermost bare one, else null. */
export const dialogOf = el => markedDialogOf(el) ?? bareDialogOf(el);

/** The open dialog that is on top, or null. */
export function openDialog() {
  const marked = all(DIALOG).filter(el => presenceOf(el) !== HIDDEN && firstWordyPiecesOf(el, 1).length);
  if (marked.length) return marked.findLast(el => presenceOf(el) === SEEN) ?? marked.at(-1);
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const bare = middle && dialogOf(middle);
  return bare && isWordy(bare.textContent) ? bare : null;
}

/**
 * What a dialog says. `all` is every text in it, `asked` its questions, and `kept` what must be the
 * same next time: its title and questions, and its whole message if it takes no input.
 */
export const questionOf = remembered(dialog => {
  const texts = (
    piecesOf(dialog).length > 60 && dialog.textContent.length < 20000
      ? everyPieceOf(dialog)
      : piecesOf(dialog)
  ).filter(piece => !piece.field && isWordy(piece.text));
  const isInside = (piece, test) => pathUpTo(piece.el, dialog).some(test);
  const isAnswer = piece =>
    isInside(piece, up => up.matches(`${BUTTON},label,[role=option],[onclick]`)) ||
    styleOf(piece.el).cursor === 'pointer';
  const spoken = texts.filter(piece => !isAnswer(piece) && !isInside(piece, up => up.matches(MESSAGE)));
  const takesInput = [...dialog.querySelectorAll(`${INPUT},${TABLE},[role=listbox]`)].some(
    el => isRendered(el) && el.type !== 'checkbox',
  );
  const name = ariaName(dialog);
  const unlisted = spoken.filter(piece => !isInside(piece, up => up.matches(ROW)));
  const looksLikeTitle = (piece, i) =>
    lineage(piece.el)
      .slice(0, 2)
      .some(up => classed(up, /^(title|header)$/i)) ||
    (i === 0 && (isBold(piece.el) || /\s.*\s/.test(piece.text)));
  const title =
    unlisted.find(piece => closest(piece.el, HEADING)) ??
    unlisted.find(name ? piece => piece.text === name : looksLikeTitle);
  const asked = unlisted.filter(piece => isQuestion(piece.text));
  const kept =
    !takesInput && spoken.length <= 8
      ? spoken
      : spoken.filter(piece => piece === title || asked.includes(piece));
  return {
    all: [...texts.map(piece => piece.text), name],
    asked: asked.map(piece => piece.text),
    kept: kept.length || !name ? kept.map(piece => piece.text) : [name],
    pieces: kept,
  };
});
