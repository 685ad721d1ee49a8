// Rule 10: the short timers that an action sets, such as a search box's debounce.
import { ours } from './listeners.js';
import { endOfTask } from './waiting.js';

const LONGEST_TIMER = 1500;
const MOST_KINDS = 20;
const ENTRIES = ['keydown', 'keyup', 'input', 'click'];

/**
 * What is known of the action's timers, each kind of which has its delay and its code as a key.
 * @type {{rounds: number, pending: Set<number>, fired: Map<string, number>, fruitful: Set<string>,
 *   periodic: Set<string>, firedAt: number, last: string, observer?: MutationObserver} | null}
 */
let timers = null;
let restoreTimers = null;

/** Whether the page is dealing with an entry in a control, or with a timer that one set. */
let isEntering = false;

function beginEntering() {
  if (!isEntering) endOfTask().then(() => (isEntering = false));
  isEntering = true;
}

const onEntry = ours(event => {
  if (event.type === 'click' && !/^(checkbox|radio)$/.test(event.composedPath()[0].type)) return;
  // Each key sets its own timers, and the last key's count most.
  if (event.isTrusted) timers?.fired.clear();
  beginEntering();
});

/** `set`, which is `setTimeout` or `setInterval`, noting the timers that are consequences. */
const following =
  (set, repeats) =>
  (callback, delay, ...rest) => {
    const [watch, isOfAnEntry] = [timers, isEntering];
    const rounds = Math.max(repeats ? 0 : (watch?.rounds ?? 0), +isOfAnEntry);
    if (!watch || !rounds || typeof callback !== 'function' || delay > LONGEST_TIMER)
      return set.call(window, callback, delay, ...rest);
    const key = `${delay}:${String(callback).slice(0, 200)}`;
    // A timer that is set again once it has fired is a clock or a poll, not a consequence.
    if (watch.fired.has(key)) watch.periodic.add(key);
    if (watch.fired.get(key) >= rounds || watch.fired.size > MOST_KINDS)
      return set.call(window, callback, delay, ...rest);
    const run = function (...args) {
      if (watch.pending.delete(id)) {
        watch.fired.set(key, (watch.fired.get(key) ?? 0) + 1);
        Object.assign(watch, { firedAt: performance.now(), last: key });
        if (isOfAnEntry) beginEntering();
      } else watch.periodic.add(key);
      return callback.apply(this, args);
    };
    const id = set.call(window, run, delay, ...rest);
    watch.pending.add(id);
    return id;
  };

const forgetting = clear => id => {
  timers?.pending.delete(id);
  clear.call(window, id);
};

function wrapTimers() {
  const { setTimeout, setInterval, clearTimeout, clearInterval } = window;
  const originals = { setTimeout, setInterval, clearTimeout, clearInterval };
  const wrappers = {
    setTimeout: following(setTimeout, false),
    setInterval: following(setInterval, true),
    clearTimeout: forgetting(clearTimeout),
    clearInterval: forgetting(clearInterval),
  };
  Object.assign(window, wrappers);
  for (const type of ENTRIES) addEventListener(type, onEntry, true);
  return () => {
    for (const type of ENTRIES) removeEventListener(type, onEntry, true);
    for (const name in wrappers) if (window[name] === wrappers[name]) window[name] = originals[name];
  };
}

function observeDrawing(watch) {
  const adds = record =>
    record.type === 'characterData' ||
    [...record.addedNodes, ...record.removedNodes].some(node => node.textContent.trim());
  const observer = new MutationObserver(records => {
    if (performance.now() - watch.firedAt < 30 && records.some(adds)) watch.fruitful.add(watch.last);
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  return observer;
}

/**
 * Follows the timers that are set from now on. Those that an entry in a control sets always count,
 * since they may hand its value to the app with nothing to show for it. Others are followed for so
 * many `rounds`: a throttled save may need two.
 */
export function watchTimers(rounds) {
  timers?.observer?.disconnect();
  restoreTimers ??= wrapTimers();
  timers = {
    rounds,
    pending: new Set(),
    fired: new Map(),
    fruitful: new Set(),
    periodic: new Set(),
    firedAt: 0,
    last: '',
  };
  if (rounds) timers.observer = observeDrawing(timers);
}

export function unwatchTimers() {
  timers?.observer?.disconnect();
  restoreTimers?.();
  timers = restoreTimers = null;
}

export const pendingTimers = () => timers?.pending.size ?? 0;

/** Whether a timer that is no clock has changed the page's text. */
export const didTimersDraw = () => !!timers && [...timers.fruitful].some(key => !timers.periodic.has(key));
