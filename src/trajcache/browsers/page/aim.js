// Rule 5: whether an element can really be hit, and where. It must be enabled, still and uncovered.
import {
  HIDDEN,
  SEEN,
  closest,
  elementAt,
  holds,
  isWidgetSized,
  lineage,
  parentOf,
  presenceOf,
  styleOf,
} from './dom.js';
import { isItsIcon, shellOf } from './combos.js';
import { controlOf, isDisabled, labelsOf, surfaceOf } from './controls.js';
import { revealerOf } from './find.js';
import { ROW } from './rows.js';
import { dialogOf, questionOf } from './sections.js';
import { BUTTON, CONTROL, INPUT, textOf } from './text.js';
import { quoted } from './words.js';

const MOVES = /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|width|height|max)/;
/** Transforms that do nothing. A menu that has grown to its size may go on from one of them to another. */
const UNMOVED = /^(none|scale\(1(, 1)?\)|translate[XY]?\(0px(, 0px)?\)|matrix\(1, 0, 0, 1, 0, 0\))$/;
const LONGEST_FADE = 700;

function isMoving(el) {
  const path = new Set(lineage(el));
  const animations = [...new Set([document, el.getRootNode()])].flatMap(root => root.getAnimations());
  return animations.some(({ effect, playState }) => {
    const { target, pseudoElement } = /** @type {KeyframeEffect} */ (effect);
    if (
      playState !== 'running' ||
      pseudoElement ||
      !path.has(target) ||
      effect.getComputedTiming().endTime === Infinity
    )
      return false;
    const frames = /** @type {KeyframeEffect} */ (effect).getKeyframes();
    const goesNowhere = frames.length > 1 && frames.every(frame => UNMOVED.test(String(frame.transform)));
    // A button that grows under the pointer stays where it is.
    const moves = name =>
      MOVES.test(name) &&
      !(name === 'transform' && goesNowhere) &&
      !(target === el && el.matches(':hover,:active,:focus'));
    const { endTime, localTime } = effect.getComputedTiming();
    // What fades out is about to go, and a dialog may fill in its form once it has faded in.
    const fades =
      target !== el &&
      frames.some(frame => 'opacity' in frame) &&
      Number(endTime) - Number(localTime) < LONGEST_FADE &&
      (Number(frames.at(-1).opacity) === 0 || (!!dialogOf(el) && holds(target, dialogOf(el))));
    return fades || frames.some(frame => Object.keys(frame).some(moves));
  });
}

/** Whether input to `hit` is input to `el`, and not to another control inside or over it. */
export function lands(hit, el) {
  if (!hit) return false;
  const owner = [el, shellOf(el) ?? surfaceOf(el), ...(el.matches(INPUT) ? labelsOf(el) : [])].find(each =>
    holds(each, hit),
  );
  if (!owner || (owner === shellOf(el) && isItsIcon(hit, owner))) return false;
  const inner = lineage(hit).find(each => each === owner || each.matches(`${CONTROL},[onclick]`));
  return inner === owner || inner === el || (el.matches(INPUT) && !inner.matches(BUTTON) && owner === el);
}

/** A field's own placeholder, floating label or value may lie over it. */
function isDressing(hit, el) {
  const box = lineage(el)
    .slice(1, 4)
    .find(up => holds(up, hit));
  return (
    !!box &&
    !box.matches('body,form,main') &&
    isWidgetSized(box.getBoundingClientRect()) &&
    !closest(hit, BUTTON) &&
    styleOf(hit).position !== 'fixed'
  );
}

const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.08, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.92, 0.5],
  [0.05, 0.1],
];

function* pointsOn(surface) {
  const rects = [...surface.getClientRects()].filter(rect => rect.width >= 1 && rect.height >= 1);
  for (const rect of rects.length
    ? rects.slice(0, 3)
    : [...surface.children].map(child => child.getBoundingClientRect())) {
    const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
    const [width, height] = [
      Math.min(rect.right, innerWidth) - left,
      Math.min(rect.bottom, innerHeight) - top,
    ];
    if (width >= 1 && height >= 1)
      for (const [x, y] of SPOTS) yield { x: left + width * x, y: top + height * y };
  }
}

/** A point at which `accepts` the element hit, after scrolling if need be; or what is in the way. */
function reach(surface, accepts) {
  let cover = null;
  for (const block of [null, 'center', 'end', 'start']) {
    if (block) surface.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    for (const point of pointsOn(surface)) {
      const hit = elementAt(point.x, point.y);
      if (accepts(hit)) return { point, scrolled: !!block };
      if (block === 'center') cover ??= hit;
    }
  }
  surface.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  return { cover };
}

function coverName(cover) {
  const layer =
    dialogOf(cover) ??
    lineage(cover).findLast(up => /fixed|absolute|sticky/.test(styleOf(up).position)) ??
    cover;
  const text =
    (dialogOf(cover) && questionOf(layer).kept[0]) ||
    textOf(layer) ||
    textOf(layer.nextElementSibling ?? layer);
  return text ? quoted(text) : 'a layer with no text';
}

const TYPING = /^(fill|type|press|select)$/;

/**
 * Where to hit `el` for `verb`, or else a `cause` and the end of a sentence that says why not.
 * `hover` is a point at which the pointer may make it appear.
 * @returns {{point?: {x: number, y: number}, scrolled?: boolean, cause?: string, why?: string, hover?: any, moving?: boolean}}
 */
export function aim(el, verb) {
  if (el === document.body) return { point: { x: innerWidth / 2, y: innerHeight / 2 } };
  if (verb !== 'hover' && verb !== 'scroll' && isDisabled(el))
    return { cause: 'unready', why: 'is disabled' };
  if (verb === 'fill' && el.readOnly) return { cause: 'unready', why: 'is read-only' };
  if (verb === 'upload' && el.type === 'file') return { point: { x: 0, y: 0 } };
  const surface = surfaceOf(el);
  const presence = presenceOf(surface);
  const isTransparent = !surface.checkVisibility({ opacityProperty: true }) && !el.matches(INPUT);
  if (presence === HIDDEN || isTransparent) {
    const box = revealerOf(surface);
    return {
      cause: 'absent',
      why: 'is hidden',
      hover: box && reach(box, hit => !!hit && holds(box, hit)).point,
    };
  }
  if (isMoving(surface)) return { cause: 'unready', why: 'is still moving', moving: true };
  const typing = TYPING.test(verb);
  const looking =
    verb === 'hover' ||
    verb === 'scroll' ||
    verb === 'drag' ||
    verb === 'drop' ||
    (typing && !el.matches(CONTROL));
  const accepts = hit =>
    !!hit &&
    (lands(hit, el) ||
      (looking && holds(el, hit)) ||
      (el.matches(INPUT) && typing && isDressing(hit, el)) ||
      isBehindGlass(hit, el));
  const { point, scrolled, cover } = reach(surface, accepts);
  if (point) return { point, scrolled };
  if (!cover || (presence !== SEEN && holds(cover, el)))
    return { cause: 'unready', why: 'cannot be scrolled into view' };
  if (holds(cover, el) && !document.querySelector(':modal'))
    return { cause: 'unready', why: 'does not take clicks', hover: pointsOn(surface).next().value };
  return { cause: 'covered', why: `is covered by ${coverName(document.querySelector(':modal') ?? cover)}` };
}

/** A text or icon that lets the pointer through to the small control that it decorates. */
export const isBehindGlass = (hit, el) =>
  !el.matches(CONTROL) &&
  styleOf(el).pointerEvents === 'none' &&
  hit === parentOf(el) &&
  controlOf(hit) === hit &&
  textOf(hit) === textOf(el);

/** Boxes that scroll over far more than the rows that they hold: lists that render what is in view. */
export function windowedLists(rows) {
  const extents = new Map();
  for (const row of rows) {
    const box = lineage(row)
      .slice(1)
      .find(
        up =>
          up.scrollHeight > up.clientHeight * 1.5 &&
          up.clientHeight > 0 &&
          (up === document.scrollingElement || /auto|scroll/.test(styleOf(up).overflowY)),
      );
    const rect = row.getBoundingClientRect();
    if (!box || rect.height < 1 || (row.matches(ROW) && !row.textContent.trim())) continue;
    const extent = extents.get(box) ?? { height: 0, count: 0 };
    extents.set(box, { height: extent.height + rect.height, count: extent.count + 1 });
  }
  const isWindowed = ([box, { height, count }]) =>
    count > 2 && height >= box.clientHeight * 0.6 && height < box.scrollHeight * 0.7;
  return [...extents]
    .filter(isWindowed)
    .map(([box, { height }]) => ({ box, stride: Math.min(height, box.clientHeight) * 0.9 }));
}
