// Rules 9 and 10: what an action set off in the page, and whether that is over.
import {
  HIDDEN,
  all,
  classed,
  closest,
  holdersOfText,
  isRendered,
  presenceOf,
  remembered,
  styleOf,
} from './dom.js';
import { openDialog, questionOf } from './sections.js';
import { TABLE_ROW } from './tables.js';
import { CONTROL, textOf } from './text.js';
import { containing, keysOf, shorten } from './words.js';

const realTimeout = window.setTimeout.bind(window);
export const sleep = ms => new Promise(resolve => realTimeout(resolve, ms));

/** Lets the tasks that are already queued run, such as a framework's render. */
export const nextTask = () =>
  new Promise(resolve => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(channel.port1.close());
    channel.port2.postMessage(0);
  });

/** The end of the current task. After input the browser holds ordinary tasks back until it has painted. */
export const endOfTask = () =>
  /** @type {any} */ (window).scheduler?.postTask?.(() => {}, { priority: 'user-blocking' }) ?? nextTask();

export const nextFrame = () =>
  Promise.race([new Promise(resolve => requestAnimationFrame(resolve)).then(nextTask), sleep(100)]);

let unpainted = null;
export const noteInput = () => void (unpainted = performance.now());

/** Waits for what the last input left to be done in the next frame. */
export async function painted() {
  if (unpainted !== null && performance.now() - unpainted < 50) await nextFrame();
  unpainted = null;
}

export const MUTATIONS = { subtree: true, childList: true, characterData: true, attributes: true };

/** Resolves when the document changes, or after `ms`: not every change is a mutation. */
export async function nextChange(ms) {
  /** @type {any} */
  let observer;
  await Promise.race([
    sleep(ms),
    new Promise(resolve => (observer = new MutationObserver(resolve)).observe(document, MUTATIONS)),
  ]);
  observer?.disconnect();
}

const LOAD_PATIENCE = 1000;

/** Waits for the document, and briefly for `load`, on which many pages attach their handlers. */
export async function loaded(ms) {
  const end = performance.now() + ms;
  const isReady = () => {
    if (document.readyState !== 'interactive') return document.readyState === 'complete';
    const parsed = /** @type {any} */ (performance.getEntriesByType('navigation')[0])
      ?.domContentLoadedEventEnd;
    return parsed > 0 && performance.now() > parsed + LOAD_PATIENCE;
  };
  if (isReady()) return true;
  while (!isReady() && performance.now() < end) {
    const done = new AbortController();
    await Promise.race([
      sleep(50),
      new Promise(resolve => addEventListener('load', resolve, { signal: done.signal })),
    ]);
    done.abort();
  }
  await nextTask();
  return isReady();
}

let departure = null;

/** Whether the page has set out for another document. */
export const isLeaving = () => !!departure && !departure.defaultPrevented;
export const stay = () => void (departure = null);

export function watchDepartures(signal) {
  const isHere = target => !target || target === '_self' || (target === '_top' && window === top);
  const onSubmit = event => {
    const form = event.target;
    if (form.getAttribute('method') !== 'dialog' && isHere(form.getAttribute('target')) && event.isTrusted)
      departure = event;
  };
  addEventListener('submit', onSubmit, { capture: true, signal });
  const navigation = /** @type {any} */ (window).navigation;
  if (!navigation) return addEventListener('beforeunload', () => (departure = {}), { signal });
  const onNavigate = event => {
    if (
      !event.destination.sameDocument &&
      event.downloadRequest === null &&
      /^(https?|file):/.test(event.destination.url)
    )
      departure = event;
  };
  navigation.addEventListener('navigate', onNavigate, { signal });
  for (const type of ['navigatesuccess', 'navigateerror', 'currententrychange'])
    navigation.addEventListener(type, stay, { signal });
  addEventListener('pageshow', stay, { signal });
}

const bodies = { reading: new Set(), streamed: false };

/**
 * Follows the page's reading of fetched bodies. The browser is slow to report a request as finished
 * if its body is never read, so Python waits for the headers, and the page for what it asked for.
 */
export function watchBodies(signal) {
  const prototype = Response.prototype;
  const originals = Object.getOwnPropertyDescriptors(prototype);
  const names = ['json', 'text', 'arrayBuffer', 'blob', 'bytes', 'formData'].filter(name => originals[name]);
  for (const name of names) {
    prototype[name] = function () {
      const reading = originals[name].value.call(this);
      bodies.reading.add(reading);
      return reading.finally(() => bodies.reading.delete(reading));
    };
  }
  Object.defineProperty(prototype, 'body', {
    get() {
      bodies.streamed = true;
      return originals.body.get.call(this);
    },
  });
  const restore = () => {
    for (const name of [...names, 'body']) Object.defineProperty(prototype, name, originals[name]);
  };
  signal.addEventListener('abort', restore);
}

export function forgetBodies() {
  bodies.reading.clear();
  bodies.streamed = false;
}

const LONGEST_TIMER = 1500;
let timers = null;

/**
 * Follows the short timers that the page sets from now on, such as a search box's debounce. One that
 * keeps setting itself again is followed for so many `rounds`: a throttled save may need two.
 */
export function watchTimers(rounds) {
  unwatchTimers();
  const { setTimeout: set, clearTimeout: clear, open, confirm } = window;
  const watch = {
    pending: new Set(),
    fired: new Map(),
    fruitful: new Set(),
    periodic: new Set(),
    firedAt: 0,
    last: '',
    coming: '',
    confirmed: undefined,
    restore: () => {},
  };
  const observer = new MutationObserver(records => {
    const adds = record =>
      record.type === 'characterData' ||
      [...record.addedNodes, ...record.removedNodes].some(node => node.textContent.trim());
    if (performance.now() - watch.firedAt < 30 && records.some(adds)) watch.fruitful.add(watch.last);
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  const watchedSet = (callback, delay, ...rest) => {
    if (typeof callback !== 'function' || delay > LONGEST_TIMER || timers !== watch)
      return set.call(window, callback, delay, ...rest);
    const key = `${delay}:${String(callback).slice(0, 200)}`;
    // A timer that is set again once it has fired is a clock or a poll, not a consequence.
    if (watch.fired.has(key)) watch.periodic.add(key);
    if (watch.fired.get(key) >= rounds || watch.fired.size > 20)
      return set.call(window, callback, delay, ...rest);
    const run = function (...args) {
      watch.pending.delete(id);
      watch.fired.set(key, (watch.fired.get(key) ?? 0) + 1);
      Object.assign(watch, { firedAt: performance.now(), last: key });
      return callback.apply(this, args);
    };
    const id = set.call(window, run, delay, ...rest);
    watch.pending.add(id);
    return id;
  };
  const watchedClear = id => {
    watch.pending.delete(id);
    clear.call(window, id);
  };
  const watchedOpen = (...args) => {
    if (args[1] !== '_self') watch.coming = 'tab';
    return open.apply(window, args);
  };
  const listening = new AbortController();
  const onUse = event => {
    const source = event
      .composedPath()
      .find(node => node.matches?.(event.type === 'click' ? 'a[href]' : 'form'));
    if (source?.matches('[target=_blank],[download]'))
      watch.coming = source.hasAttribute('download') ? 'download' : 'tab';
  };
  for (const type of ['click', 'submit'])
    addEventListener(type, onUse, { capture: true, signal: listening.signal });
  /** @type {any} */ (window).navigation?.addEventListener(
    'navigate',
    event => event.downloadRequest !== null && (watch.coming = 'download'),
    { signal: listening.signal },
  );
  Object.assign(window, {
    setTimeout: watchedSet,
    clearTimeout: watchedClear,
    open: watchedOpen,
    confirm: text => (watch.confirmed = confirm.call(window, text)),
  });
  watch.restore = () => {
    listening.abort();
    observer.disconnect();
    if (window.setTimeout === watchedSet)
      Object.assign(window, { setTimeout: set, clearTimeout: clear, open, confirm });
  };
  timers = watch;
}

export function unwatchTimers() {
  timers?.restore();
  timers = null;
}

export const pendingTimers = () => timers?.pending.size ?? 0;

const ERROR_WORDS =
  /\b(error|errors|invalid|failed|failure|incorrect|wrong|denied|required|cannot|can't|could not|couldn't|unable|must|already (exists|taken|in use))\b/i;

function isRed(el) {
  return [styleOf(el).color, styleOf(el).backgroundColor].some(colour => {
    const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
    return alpha > 0 && red > 120 && green < red * 0.5 && blue < red * 0.55;
  });
}

export const pageStatus = () =>
  /** @type {any} */ (performance.getEntriesByType('navigation')[0])?.responseStatus ?? 0;

/** The texts of the error messages that are showing. */
const errorsOn = remembered(() => {
  const suspects = all(
    '[role=alert],[role=status],[aria-live],[class*=rror],[class*=invalid],[class*=danger],[id*=rror],.toast,.flash,.alert,.message,[style*=red]',
  );
  const texts = pageStatus() >= 400 ? [`the server answered with ${pageStatus()}`] : [];
  for (const el of suspects.slice(0, 400)) {
    if (
      el.matches('html,body') ||
      closest(el, `${CONTROL},${TABLE_ROW},label`) ||
      el.textContent.length > 400 ||
      presenceOf(el) === HIDDEN
    )
      continue;
    const text = textOf(el);
    const marked =
      (classed(el, /^(error|errors|errorlist|errornote|invalid)$/i) && !classed(el, /^(no|boundary)$/i)) ||
      /^error/i.test(el.id) ||
      el.matches('.alert-danger');
    const alarming = el.matches('[role=alert]')
      ? isRed(el) || ERROR_WORDS.test(text)
      : ERROR_WORDS.test(text) && !/\b(no|0) errors\b/i.test(text);
    if (/\p{L}/u.test(text) && (marked || alarming) && !el.querySelector('input,select,textarea'))
      texts.push(shorten(text, 160));
  }
  return texts;
});

/** Whether the page shows `text` as whole words, outside its fields. */
function isShown(text) {
  const [key = /\S/] = keysOf(text);
  const isIn = containing(text);
  const reads = el => !!el && el.textContent.length < 2000 && isIn(textOf(el));
  return holdersOfText(key).some(
    el =>
      !el.matches('textarea,option') &&
      isRendered(el) &&
      !el.isContentEditable &&
      (reads(el) || (styleOf(el).display === 'inline' && reads(el.parentElement))),
  );
}

const dialogTitle = remembered(() => {
  const dialog = openDialog();
  return dialog ? (questionOf(dialog).kept[0] ?? '') : null;
});

/** The page's state, as far as outcomes speak of it. */
export function stateOfPage(watch = []) {
  return {
    url: location.href,
    title: document.title,
    origin,
    dialog: dialogTitle(document),
    errors: errorsOn(document),
    shown: watch.filter(isShown),
    leaving: isLeaving(),
    reading: bodies.reading.size > 0 || bodies.streamed,
    timers: pendingTimers(),
    confirmed: timers?.confirmed,
    coming: window.closed ? 'close' : (timers?.coming ?? ''),
    deferred: !!timers && [...timers.fruitful].some(key => !timers.periodic.has(key)),
  };
}
