// Waiting for a target: find it, see that it can be hit or evaluate its condition, and say what was found.
import { all, forget, isSelector, rootsOf } from './dom.js';
import { aim, windowedLists } from './aim.js';
import { evaluate, isBlank, isLoading } from './conditions.js';
import { namesOf } from './controls.js';
import { isLeaving, pageStatus } from './effects.js';
import { loaded, nextChange, nextFrame, painted, sleep } from './waiting.js';
import { rowPiecesOf } from './anchors.js';
import { alternativesOf } from './choices.js';
import { find, whyAbsent, whyAmbiguous } from './find.js';
import { called, isByHand, isRead } from './targets.js';
import { obstacleTo } from './input.js';
import { labelOf } from './readables.js';
import { elementNamed, referenceTo } from './references.js';
import { ROW } from './rows.js';
import { sectionsOf, withinOf } from './sections.js';
import { legibleText } from './structure.js';
import { readingOf } from './text.js';
import { TIMES, quoted, shorten } from './words.js';

const LOOKING = /^(expect|read|depends_on)$/;

/** The one element that a target means, with all that fit it. A recording's target is a `reference`. */
export function resolve(target) {
  const found = target.reference ? [elementNamed(target.reference)].filter(Boolean) : find(target);
  const el = target.among
    ? (found[target.position ?? 0] ?? found[0])
    : target.position !== undefined
      ? found.at(target.position)
      : found.length === 1
        ? found[0]
        : undefined;
  return { el, found };
}

export const pageText = () => legibleText(rootsOf(document), false).replace(TIMES, '');

function report(el, found, want) {
  const { target } = want;
  const around =
    target.reference || want.unheard || el === document.body
      ? []
      : [...rowPiecesOf(el, target), ...sectionsOf(el)];
  return {
    handle: referenceTo(el),
    name: shorten(isRead(target) ? labelOf(el) : namesOf(el).name, 200),
    around: around
      .filter(piece => !piece.field)
      .slice(0, 12)
      .map(piece => shorten(piece.text, 120)),
    within: target.within && !target.reference && !want.unheard ? withinOf(el) : '',
    alternatives:
      target.among && !target.reference ? alternativesOf(el, found, target).replace(TIMES, '') : '',
    page_text: want.page_text ? pageText() : '',
  };
}

/** One look for one target. `patient` is whether an empty place may still be waiting to be filled. */
function attempt(want, patient) {
  const { target, verb, condition } = want;
  const { el, found } = resolve(target);
  if (!found.length && condition?.test === 'visible' && condition.absent) {
    const page = { kind: 'page' };
    return attempt({ ...want, target: page, condition: { test: 'contains', absent: true } }, patient);
  }
  if (!el)
    return {
      cause: found.length ? 'ambiguous' : 'absent',
      why: () =>
        target.reference
          ? 'the element is no longer on the page'
          : found.length
            ? whyAmbiguous(target, found)
            : whyAbsent(target),
    };
  const subject = !isRead(target) && namesOf(el).name ? quoted(namesOf(el).name) : `the ${called(target)}`;
  if (LOOKING.test(verb)) {
    const answer = condition ? evaluate(el, condition) : { held: true, text: readingOf(el) };
    if (condition?.absent && pageStatus() >= 500)
      return { cause: 'unready', why: () => `the server answered with ${pageStatus()}` };
    const restsOnAll = !condition || condition.absent || condition.test === 'count';
    if (restsOnAll && condition?.test !== 'url' && (isLoading(el) || (patient && isBlank(el))))
      return { cause: 'unready', why: () => `${subject} is still loading` };
    const { x, y, width, height } = el.getBoundingClientRect();
    return {
      ...report(el, found, want),
      ...answer,
      x: x + width / 2,
      y: y + height / 2,
      searching: !answer.held && el,
    };
  }
  const obstacle = obstacleTo(el, verb, want.text, isByHand(target) && !target.reference);
  if (obstacle)
    return { cause: 'unready', why: () => `${subject} ${obstacle}`, hopeless: !/option '/.test(obstacle) };
  const { point, scrolled, cause, why, hover, moving } = aim(el, verb);
  return point
    ? { ...report(el, found, want), ...point, scrolled, held: true }
    : { cause, why: () => `${subject} ${why}`, hover, moving };
}

let swept = new WeakMap();

/** Scrolls a list that renders only the rows in view one screen further. False once all were seen. */
function sweep(target, within) {
  const hinted = target.row_hint && isSelector(target.row_hint) ? all(target.row_hint) : [];
  const inside = within && [...within.children].flatMap(child => [child, ...child.children]);
  const rows = within
    ? [
        ...within.querySelectorAll(ROW),
        ...(within.querySelector(ROW) ? [] : inside.filter(each => !each.querySelector('div'))),
      ]
    : [...all(ROW), ...hinted];
  for (const { box, stride } of rows.length < 400 ? windowedLists(rows) : []) {
    const top = swept.has(box) ? swept.get(box) + stride : 0;
    if (top > box.scrollHeight - box.clientHeight + stride) continue;
    swept.set(box, top);
    box.scrollTo({ top, behavior: 'instant' });
    return true;
  }
  return false;
}

const RANK = ['absent', 'ambiguous', 'unready', 'covered'];

/** The first of `wanted` that is ready within `wait` ms, or why none is. `fresh` says that the page has just been looked at. */
export async function locate({ wanted, wait, url, first, patient, may_hover, may_scroll, explain, fresh }) {
  const end = performance.now() + wait;
  if (first) swept = new WeakMap();
  if (!(await loaded(wait))) return { cause: 'unready', reason: 'the page is still loading', index: 0 };
  if (wanted.some(want => LOOKING.test(want.verb))) await painted();
  for (;;) {
    if (isLeaving()) return { cause: 'leaving' };
    if (url !== undefined && url !== location.href) return { cause: 'moved' };
    const began = performance.now();
    if (!fresh) forget();
    const tries = [];
    for (const [index, want] of wanted.entries()) {
      /** @type {any} */
      const tried = { ...attempt(want, patient), index };
      // A check whose target is there is answered by that target alone.
      if (tried.held || (tried.hover && may_hover)) return { ...tried, why: undefined, searching: undefined };
      tries.push(tried);
      if (tried.handle) break;
    }
    const lost =
      tries.find(each => each.handle) ??
      tries.toSorted((a, b) => RANK.indexOf(b.cause) - RANK.indexOf(a.cause))[0];
    const { target, condition } = wanted[lost.index];
    const isListed =
      lost.cause === 'absent'
        ? target.kind === 'option' || target.valued || target.anchors?.some(anchor => anchor.part === 'row')
        : lost.searching && !condition.absent && condition.test !== 'count';
    const scrolling = may_scroll && isListed && sweep(target, lost.searching);
    if (scrolling) await nextFrame().then(nextFrame);
    if (performance.now() >= end || lost.hopeless) {
      if (scrolling) forget();
      return {
        ...lost,
        reason: explain || lost.cause !== 'absent' ? lost.why?.() : '',
        why: undefined,
        searching: undefined,
        scrolling,
      };
    }
    // Looking must leave a big page the time to do what is being waited for.
    const took = performance.now() - began;
    // An animation's end is announced in a frame, and the page may act on that.
    if (!scrolling) await Promise.all([lost.moving ? nextFrame() : nextChange(40), took > 4 && sleep(took)]);
  }
}
