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
import { replace } from './listeners.js';
import { openDialog, questionOf } from './sections.js';
import { TABLE_ROW } from './tables.js';
import { CONTROL, textOf } from './text.js';
import { didLateWork, hadASequel, pendingTimers, unwatchTimers, watchTimers } from './timers.js';
import { containing, keysOf, shorten } from './words.js';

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
  const notingTheRead = read =>
    function () {
      const reading = read.call(this);
      bodies.reading.add(reading);
      return reading.finally(() => bodies.reading.delete(reading));
    };
  for (const name of ['json', 'text', 'arrayBuffer', 'blob', 'bytes', 'formData'])
    replace(prototype, name, notingTheRead, signal);
  const body = Object.getOwnPropertyDescriptor(prototype, 'body');
  Object.defineProperty(prototype, 'body', {
    get() {
      bodies.streamed = true;
      return body.get.call(this);
    },
  });
  signal.addEventListener('abort', () => Object.defineProperty(prototype, 'body', body));
}

export function forgetBodies() {
  bodies.reading.clear();
  bodies.streamed = false;
}

/** @type {{coming: string, confirmed?: boolean, watching: AbortController} | null} */
let windows = null;

/** Notes that a tab or a download is coming, and how a native question was answered. */
function watchWindows() {
  const seen = { coming: '', confirmed: undefined, watching: new AbortController() };
  const { signal } = seen.watching;
  const notingTheTab =
    open =>
    (...args) => {
      if (args[1] !== '_self') seen.coming = 'tab';
      return open.apply(window, args);
    };
  replace(window, 'open', notingTheTab, signal);
  replace(window, 'confirm', confirm => text => (seen.confirmed = confirm.call(window, text)), signal);
  const onUse = event => {
    const source = event
      .composedPath()
      .find(node => node.matches?.(event.type === 'click' ? 'a[href]' : 'form'));
    if (source?.matches('[target=_blank],[download]'))
      seen.coming = source.hasAttribute('download') ? 'download' : 'tab';
  };
  for (const type of ['click', 'submit']) addEventListener(type, onUse, { capture: true, signal });
  /** @type {any} */ (window).navigation?.addEventListener(
    'navigate',
    event => event.downloadRequest !== null && (seen.coming = 'download'),
    { signal },
  );
  windows = seen;
}

/** Follows what the next action puts off. With no `rounds`, that is only the short timers that follow its input. */
export function watchAftermath(rounds, early = false) {
  unwatchWindows();
  watchTimers(rounds, early);
  if (rounds) watchWindows();
}

function unwatchWindows() {
  windows?.watching.abort();
  windows = null;
}

export function unwatchAftermath() {
  unwatchWindows();
  unwatchTimers();
}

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
    confirmed: windows?.confirmed,
    coming: window.closed ? 'close' : (windows?.coming ?? ''),
    deferred: didLateWork(),
    sequel: hadASequel(),
  };
}
