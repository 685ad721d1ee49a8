// Which row or card an element belongs to, with or without markup that says so.
import {
  boxOf,
  childrenOf,
  classOf,
  classed,
  closest,
  countOf,
  firstClass,
  fitsHint,
  holds,
  isRendered,
  lineage,
  parentOf,
  remembered,
  roleOf,
  styleOf,
} from './dom.js';
import { NAVIGATION, ariaName, isCard, isClickable, labelsOf } from './controls.js';
import { CELL, TABLE, TABLE_ROW, cellsOf, columnOf, isHeaderRow } from './tables.js';
import { CONTROL, HEADING, INPUT, MANY, piecesIn, piecesOf } from './text.js';
import { isWordy, tidy } from './words.js';

export const ROW = `${TABLE_ROW},li,article,[role=listitem],[role=article],[role=option],[role=treeitem]`;
export const EDGE = 'body,main,dialog,[role=main],[role=dialog],[role=alertdialog]';
const NEVER_A_ROW = `${CELL},${TABLE},tbody,thead,tfoot,ul,ol,fieldset,label,nav,header,footer,aside,slot`;

/** Up to three siblings on each side that have the same tag. */
export function neighboursOf(el) {
  const found = [];
  for (const side of ['previousElementSibling', 'nextElementSibling']) {
    for (let at = el[side], i = 0; at && i < 3; at = at[side], i++)
      if (at.localName === el.localName && isRendered(at)) found.push(at);
  }
  return found;
}

export const looksLike = (a, b) =>
  a.localName === b.localName &&
  roleOf(a) === roleOf(b) &&
  firstClass(a) === firstClass(b) &&
  (firstClass(a) !== '' || a.firstElementChild?.localName === b.firstElementChild?.localName);

/** Whether `el` is one of several of the same build. */
export const repeats = remembered(el =>
  neighboursOf(el).some(other => looksLike(el, other) && isWordy(other.textContent)),
);

const faceOf = remembered(el => {
  if (el.matches(INPUT))
    return `${el.type}|${labelsOf(el)[0]?.textContent.trim() ?? el.getAttribute('placeholder') ?? ''}`;
  return (
    tidy(el.textContent) ||
    el.value ||
    `${classOf(el)}|${el.getAttribute('src')}|${el.firstElementChild?.outerHTML.length}`
  );
});

/** Whether `node` is or holds another control with the face of `el`. */
function hasTwin(node, el) {
  if (node.nodeType !== Node.ELEMENT_NODE) return false;
  const others = [node, ...(node.shadowRoot ?? node).querySelectorAll(CSS.escape(el.localName))].slice(0, 80);
  return others.some(
    other => other !== el && other.localName === el.localName && faceOf(other) === faceOf(el),
  );
}

const isOwn = (piece, el) => holds(el, piece.el) || labelsOf(el).some(label => holds(label, piece.el));

function isSideBySide(a, b) {
  const [one, two] = [boxOf(a), boxOf(b)];
  return one.top < two.bottom - 2 && two.top < one.bottom - 2;
}

/** In a flat list (name, button, name, button), the siblings that go with `branch`. */
function flatRow(branch, el) {
  const parent = parentOf(branch);
  if (!parent || branch.matches(`${CELL},${ROW}`)) return null;
  const siblings = siblingsOf(parent);
  const at = placesOf(parent).get(branch);
  const reach = step => {
    const nodes = [];
    for (let i = at + step; siblings[i] && nodes.length < 24; i += step) {
      if (hasTwin(siblings[i], el)) return { nodes, twin: true };
      nodes.push(siblings[i]);
    }
    return { nodes, twin: false };
  };
  const [before, after] = [reach(-1), reach(1)];
  const ruled =
    [...before.nodes, ...after.nodes].some(node => node.matches?.('br,hr')) ||
    /grid/.test(styleOf(parent).display);
  if (!before.twin && !after.twin && !ruled) return null;
  const onItsLine = node => {
    if (node.nodeType === Node.ELEMENT_NODE) return isSideBySide(node, branch);
    const range = document.createRange();
    range.selectNode(node);
    return isSideBySide(range, branch);
  };
  const run = nodes => [...nodes.before].reverse().concat(branch, nodes.after);
  const others = nodes => piecesIn(nodes, parent, MANY).filter(piece => !isOwn(piece, el));
  const hasData = nodes => others(nodes).some(piece => !closest(piece.el, 'button'));
  const crowded = [siblings[at - before.nodes.length - 1], siblings[at + after.nodes.length + 1]].some(
    node => node?.nodeType === 1 && isSideBySide(node, branch),
  );
  let nodes =
    isRendered(branch) && !crowded
      ? run({ before: before.nodes.filter(onItsLine), after: after.nodes.filter(onItsLine) })
      : [];
  if (!hasData(nodes)) {
    if (!before.twin && !after.twin) return null;
    // Text leads its control, unless the list starts with a control.
    const first = siblings.findIndex(node => node === branch || hasTwin(node, el));
    const leads = hasData(
      siblings.slice(Math.max(0, first - 24), first).filter(node => !node.matches?.('h1')),
    );
    const side = leads ? before.nodes : after.nodes;
    const end = side.findIndex(node => node.matches?.(`hr,${HEADING}`));
    const kept = end < 0 ? side : side.slice(0, leads ? end + 1 : end);
    nodes = run(leads ? { before: kept, after: [] } : { before: [], after: kept });
  }
  return hasData(nodes)
    ? { el: branch, pieces: others(nodes), sure: before.twin || after.twin, flat: true }
    : null;
}

const siblingsOf = remembered(parent =>
  childrenOf(parent).filter(node => node.nodeType === 1 || (node.nodeType === 3 && node.data.trim())),
);
const placesOf = remembered(parent => new Map(siblingsOf(parent).map((node, i) => [node, i])));

const isNamedAsItem = el =>
  (classed(el, /^(item|card|entry|record|result|tile)$/i) ||
    (classed(el, /^row$/i) && !el.querySelector(':scope > [class*=col]')) ||
    classed(parentOf(el), /^(list|items|results|cards|rows)$/i)) &&
  !el.querySelector('input,select,textarea');

/**
 * The rows that hold `el`, innermost first, each with its own text: not `el`'s, and not that of the
 * rows beside an inner one. A row is `sure` if markup or a twin of `el` in the next one shows it.
 * `hint` is a selector for the row, which recognises one that is alone in its list.
 * @returns {{el: any, pieces: any[], sure: boolean, flat?: boolean}[]}
 */
export function rowsOf(el, hint = '') {
  const rows = [];
  const card = isCard(el);
  const twinned = box => neighboursOf(box).some(other => hasTwin(other, el));
  const isSure = box =>
    box.matches(ROW) ||
    twinned(box) ||
    (!!hint && fitsHint(box, hint) && (firstClass(box) !== '' || !rows.length));
  for (const box of lineage(el)) {
    if (box.matches(EDGE)) break;
    const whole = piecesOf(box);
    if (whole.length > MANY) {
      // A row may hold a long list of its own. Then its text is what comes before that list.
      if (!box.matches(ROW) && !twinned(box)) continue;
    }
    const inner = rows.at(-1)?.el;
    const isBeside = piece =>
      inner &&
      lineage(piece.el).some(
        up => parentOf(up) === parentOf(inner) && (up.localName === inner.localName || rows.at(-1).flat),
      );
    const pieces = whole.filter(piece => ((card && box === el) || !isOwn(piece, el)) && !isBeside(piece));
    if (!pieces.some(piece => isWordy(piece.text) && !closest(piece.el, 'button:not(:has(*)),summary'))) {
      const flat = rows.length ? null : flatRow(box, el);
      if (flat) rows.push(flat);
      continue;
    }
    if (box.matches(NEVER_A_ROW) || (box.matches(TABLE_ROW) && isHeaderRow(box))) continue;
    if (isSure(box)) rows.push({ el: box, pieces: withoutNestedRows(pieces, box, el), sure: true });
    else if (
      box.querySelector(TABLE) ||
      box.querySelector('h1') ||
      lineage(box)
        .slice(1, 3)
        .some(
          up =>
            !up.matches(EDGE) &&
            !up.matches(NEVER_A_ROW) &&
            isSure(up) &&
            piecesOf(up).length <= MANY &&
            neighboursOf(box).every(
              other => isSideBySide(other, box) || !looksLike(other, box) || !other.querySelector(CONTROL),
            ),
        )
    )
      continue;
    else if (!classed(box, /^(cell|col|column|td)$/i) && (repeats(box) || isNamedAsItem(box))) {
      rows.push({
        el: box,
        pieces: withoutNestedRows(pieces, box, el),
        sure: isNamedAsItem(box) && !rows.length,
      });
    }
  }
  return rows;
}

/** A reply under a comment, or a child under a tree node, is a row of its own if it has a twin. */
function withoutNestedRows(pieces, row, el) {
  const isNested = up =>
    up !== row &&
    holds(row, up) &&
    !holds(up, el) &&
    (up.matches(TABLE_ROW) || looksLike(up, row) || up.matches(ROW)) &&
    (up.matches(TABLE_ROW) || hasTwin(up, el));
  return pieces.filter(piece => !lineage(piece.el).slice(0, 8).some(isNested));
}

/** Whether `piece` is in some list's item that `el` is not in. A "label: value" row is no item. */
export function isInAnotherRow(piece, el, hint = '') {
  for (const up of lineage(piece.el)) {
    if (holds(up, el)) return false;
    if (
      up.matches(TABLE_ROW) &&
      cellsOf(up).length === 2 &&
      !columnOf(piece.el) &&
      !holds(cellsOf(up)[0], piece.el) &&
      !up.querySelector('button,a')
    )
      continue;
    if (up.matches(`${ROW},${NAVIGATION}`) || (hint && fitsHint(up, hint))) return true;
    if (repeats(up) && (isClickable(up) || isNamedAsItem(up) || !!up.querySelector('a,button'))) return true;
  }
  return false;
}

/** For an element in no row: the text of the smallest box around it that could be one on its own. */
export function loneRowOf(el, hint) {
  const found = [];
  for (const box of lineage(el).slice(1, 5)) {
    if (box.matches(EDGE) || piecesOf(box).length > 20 || box.querySelector(`h1,${ROW}`)) break;
    const pieces = piecesOf(box).filter(
      piece => !piece.field && !isOwn(piece, el) && !isInAnotherRow(piece, el, hint),
    );
    if (found.length) return [...found, ...pieces.filter(piece => closest(piece.el, HEADING))];
    if (pieces.some(piece => !closest(piece.el, 'button'))) found.push(...pieces);
  }
  return found;
}

/** An `aria-label` such as "Delete Ann Lee" on a button that reads "Delete" speaks of its row. */
export function spokenRowOf(el) {
  const text = ariaName(el);
  return text && text !== tidy(el.textContent) && isWordy(el.textContent) ? [{ text, parts: [], el }] : [];
}

/** Where in its row a piece stands: its column's header, or else a hint at its place. */
export function slotOf(piece, row) {
  const header = columnOf(piece.el);
  if (header) return header;
  const path = lineage(piece.el);
  const inside = path.slice(0, path.indexOf(row.el));
  if (row.flat || !path.includes(row.el)) return '';
  const named = inside.find(firstClass);
  if (named && !repeats(named)) return `(.${firstClass(named)})`;
  const cell = inside.findLast(each => countOf(parentOf(each)) > 1);
  return cell ? `(${[...parentOf(cell).children].indexOf(cell) + 1} of ${countOf(parentOf(cell))})` : '';
}

/** The items of the list in which `el` is one choice, or none. They need not have the same name. */
export function peersOf(el) {
  const tag = CSS.escape(el.localName);
  for (const box of lineage(el).slice(0, 7)) {
    if (box.matches(EDGE) || (box.matches(CELL) && !box.matches('[role=gridcell]'))) {
      if (box.matches(EDGE)) break;
      continue;
    }
    const isPeer = other =>
      (box.matches(ROW) ? other.localName === box.localName : looksLike(box, other)) &&
      (box === el || !!other.querySelector(tag));
    if (!box.matches(ROW) && !neighboursOf(box).some(isPeer)) continue;
    if (box.matches(TABLE_ROW) && isHeaderRow(box)) break;
    return [...(box.parentNode.children ?? [])].filter(other => isPeer(other) && isRendered(other));
  }
  return [];
}
