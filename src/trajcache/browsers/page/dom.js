// The page as a person sees it: one tree through shadow roots and slots, and what is visible in it.

let memos = new Map();

/** Forget all that was worked out about the page. Each look at the page starts with this. */
export function forget() {
  memos = new Map();
}

/** `work`, remembered per argument until `forget`. */
export function remembered(work) {
  return key => {
    let known = memos.get(work);
    if (!known) memos.set(work, (known = new Map()));
    let value = known.get(key);
    if (value === undefined && !known.has(key)) known.set(key, (value = work(key)));
    return value;
  };
}

export const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

export function childrenOf(el) {
  if (el.shadowRoot) return [...el.shadowRoot.childNodes];
  const assigned = el.localName === 'slot' ? el.assignedNodes() : [];
  return assigned.length ? assigned : [...el.childNodes];
}

/** `el` and its ancestors, innermost first. */
export function lineage(el) {
  const all = [];
  for (let at = el; at; at = parentOf(at)) all.push(at);
  return all;
}

/** `inner` and its ancestors below `outer`. */
export function pathUpTo(inner, outer) {
  const path = [];
  for (let at = inner; at && at !== outer; at = parentOf(at)) path.push(at);
  return path;
}

export const isElement = node => node?.nodeType === Node.ELEMENT_NODE;

/** The elements and the text that `parent` is made of. */
export const nodesOf = remembered(parent =>
  childrenOf(parent).filter(
    node => isElement(node) || (node.nodeType === Node.TEXT_NODE && node.data.trim()),
  ),
);
const numbersIn = remembered(parent => new Map(nodesOf(parent).map((node, i) => [node, i])));

/** Up to `most` nodes before `node` (step -1) or after it (step 1), nearest first. */
export function nodesBeside(node, step, most) {
  const parent = parentOf(node);
  const at = parent && numbersIn(parent).get(node);
  if (typeof at !== 'number') return [];
  const nodes = nodesOf(parent);
  return step < 0 ? nodes.slice(Math.max(0, at - most), at).reverse() : nodes.slice(at + 1, at + 1 + most);
}

export function takeWhile(items, test) {
  const end = items.findIndex(item => !test(item));
  return end < 0 ? items : items.slice(0, end);
}

/** What fits `selector` in `el`, and in the shadow root of `el` itself. */
export const allIn = (el, selector) => [
  ...el.querySelectorAll(selector),
  ...(el.shadowRoot?.querySelectorAll(selector) ?? []),
];

/** `el` and the first elements in it, through shadow roots and slots. */
export function subtreeOf(el, most, found = []) {
  found.push(el);
  for (const child of childrenOf(el))
    if (isElement(child) && found.length < most) subtreeOf(child, most, found);
  return found;
}

export function closest(el, selector) {
  for (let at = el; at; at = parentOf(at)) if (at.matches(selector)) return at;
  return null;
}

export function holds(outer, inner) {
  for (let at = inner; at; at = parentOf(at)) if (at === outer) return true;
  return false;
}

/** Leaving out the commonest elements that cannot have a shadow root spares a visit to each. */
const POSSIBLE_HOST = ':not(td,tr,a,button,li,input,option)';

function searchForRoots(top) {
  const roots = [top];
  for (const root of roots) {
    const hosts = root.querySelectorAll(POSSIBLE_HOST);
    for (let i = 0; i < hosts.length; i++) if (hosts[i].shadowRoot) roots.push(hosts[i].shadowRoot);
  }
  return roots;
}

/** No observer is told when a shadow root is attached, so a search holds only for a moment. */
const ROOTS_LAST_MS = 200;
let lastSearch = null;

/** The document and every open shadow root in it. */
export const rootsOf = remembered(top => {
  if (lastSearch?.roots[0] === top && !lastSearch.observer.takeRecords().length) return lastSearch.roots;
  lastSearch?.end();
  const end = () => {
    search.observer.disconnect();
    if (lastSearch === search) lastSearch = null;
  };
  const search = { roots: searchForRoots(top), observer: new MutationObserver(end), end };
  for (const root of search.roots) search.observer.observe(root, { childList: true, subtree: true });
  AbortSignal.timeout(ROOTS_LAST_MS).onabort = end;
  lastSearch = search;
  return search.roots;
});

export const all = remembered(selector =>
  rootsOf(document).flatMap(root => [...root.querySelectorAll(selector)]),
);

/** The parents of the text nodes in which `regex` is found. */
export function holdersOfText(regex) {
  const found = new Set();
  for (const root of rootsOf(document)) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) if (regex.test(node.nodeValue)) found.add(parentOf(node));
  }
  return [...found].filter(el => el && !el.matches(UNREAD));
}

export const UNREAD = 'script,style,template,noscript,head,title,desc,defs,datalist';
export const styleOf = remembered(el => getComputedStyle(el));
export const boxOf = remembered(node => {
  if (isElement(node)) return node.getBoundingClientRect();
  const range = document.createRange();
  range.selectNode(node);
  return range.getBoundingClientRect();
});
/** Whether a box is low enough to be one widget's, and not a panel that holds it. */
export const isWidgetSized = rect => rect.height < 100;
export const classOf = el => el.getAttribute('class') ?? '';
export const roleOf = el => el.getAttribute('role') ?? '';
export const countOf = remembered(el => el.childElementCount);

export function isSideBySide(a, b) {
  const [one, two] = [boxOf(a), boxOf(b)];
  return one.top < two.bottom - 2 && two.top < one.bottom - 2;
}

export function isFramed(box) {
  const { borderBottomWidth, boxShadow } = styleOf(box);
  return borderBottomWidth !== '0px' || boxShadow !== 'none';
}

export const fontSizeOf = el => Number.parseFloat(styleOf(el).fontSize);
export const isBold = el => Number(styleOf(el).fontWeight) >= 600;

/** Whether one of the words in `el`'s classes, split at dashes and humps, fits `regex`. */
export function classed(el, regex) {
  const classes = classOf(el);
  return classes !== '' && classes.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).some(word => regex.test(word));
}

/** Whether `el` is laid out and not hidden. It may still be empty, transparent or out of view. */
export const isRendered = remembered(el => {
  if (el.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(el);
  return styleOf(el).display === 'contents' && !!parent && isRendered(parent);
});

export const SEEN = 2;
export const FAINT = 1;
export const HIDDEN = 0;

/** SEEN; FAINT if transparent, inert, hidden from readers or parked off the page; else HIDDEN. */
export const presenceOf = remembered(el => {
  if (!isRendered(el)) return HIDDEN;
  if (styleOf(el).display === 'contents') return SEEN;
  const box = boxOf(el);
  if ((box.width < 1 || box.height < 1) && ![...el.children].some(presenceOf)) return HIDDEN;
  if (isFoldedAway(parentOf(el)) && styleOf(el).position !== 'fixed') return HIDDEN;
  const parked = box.right + scrollX < -500 || (box.width > 0 && box.width <= 1 && box.height <= 1);
  const shut = closest(parentOf(el), '[aria-hidden=true]') || closest(el, '[inert]');
  return parked || shut || !el.checkVisibility({ opacityProperty: true }) ? FAINT : SEEN;
});

const isFoldedAway = remembered(el => {
  if (!el || el === document.body || el === document.documentElement) return false;
  const style = styleOf(el);
  const clips = style.overflow !== 'visible' && !/^(inline|contents)$/.test(style.display);
  if (clips && (boxOf(el).height < 1 || boxOf(el).width < 1)) return true;
  return !/fixed|absolute/.test(style.position) && isFoldedAway(parentOf(el));
});

/** The element at a point of the viewport, inside shadow roots too. */
export function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; el?.shadowRoot && (inner = el.shadowRoot.elementFromPoint(x, y)) && inner !== el;)
    el = inner;
  return el;
}

export function focused() {
  let el = document.activeElement;
  while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement;
  return /** @type {any} */ (el);
}

/** `elements` in the page's order. The browser's own comparison takes as long as a list is, for each pair. */
export function inPageOrder(elements) {
  if (elements.length < 2) return elements;
  const addressOf = remembered(el => {
    const parent = parentOf(el);
    return parent ? addressOf(parent) + String(numbersIn(parent).get(el)).padStart(7, '0') : '';
  });
  return elements.toSorted((a, b) => (addressOf(a) < addressOf(b) ? -1 : 1));
}

/** `el.matches`, for a selector that came from a file and may not be one. */
export function fitsHint(el, hint) {
  return isSelector(hint) && el.matches(hint);
}

export const isSelector = remembered(hint => {
  try {
    document.createDocumentFragment().querySelector(hint);
    return true;
  } catch {
    return false;
  }
});

/** A digit in an id or a class counts rows or builds, and so says nothing of what an element is. */
const isSteady = word => /^[a-z][a-z_-]*$/i.test(word) && !/^(css|sc|jsx|jss|svelte|ng|is|has)-/.test(word);
const STATE_CLASS = /^(active|selected|odd|even|open|hover|focus|focused|current|first|last|show|row\d)$/;

export const firstClass = el => [...el.classList].find(name => !STATE_CLASS.test(name)) ?? '';

/** A selector of `el`'s tag and all of its lasting classes, or "" if it has none. */
export function classesHintOf(el) {
  const classes = [...el.classList].filter(
    name => isSteady(name.replace(/-\d\d?$/, '')) && !STATE_CLASS.test(name),
  );
  return classes.length ? [CSS.escape(el.localName), ...classes.slice(0, 3)].join('.') : '';
}

/** A short selector from what looks hand-chosen in `el`'s markup, or else its tag under its parent's. */
export function hintOf(el, { ids = true, depth = 1 } = {}) {
  const tag = CSS.escape(el.localName);
  for (const name of ids ? ['data-testid', 'data-test', 'id', 'name', 'data-field'] : []) {
    const value = el.getAttribute(name);
    if (value && isSteady(value)) return name === 'id' ? `#${value}` : `${tag}[${name}="${value}"]`;
  }
  const name = [...el.classList].find(each => isSteady(each) && !STATE_CLASS.test(each));
  if (name) return `${tag}.${name}`;
  const parent = el.parentElement;
  if (!depth || !parent || /^h\d$/.test(tag)) return tag;
  const above = hintOf(parent, { depth: depth - 1, ids });
  return `${above} > ${tag}`;
}
