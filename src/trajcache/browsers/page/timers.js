// Rule 10: the work that an action puts off with a timer, a frame, a file's reading or a socket's reply.
import { noteEntry, unwatchDrawing } from './drawing.js';
import { ours, replace } from './listeners.js';
import { frameCallbacks, presumeAFrameCallback, sleep } from './waiting.js';
import { servesAWidget } from './widgets.js';

/** A page cannot count on more time than this between a person's inputs, so up to it any timer may matter. */
const HANDOVER = 500;
const HANDOVER_IN_ALL = 600;
const LONGEST_TIMER = 1500;
/** How long after the input a framework's effect may set its debounce. */
const PROMPTLY = 100;
const LONGEST_REPLY = 2000;
const OVERDUE = 200;
const FRAME = 16;
const MOST_KINDS = 20;
const MOST_CLOCKS = 200;
const MOST_DELAYS = 3;
const INPUTS = ['keydown', 'keyup', 'input', 'click'];
const LEAVING = ['change', 'focusout'];

/** The ways to put work off. Those with one `cancel` share their ids. */
const WAYS = {
  setTimeout: { cancel: 'clearTimeout' },
  setInterval: { cancel: 'clearTimeout', repeats: true },
  requestAnimationFrame: { cancel: 'cancelAnimationFrame', takes: FRAME },
  requestIdleCallback: { cancel: 'cancelIdleCallback', takes: FRAME },
};

/** What is known of the present action's timers. A timer's key is its delay and its code. */
const newWatch = rounds => ({
  rounds,
  longest: LONGEST_TIMER,
  isHeeded: true,
  hasBegun: false,
  hasEntry: false,
  hasJustCleared: false,
  /** @type {Event[]} */
  events: [],
  pending: new Set(),
  fired: new Map(),
  ran: new Set(),
  fruitful: new Set(),
  periodic: new Set(),
  sequels: new Map(),
  firedAt: 0,
  last: '',
  wasAnswered: false,
  /** @type {MutationObserver | null} */
  observer: null,
});

/** @type {ReturnType<typeof newWatch> | null} */
let timers = null;

/** The delays, by code, of timers that were set again once they had fired: clocks and polls. */
const clocks = new Map();

/** One helper may make all of a page's debounces, so its code alone tells only a poll whose delay varies. */
const isAClock = ({ code, delay }) => !!clocks.get(code)?.has(delay) || clocks.get(code)?.size >= MOST_DELAYS;

function noteAClock({ code, delay }) {
  if (clocks.size < MOST_CLOCKS && !isAClock({ code, delay }))
    clocks.set(code, new Set(clocks.get(code)).add(delay));
}

/**
 * Why the timer that is running was followed. Those that it sets are its chain if they are due
 * `within` so many ms of the last input: a debounce may put itself off until the last key's time.
 * @type {{by: string, within: number, isLong?: boolean} | null}
 */
let running = null;
const UNCAUSED = { by: '', within: 0 };
let inputAt = 0;
const sinceInput = () => performance.now() - inputAt;

const onInput = ours(event => {
  if (!timers) return;
  // What a press sets off, such as a ripple, is for show.
  if (event.type === 'pointerdown') return void (timers.hasBegun = false);
  timers.events = [...timers.events.filter(each => each.eventPhase), event];
  if (event.isTrusted) inputAt = performance.now();
  if (event.type === 'input') noteEntry();
  timers.hasEntry ||= event.type === 'input';
  timers.hasJustCleared = false;
  if (LEAVING.includes(event.type) || !event.isTrusted) return;
  // Each key sets its own timers, and the last key's count most.
  timers.hasBegun = true;
  timers.fired.clear();
  timers.ran.clear();
});

/** Why a timer that is being set is a consequence of the action, or null. */
function reasonToFollow(watch, key, code, delay, isTimeout) {
  const due = sinceInput() + delay;
  const isInHandler = watch.events.some(event => event.eventPhase);
  // A longer timer may hold back what was entered, or take the place of one that was just cleared.
  const mayDebounce = delay > HANDOVER && (watch.hasEntry || (isTimeout && watch.hasJustCleared));
  const long = { within: due + HANDOVER_IN_ALL, isLong: true };
  if (running?.within && due <= running.within) return running;
  if (isInHandler && delay <= HANDOVER) return { by: 'input', within: sinceInput() + HANDOVER_IN_ALL };
  if (isInHandler && mayDebounce) return { by: 'input', ...long };
  if (watch.fired.has(key)) watch.periodic.add(key);
  if (watch.ran.has(code)) noteAClock({ code, delay });
  if (watch.fired.size > MOST_KINDS) return null;
  const endsAChain = running?.within && !running.isLong;
  const isTicking = isAClock({ code, delay }) && !(watch.hasJustCleared && sinceInput() < PROMPTLY);
  const isSequel = watch.hasBegun && !endsAChain && running !== UNCAUSED && !isTicking;
  if (isSequel && delay <= HANDOVER) return { by: 'sequel', within: 0 };
  if (isSequel && mayDebounce && sinceInput() < PROMPTLY) return { by: 'sequel', ...long };
  const isRecorded = isTimeout && delay <= watch.longest && (watch.fired.get(key) ?? 0) < watch.rounds;
  return isRecorded ? { by: 'recording', within: 0 } : null;
}

function noteFiring(watch, reason, key, code, delay) {
  watch.fired.set(key, (watch.fired.get(key) ?? 0) + 1);
  watch.ran.add(code);
  if (reason.by === 'sequel' && delay > FRAME) watch.sequels.set(key, { code, delay });
  Object.assign(watch, { firedAt: performance.now(), last: key });
}

const following =
  (set, name) =>
  (callback, ...rest) => {
    if (typeof callback !== 'function') return set.call(window, callback, ...rest);
    const [watch, way] = [timers, WAYS[name]];
    const delay = way.takes ?? (Number(rest[0]) || 0);
    const code = watch && delay <= LONGEST_TIMER ? String(callback).slice(0, 200) : '';
    const key = `${delay}:${code}`;
    const mayMatter = code && !servesAWidget({ code, delay, repeats: !!way.repeats, events: watch.events });
    const reason = mayMatter && reasonToFollow(watch, key, code, delay, name === 'setTimeout');
    if (watch) watch.hasJustCleared = false;
    const forget = () => watch.pending.delete(way.cancel + id);
    const run = function (...args) {
      frameCallbacks.delete(way.cancel + id);
      const isFollowed = reason && watch.pending.has(way.cancel + id);
      running = isFollowed && watch.pending === timers?.pending ? reason : UNCAUSED;
      if (isFollowed) noteFiring(watch, reason, key, code, delay);
      if (isFollowed && (!way.repeats || sinceInput() + delay > reason.within)) forget();
      try {
        return callback.apply(this, args);
      } finally {
        running = null;
      }
    };
    const id = set.call(window, run, ...rest);
    if (way.takes) frameCallbacks.add(way.cancel + id);
    if (reason) {
      watch.pending.add(way.cancel + id);
      // It never fires if the host has stopped the clock, or the page cancels it out of our sight.
      sleep(Math.max(delay, way.repeats ? HANDOVER_IN_ALL : 0) + OVERDUE).then(forget);
      const setAt = performance.now();
      if (delay > HANDOVER) sleep(OVERDUE).then(() => performance.now() === setAt && forget());
    }
    return id;
  };

const forgetting = (clear, cancel) => id => {
  frameCallbacks.delete(cancel + id);
  timers?.pending.delete(cancel + id);
  if (timers) timers.hasJustCleared = cancel === 'clearTimeout';
  clear.call(window, id);
};

/** A message may get no reply, so one is waited for only where the recording saw the page work late. */
const awaitingTheReply = send =>
  function (data) {
    const watch = timers;
    send.call(this, data);
    if (!watch?.rounds || !watch.hasBegun || watch.wasAnswered || watch.pending.has(this)) return;
    watch.pending.add(this);
    const reply = new Promise(resolve => this.addEventListener('message', resolve, { once: true }));
    Promise.race([reply, sleep(LONGEST_REPLY)]).then(message => {
      watch.wasAnswered ||= !!message;
      watch.pending.delete(this);
    });
  };

const awaitingTheFile = read =>
  function (...args) {
    const pending = timers?.pending;
    read.apply(this, args);
    pending?.add(this);
    this.addEventListener('loadend', () => pending?.delete(this), { once: true });
  };

/** Stands between the page and its timers until `signal` aborts. */
export function wrapTimers(signal) {
  for (const name in WAYS) replace(window, name, set => following(set, name), signal);
  for (const name of ['clearTimeout', 'clearInterval', 'cancelAnimationFrame', 'cancelIdleCallback'])
    replace(window, name, clear => forgetting(clear, name.replace('Interval', 'Timeout')), signal);
  for (const form of ['Text', 'DataURL', 'ArrayBuffer'])
    replace(FileReader.prototype, `readAs${form}`, awaitingTheFile, signal);
  replace(WebSocket.prototype, 'send', awaitingTheReply, signal);
  for (const type of [...INPUTS, ...LEAVING, 'pointerdown'])
    addEventListener(type, onInput, { capture: true, signal });
  // A new document's own timers count only if `heedTimers` says so.
  if (document.readyState === 'loading') timers = { ...newWatch(1), longest: HANDOVER, isHeeded: false };
  else if (document.scripts.length) presumeAFrameCallback();
}

function observeWriting(watch) {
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
 * Follows the timers that are set from now on. Debounces, and short timers after an input, always count,
 * since they may hand a value to the app with nothing to show for it. Others are followed for so
 * many `rounds`: a throttled save may need two. If this is `early`, the last action may not be over.
 */
export function watchTimers(rounds, early) {
  const { pending, hasBegun } = early && timers?.isHeeded ? timers : newWatch(0);
  unwatchTimers();
  timers = { ...newWatch(rounds), pending, hasBegun };
  if (rounds) timers.observer = observeWriting(timers);
}

export function unwatchTimers() {
  unwatchDrawing();
  timers?.observer?.disconnect();
  timers = null;
}

/** The action is under way, though no input of its own may reach this document. */
export function beginTimers() {
  inputAt = performance.now();
  if (timers) timers.hasBegun = true;
}

export const heedTimers = () => void (timers && (timers.isHeeded = true));
export const pendingTimers = () => (timers?.isHeeded ? timers.pending.size : 0);

/** Whether a socket's reply came, or a timer that is no clock changed the page's text. */
export const didLateWork = () =>
  !!timers && (timers.wasAnswered || [...timers.fruitful].some(key => !timers.periodic.has(key)));

/** Whether a timer has fired that was set after the input's handlers, as a framework's effect sets one. */
export const hadASequel = () => !!timers && ![...timers.sequels.values()].every(isAClock);
