// Reading an element: its text, and the whole texts ("pieces") that it is made of.
import { UNREAD, childrenOf, classOf, isElement, isRendered, parentOf, remembered, styleOf } from './dom.js';
import { isAscii, isWordy, tidy } from './words.js';

export const BUTTON =
  'button,a[href],a[onclick],summary,area,input:is([type=submit],[type=button],[type=reset],[type=image]),' +
  '[role=button],[role=link],[role=tab],[role=menuitem],[role=treeitem]';
export const CHECKBOX = 'input[type=checkbox],[role=checkbox],[role=switch],[role=menuitemcheckbox]';
export const RADIO = 'input[type=radio],[role=radio],[role=menuitemradio]';
export const EDITABLE = '[contenteditable]:not([contenteditable=false])';
export const FIELD =
  'input:not([type=submit],[type=button],[type=reset],[type=image],[type=checkbox],[type=radio],[type=file],[type=hidden]),' +
  `textarea,${EDITABLE},[role=textbox],[role=searchbox],[role=spinbutton],[role=slider]`;
export const SELECT = 'select,[role=combobox]:not(input,textarea)';
export const INPUT = `${FIELD},${SELECT},${CHECKBOX},${RADIO},input[type=file]`;
export const CONTROL = `${BUTTON},${INPUT},[role=option]`;
export const HEADING = 'h1,h2,h3,h4,h5,h6,[role=heading]';

const FORMATTING = 'b,strong,i,em,u,mark,sub,abbr,bdi,wbr,font,[class*=highlight],[class*=match],.hl';
const HIGHLIGHT = 'mark,[class*=highlight],.match,.hl';

/** An icon font's element, whose text ("delete") is drawn as a picture. */
export const isLigature = el => /\bmaterial-(icons|symbols)/.test(classOf(el));

const isInline = el => /^(inline|contents|ruby)/.test(styleOf(el).display);

/** The text under `root`, whether or not `root` itself is shown. `skip` leaves elements out. */
export function textOf(root, skip = undefined) {
  const concealed = styleOf(root).visibility !== 'visible';
  const read = el => {
    let text = '';
    for (const node of childrenOf(el)) {
      if (node.nodeType === Node.TEXT_NODE) text += node.data;
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches(`${UNREAD},select,textarea`) || skip?.(node))
        continue;
      const style = styleOf(node);
      if (style.display === 'none' || (!concealed && style.visibility !== 'visible') || isLigature(node))
        continue;
      if (el.localName === 'details' && !el.open && node.localName !== 'summary') continue;
      text +=
        node.localName !== 'br' && /^(inline|contents)$/.test(style.display) ? read(node) : ` ${read(node)} `;
    }
    return text;
  };
  return isLigature(root) ? '' : tidy(read(root));
}

/** What a control holds. A password is never read. */
export function valueOf(el) {
  if (el.localName === 'select') return [...el.selectedOptions].map(option => tidy(option.label)).join(', ');
  if (el.type === 'password') return '';
  return el.matches('input,textarea') ? el.value : (el.getAttribute('aria-valuenow') ?? el.innerText ?? '');
}

/** What a check or a capture reads in `el`. */
export const readingOf = el =>
  el.matches(`${FIELD},select`) ? valueOf(el) : textOf(el) || (el.matches('input') ? el.value : '');

/**
 * A piece is one whole text: a cell, a heading, a label, a line. Its `parts` are the stretches of
 * it that stand on their own, such as the name in "Ann Lee <time>5 min ago</time>".
 * @typedef {{text: string, parts: string[], el: any, field?: boolean}} Piece
 */

/** The piece for a line of text. `cuts` are the places in it where an element begins or ends. */
function pieceOf(line, cuts, el) {
  const text = tidy(line);
  if (!isWordy(text) && !(isAscii(text) ? /[$+<=>^|~]/ : /\p{S}/u).test(text)) return null;
  const parts = new Set([
    ...cuts.map(cut => tidy(line.slice(0, cut))),
    ...text.split(/ [·•|] /),
    text.replace(/\s*[-–—:,·•|]$/, '').replace(/^[-–—:,·•|]\s+/, ''),
  ]);
  return { text, parts: [...parts].filter(part => part && part !== text), el };
}

/** Whether inline elements among `nodes` are stretches of a sentence, and not texts of their own. */
const isFlowing = nodes =>
  nodes.some(node =>
    isElement(node) ? node.matches(HIGHLIGHT) && isInline(node) : isText(node) && isWordy(node.data),
  );
const isText = node => node.nodeType === Node.TEXT_NODE;

/** The pieces in a run of sibling nodes, in reading order, stopping soon after `limit`. */
export function piecesIn(nodes, owner, limit = Infinity, out = []) {
  const flowing = isFlowing(nodes);
  let line = '';
  let cuts = [];
  let afterElement = false;
  const flush = () => {
    const piece = line && pieceOf(line, cuts, owner);
    if (piece) out.push(piece);
    [line, cuts] = ['', []];
  };
  const addText = text => {
    if (afterElement && /^\s*[,:]\s|^\s+[-–—(]/.test(text)) cuts.push(line.length);
    else if (isWordy(text)) cuts = cuts.filter(cut => /^\s*[-–—(,:]/.test(line.slice(cut)));
    if (flowing || nodes.length === 1) line += text;
    afterElement = false;
  };
  const addInline = el => {
    if (/\s$/.test(line) && isWordy(line) && !el.matches(FORMATTING)) cuts.push(line.length);
    line += styleOf(el).display === 'inline' ? inlineText(el) : ` ${textOf(el)} `;
    afterElement = true;
  };
  for (const node of nodes) {
    if (out.length > limit) return out;
    if (isText(node)) addText(node.data);
    else if (!isElement(node) || node.matches(UNREAD) || isLigature(node)) continue;
    else if (node.localName === 'br') flush();
    else if (!isRendered(node)) continue;
    else if (flowing && isInline(node) && !standsApart(node)) addInline(node);
    else {
      flush();
      addPieces(node, limit, out);
    }
  }
  flush();
  return out;
}

const inlineText = el =>
  el.firstElementChild || el.shadowRoot || el.localName === 'slot' ? textOf(el) : el.textContent;
const standsApart = el =>
  el.matches(`${CONTROL},label,svg,[onclick]`) ||
  !!el.querySelector(`${CONTROL},div,p,br`) ||
  (styleOf(el).cursor === 'pointer' && !!el.parentElement && styleOf(el.parentElement).cursor !== 'pointer');

function addPieces(el, limit, out) {
  if (el.matches(UNREAD)) return out;
  if (!el.matches('input,select,textarea')) return piecesIn(childrenOf(el), el, limit, out);
  const text = el.matches(`${FIELD},select`) ? tidy(valueOf(el)) : '';
  if (text) out.push({ text, parts: [], el, field: true });
  return out;
}

/** More pieces than this, and an element is a region of the page and not a row or a label. */
export const MANY = 60;

/** @type {(el: any) => Piece[]} The first pieces of `el`: all of them unless there are over MANY. */
export const piecesOf = remembered(el => addPieces(el, MANY, []));

/** @type {(el: any) => Piece[]} */
export const everyPieceOf = el => addPieces(el, Infinity, []);

const hasWords = piece => !piece.field && isWordy(piece.text);

/** The pieces of an element or of a text node that have words and are no field's value. */
export const wordyPiecesOf = remembered(node =>
  (isElement(node) ? (isRendered(node) ? piecesOf(node) : []) : piecesIn([node], parentOf(node))).filter(
    hasWords,
  ),
);

/** The first `count` of `wordyPiecesOf`, for which little of a large box need be read. */
export function firstWordyPiecesOf(node, count) {
  const read = node.firstElementChild && isRendered(node) && addPieces(node, count - 1, []);
  const isEnough = read && (read.length < count || read.every(hasWords));
  return (isEnough ? read.filter(hasWords) : wordyPiecesOf(node)).slice(0, count);
}

export const spellingsOf = piece => [piece.text, ...piece.parts];
