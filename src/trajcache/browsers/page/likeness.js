// How the items of a list resemble each other, which is all that shows a list where markup does not.
import {
  allIn,
  boxOf,
  classed,
  firstClass,
  isElement,
  isRendered,
  parentOf,
  pathUpTo,
  remembered,
  roleOf,
} from './dom.js';
import { labelsOf } from './controls.js';
import { iconOf } from './icons.js';
import { INPUT, wordyPiecesOf } from './text.js';
import { hasDigit, tidy } from './words.js';

/** Up to three siblings on each side that have the same tag. */
export const neighboursOf = remembered(el => {
  const found = [];
  for (const side of ['previousElementSibling', 'nextElementSibling'])
    for (let at = el[side], i = 0; at && i < 3; at = at[side], i++)
      if (at.localName === el.localName && isRendered(at)) found.push(at);
  return found;
});

/** Whether two elements have the same markup on the outside. */
export const looksLike = (a, b) =>
  a.localName === b.localName &&
  roleOf(a) === roleOf(b) &&
  firstClass(a) === firstClass(b) &&
  (firstClass(a) !== '' || a.firstElementChild?.localName === b.firstElementChild?.localName);

/** For each text in `box`, the tags that lead to it and whether it has a number. */
const buildOf = remembered(box =>
  wordyPiecesOf(box).map(
    piece => `${pathUpTo(piece.el, box).map(el => el.localName)}${hasDigit(piece.text)}`,
  ),
);

/** Whether two elements have the same markup on the inside too, for most of their texts. */
export function isBuiltLike(a, b) {
  if (!looksLike(a, b)) return false;
  const [one, two] = [buildOf(a), [...buildOf(b)]];
  const most = Math.max(one.length, two.length);
  const shared = one.filter(part => two.includes(part) && two.splice(two.indexOf(part), 1)).length;
  return shared > 1 && shared * 2 >= most;
}

/** Whether `el` is one of several boxes of the same build, each with several texts. */
export const hasLikeNeighbour = remembered(el => neighboursOf(el).some(other => isBuiltLike(el, other)));

/** What a control shows of itself. Two with the same face are twins. */
const faceOf = remembered(el => {
  if (!el.matches(INPUT)) return tidy(el.textContent) || el.value || iconOf(el) || firstClass(el);
  return `${el.type} ${labelsOf(el)[0]?.textContent.trim() ?? el.getAttribute('placeholder') ?? ''}`;
});

/** Whether `node` is or holds a twin of `el`. */
export const hasTwin = (node, el) =>
  isElement(node) &&
  [node, ...allIn(node, CSS.escape(el.localName))]
    .slice(0, 80)
    .some(other => other !== el && other.localName === el.localName && faceOf(other) === faceOf(el));

/** Whether classes say that `el` is an item of a list. A grid system's "row" of "col"s says nothing. */
export const isNamedAsItem = el =>
  !classed(el, /^(body|footer|header|actions|content|form|submit|buttons?|nav|menu)$/i) &&
  (classed(el, /^(item|card|entry|record|result|tile)$/i) ||
    (classed(el, /^row$/i) && !el.matches('.flex-row') && !el.querySelector(':scope > [class*=col]')) ||
    classed(parentOf(el) ?? el, /^(list|items|results|cards|rows)$/i));

/** Whether `el` is one of the window's panes, which is no card however it is framed. */
export const isPane = el =>
  !isNamedAsItem(el) &&
  boxOf(el).width > innerWidth * 0.4 &&
  Math.abs(boxOf(el).height / innerHeight - 0.9) <= 0.1;
