// The part of the page that is worth searching: of a long list, only the rows that have the words sought.
import { all, holdersOfText, isElement, lineage, nodesBeside, parentOf, remembered, rootsOf } from './dom.js';
import { TOOLTIPS, ariaName } from './controls.js';
import { valueOf } from './text.js';
import { keysOf, quickTestFor } from './words.js';

/** @typedef {{all: (selector: string) => any[], holdersOfText: (key: RegExp) => any[]}} Scope */

const LONG_LIST = 20;

/** The attributes that may name an element, and the elements that have one. */
export const NAMING = ['aria-label', 'alt', ...TOOLTIPS];
export const SPOKEN = ['aria-labelledby', ...NAMING].map(name => `[${name}]`).join();

/** @type {Scope} */
export const WHOLE_PAGE = { all, holdersOfText };

/** The number of things that `node` is made of, below any wrappers. */
function widthOf(node) {
  let el = node.shadowRoot ?? node;
  while (el.childElementCount === 1 && el.textContent === el.firstElementChild.textContent)
    el = el.firstElementChild;
  return el.childElementCount;
}

/** Whether `node` is a row in itself, and not a cell whose row goes on in the nodes beside it. */
const isWholeRow = node =>
  isElement(node) &&
  widthOf(node) > 0 &&
  [node.previousElementSibling, node.nextElementSibling].every(
    other => !other || widthOf(other) === widthOf(node),
  );

/** The elements around what has the words, but not in its `textContent`. */
function aroundUnwritten(has) {
  // A browser answers many simple selectors sooner than one list of them.
  const bearers = [
    ...NAMING.flatMap(name => all(`[${name}]`).filter(el => has(el.getAttribute(name)))),
    ...['input', 'textarea', 'select'].flatMap(all).filter(el => has(valueOf(el) || el.type)),
    ...all('[aria-labelledby]').filter(el => has(ariaName(el))),
  ];
  const hosts = rootsOf(document)
    .filter(root => root.host && has(root.textContent))
    .map(root => root.host);
  return new Set([...bearers, ...hosts].flatMap(lineage));
}

/** The children of a list that may be, or be part of, a row with the words. */
function likelyItemsOf(list, has, unwritten) {
  const hits = [];
  if (unwritten.has(list) || has(list.textContent))
    for (let node = list.firstChild; node; node = node.nextSibling)
      if (has(node.textContent) || unwritten.has(node)) hits.push(node);
  // A run of small things, such as the days of a month, may itself be in the row that is sought.
  const isInsideTheRow =
    !hits.length && !isWholeRow(list.lastElementChild) && has((parentOf(list) ?? list).textContent);
  if (isInsideTheRow) return list.children;
  const withTheRestOfItsRow = node =>
    isWholeRow(node) ? [node] : [node, ...nodesBeside(node, -1, 16), ...nodesBeside(node, 1, 16)];
  return new Set(hits.flatMap(withTheRestOfItsRow).filter(isElement));
}

/** Fewer children than this may be the cells of one row, unless they are marked as rows. */
const isLongList = el => el.childElementCount > (el.localName === 'tbody' ? 4 : LONG_LIST);

/** @type {(pattern: string) => Scope} All of the page but the rows of long lists in which `pattern` cannot be. */
export const scopeFor = remembered(pattern => {
  if (!keysOf(pattern).length || !document.body) return WHOLE_PAGE;
  const has = quickTestFor(pattern);
  const [elements, texts] = [[], []];
  let unwritten;
  const visit = el => {
    if (/^(script|style|template|noscript|datalist)$/.test(el.localName)) return;
    elements.push(el);
    if (el.localName === 'select') return;
    if (el.shadowRoot) visitChildren(el.shadowRoot);
    if (!isLongList(el)) return visitChildren(el);
    for (const item of likelyItemsOf(el, has, (unwritten ??= aroundUnwritten(has)))) visit(item);
    if (el.localName !== 'tbody')
      for (let node = el.firstChild; node; node = node.nextSibling)
        if (node.nodeType === Node.TEXT_NODE) texts.push(node);
  };
  const visitChildren = parent => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (isElement(node)) visit(node);
      else if (node.nodeType === Node.TEXT_NODE) texts.push(node);
    }
  };
  visit(document.body);
  return {
    all: selector => elements.filter(el => el.matches(selector)),
    holdersOfText: key => [...new Set(texts.filter(node => key.test(node.data)).map(parentOf))],
  };
});
