// Rule 5: a guard that cancels input which is about to reach another element than the one found.
import { focused, forget, holds, rootsOf } from './dom.js';
import { isBehindGlass, lands } from './aim.js';
import { MUTATIONS } from './waiting.js';
import { ours } from './listeners.js';

const POINTER = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'dblclick',
  'auxclick',
  'contextmenu',
];
const KEYS = ['keydown', 'beforeinput', 'input', 'keyup'];
const LAST_EVENT = {
  double_click: 'dblclick',
  right_click: 'contextmenu',
  drag: 'pointerdown',
  fill: 'input',
  type: 'keydown',
  press: 'keydown',
  hover: 'pointermove',
};

/**
 * `state` goes from "armed" to "pressed" and "delivered", or to "cancelled" if nothing got through.
 * `ticked` resolves with a box's `change`, which is the last event that a click on it sets off.
 * @type {{el: any, focusedBefore: any, state: string, done: Promise<any>, ticked: Promise<any>,
 *   hear: (event: Event) => any, release: () => void} | null}
 */
export let guard = null;

export function release() {
  guard?.release();
  guard = null;
}

// One listener serves every guard, since adding and removing listeners for each input is slow.
const toGuard = ours(event => guard?.hear(event));

export function dismiss() {
  for (const type of [...POINTER, ...KEYS, 'pointermove', 'change']) removeEventListener(type, toGuard, true);
}

/** Guards the next input to `el`. If the page has changed, `stillFits` says whether `el` is still meant. */
export function arm(el, verb, stillFits) {
  release();
  let changed = false;
  let finish;
  let tick;
  const observer = new MutationObserver(() => (changed = true));
  for (const root of rootsOf(document)) observer.observe(root, MUTATIONS);
  const mine = {
    el,
    state: 'armed',
    focusedBefore: focused(),
    done: new Promise(resolve => (finish = resolve)),
    ticked: new Promise(resolve => (tick = resolve)),
    hear: event => types.includes(event.type) && onEvent(event),
    release: () => observer.disconnect(),
  };
  const byKeys = /^(fill|type|press)$/.test(verb);
  const types = byKeys ? KEYS : verb === 'hover' ? ['pointermove'] : [...POINTER, 'change'];
  const isMeant = hit => {
    forget();
    if (byKeys) return el === document.body || holds(el, focused());
    return lands(hit, el) || isBehindGlass(hit, el) || (/^(hover|drag)$/.test(verb) && holds(el, hit));
  };
  const block = event => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const onEvent = event => {
    if (event.type === 'change') return event.target === el && tick();
    if (!event.isTrusted || (mine.state === 'delivered' && verb !== 'fill')) return;
    const hit = event.composedPath()[0];
    if (mine.state === 'armed') {
      const fits = isMeant(hit) && (!(changed || observer.takeRecords().length) || stillFits());
      observer.disconnect();
      mine.state = fits ? 'pressed' : 'cancelled';
    }
    if (mine.state === 'cancelled') {
      block(event);
      return finish();
    }
    // What opens on the press, such as a menu, must not receive the release. Nor may a second click.
    if (!isMeant(hit) && event.type !== 'keyup') {
      if (byKeys || event.type !== 'pointerup') block(event);
      if (byKeys || event.type === 'click') finish();
    } else if (event.type === (LAST_EVENT[verb] ?? 'click')) {
      mine.state = 'delivered';
      finish();
    }
  };
  for (const type of types) addEventListener(type, toGuard, true);
  guard = mine;
}
