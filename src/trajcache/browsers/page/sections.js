// The titled parts of a page that hold an element: sections, headings and dialogs.
import {
  HIDDEN,
  SEEN,
  all,
  boxOf,
  childrenOf,
  classed,
  closest,
  holds,
  isRendered,
  lineage,
  parentOf,
  precedes,
  presenceOf,
  remembered,
  styleOf,
} from './dom.js';
import { NAVIGATION, ariaName } from './controls.js';
import { ROW, looksLike, repeats } from './rows.js';
import { TABLE } from './tables.js';
import { BUTTON, CONTROL, HEADING, INPUT, piecesIn, piecesOf, textOf } from './text.js';
import { isWordy, tidy } from './words.js';

export const DIALOG = 'dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]';
export const MESSAGE = '[role=alert],[role=status],output';
const TITLED = `${TABLE},fieldset,details,section,form,nav,aside,article,ul,ol,figure,[role]`;
const LANDMARK = 'nav,header,footer,aside,main';
const NOTICE =
  /^(alert|toast|toasts|snackbar|flash|notice|notification|message|messages|messagelist|banner|errornote)$/i;

export const isMessage = el => el.matches(MESSAGE) || classed(el, NOTICE);

const levelOf = heading => Number(heading.getAttribute('aria-level') ?? heading.localName[1]) || 2;
const titleText = el =>
  textOf(el, inner => inner.matches(`button,${INPUT},[role=button]`) && textOf(inner) !== textOf(el));

/** Each heading that is a child of `parent` or sits in a small header there, with that child. */
const headingsUnder = remembered(parent => {
  const found = [];
  for (const heading of all(HEADING).filter(each => holds(parent, each) && each !== parent)) {
    const path = lineage(heading);
    const between = path.slice(1, path.indexOf(parent));
    const child = between.at(-1) ?? heading;
    const closed = box =>
      box.matches(`${ROW},${DIALOG},section,fieldset,aside,nav,details`) ||
      (repeats(box) && box.nextElementSibling?.querySelector(HEADING));
    const isHeader = () =>
      child.matches('header,hgroup') ||
      classed(child, /^(header|head|heading|title|titlebar)$/i) ||
      (piecesOf(child).length <= 6 && !child.querySelector(INPUT));
    if (!between.some(closed) && isRendered(heading) && (child === heading || isHeader()))
      found.push({ child, heading });
  }
  return found;
});

/** A short text that opens `box` and so serves as its title, though nothing marks it as one. */
const leadOf = remembered(box => {
  const first = childrenOf(box).find(node =>
    node.nodeType === 3
      ? isWordy(node.data)
      : node.nodeType === 1 && isRendered(node) && piecesOf(node).length,
  );
  if (
    !first ||
    first.matches?.(
      `${ROW},${NAVIGATION},${CONTROL},${HEADING},label,legend,ul,ol,dl,tbody,thead,td,th,${TABLE}`,
    )
  )
    return null;
  const pieces = piecesIn([first], box, 4);
  const [piece] = pieces;
  if (!piece || pieces.length > 3 || piece.field || piece.text.length > 80 || /[.!]$/.test(piece.text))
    return null;
  const path = lineage(piece.el);
  if (
    path
      .slice(0, path.indexOf(box))
      .some(up => up.matches(`${CONTROL},label,${HEADING},${ROW}`) || isMessage(up))
  )
    return null;
  if (
    first.nodeType === 1 &&
    first.querySelector(CONTROL) &&
    first.nextElementSibling &&
    looksLike(first, first.nextElementSibling)
  )
    return null;
  return { ...piece, node: first };
});

function ownTitle(box) {
  if (!box.matches(TITLED) || box.matches(`${CONTROL},${ROW},[role=gridcell],[role=cell]`)) return null;
  const el = box.querySelector(':scope > legend, :scope > caption, :scope > summary, :scope > figcaption');
  const text = el ? titleText(el) : ariaName(box);
  return text ? { text, parts: [], el: el ?? box, spoken: !el } : null;
}

/**
 * The titles that `el` stands under, innermost first, up to its dialog or the page.
 * A `lead` is a title only by its place; a `spoken` one is there only for screen readers.
 * @returns {{text: string, parts: string[], el: any, lead?: boolean, spoken?: boolean, level?: number}[]}
 */
export function sectionsOf(el) {
  const found = [];
  const dialog = dialogOf(el);
  let level = 7;
  for (const branch of lineage(el)) {
    const box = parentOf(branch);
    if (!box || branch === dialog || branch === document.body) break;
    for (const { child, heading } of headingsUnder(box).toReversed()) {
      if (levelOf(heading) >= level || child === branch || !precedes(child, branch)) continue;
      level = levelOf(heading);
      const text = titleText(heading);
      const parts = piecesOf(heading).flatMap(piece => [piece.text, ...piece.parts]);
      if (text)
        found.push({
          text,
          parts: parts.filter(part => part !== text && text.startsWith(part)),
          el: heading,
          level,
        });
    }
    const title = ownTitle(box);
    if (title && (title.spoken || !holds(title.el, el))) found.push(title);
    const lead = !title && box !== document.body && !box.matches('td,th,tr,label') && leadOf(box);
    if (
      lead &&
      lead.node !== branch &&
      !(
        lead.node.nodeType === 1 &&
        repeats(branch) &&
        looksLike(lead.node, branch) &&
        branch.firstElementChild
      )
    )
      found.push({ ...lead, lead: true });
  }
  return found;
}

/** The innermost real title over `el`, or failing that the landmark that it is in, as "(nav)". */
export function withinOf(el) {
  const title = sectionsOf(el).find(each => !each.lead && each.level !== 1);
  const landmark = closest(el, LANDMARK);
  return title?.text ?? (landmark ? `(${landmark.localName})` : '');
}

export const titlesOnPage = () => all(`${HEADING},legend,caption`).filter(isRendered).map(titleText);

const fillsTheView = el =>
  styleOf(el).position === 'fixed' &&
  boxOf(el).width >= innerWidth * 0.95 &&
  boxOf(el).height >= innerHeight * 0.95;
const isTinted = el =>
  /^rgba\(.*, 0\.\d+\)$/.test(styleOf(el).backgroundColor) || Number(styleOf(el).opacity) < 1;

/** A dialog with no role: a floating box that is named as one, or that has a backdrop. */
const isBareDialog = remembered(el => {
  if (
    el === document.body ||
    !/fixed|absolute/.test(styleOf(el).position) ||
    el.querySelector(`main,${DIALOG},[role=listbox],[role=menu]`)
  )
    return false;
  if (classed(el, /^(modal|dialog|confirm|lightbox)$/i) || /^(modal|dialog|confirm)/i.test(el.id))
    return true;
  const backdrop = [el, el.previousElementSibling, el.nextElementSibling].find(
    each => each && isRendered(each) && fillsTheView(each) && isTinted(each),
  );
  return (
    !!backdrop &&
    (backdrop === el ||
      (!backdrop.textContent.trim() && Number(styleOf(el).zIndex) >= Number(styleOf(backdrop).zIndex)))
  );
});

export const dialogOf = remembered(el => closest(el, DIALOG) ?? lineage(el).findLast(isBareDialog) ?? null);

/** The open dialog that is on top, or null. */
export function openDialog() {
  const marked = all(DIALOG).filter(el => presenceOf(el) !== HIDDEN && isWordy(el.textContent));
  if (marked.length) return marked.findLast(el => presenceOf(el) === SEEN) ?? marked.at(-1);
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const bare = middle && dialogOf(middle);
  return bare && isWordy(bare.textContent) ? bare : null;
}

/** What a dialog says: its title and its questions, and all of its message if it is a short one. */
export const questionOf = remembered(dialog => {
  const isSaid = piece =>
    !piece.field &&
    isWordy(piece.text) &&
    !closest(piece.el, `${BUTTON},label,[role=option],[onclick]`) &&
    styleOf(piece.el).cursor !== 'pointer' &&
    !lineage(piece.el).some(up => up !== dialog && holds(dialog, up) && up.matches(MESSAGE));
  const said = piecesOf(dialog).filter(isSaid);
  const asksForInput = [...dialog.querySelectorAll(`${INPUT},${TABLE},[role=listbox]`)].some(isRendered);
  const title =
    said.find(piece => closest(piece.el, HEADING)) ??
    said.find(piece =>
      lineage(piece.el)
        .slice(0, 2)
        .some(up => classed(up, /^(title|header)$/i)),
    );
  const isAsked = piece => /[?？؟]/.test(piece.text) && !closest(piece.el, ROW);
  const kept =
    !asksForInput && said.length <= 8 ? said : said.filter(piece => piece === title || isAsked(piece));
  const texts = kept.map(piece => piece.text);
  const name = tidy(ariaName(dialog));
  return {
    all: [...said.map(piece => piece.text), name],
    asked: said.filter(isAsked).map(piece => piece.text),
    kept: texts.length || !name ? texts : [name],
  };
});
