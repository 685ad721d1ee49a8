// What Python calls. It lives under one symbol on `window`, and `dispose` leaves nothing behind.
import { elementAt, forget, rootsOf } from './dom.js';
import {
  assignAndConfirm,
  confirmInput,
  guarded,
  locateAndGuard,
  readBack,
  rest,
  stopTest,
  withNextTarget,
} from './acting.js';
import {
  stateOfPage,
  stay,
  watchBodies,
  watchDepartures,
  watchAftermath,
  unwatchAftermath,
} from './effects.js';
import { handlersDone } from './drawing.js';
import { beginTimers, heedTimers, pendingTimers, wrapTimers } from './timers.js';
import { loaded, nextChange, nextFrame, nextTask, sleep } from './waiting.js';
import { find } from './find.js';
import { dismiss } from './guard.js';
import { editorOf } from './input.js';
import { isHeardFrom, listensFor } from './listeners.js';
import { pageText } from './locate.js';
import { outline } from './outline.js';
import { aroundFrame, controlAt, isLabelled, keyTarget, sourceOf, survey } from './recording.js';
import { elementNamed, nextNumber, numberFrom, referenceTo } from './references.js';
import { legibleText, structure } from './structure.js';
import { startWatching, stopWatching } from './watching.js';

const KEY = Symbol.for('trajcache');
const installed = new AbortController();

const operations = {
  locate: args => locateAndGuard(args, stopTest()),
  watch: ({ binding, terms }) => startWatching(binding, terms),
  unwatch() {
    stopWatching();
    unwatchAftermath();
  },
  prepare: args => guarded(args, args.target),
  confirm: (args, listenersOf) => confirmInput(args, stopTest(), listenersOf),
  assign: args => assignAndConfirm(args, stopTest()),
  async readBack(args) {
    await nextChange(40);
    await handlersDone();
    return readBack(args);
  },
  /** The page's state, once it has loaded and what is queued has run. */
  async state({ watch, wait = 0, until, timers, first, ahead }) {
    const isStopped = stopTest();
    if (first && timers) {
      watchAftermath(timers);
      beginTimers();
    }
    if (timers) heedTimers();
    if (until === 'stay') stay();
    const isLoaded = await loaded(wait);
    if (until === 'change') await nextChange(wait);
    if (until === 'frame') await nextFrame();
    if (until === 'timers')
      for (let count = pendingTimers(), left = wait; count && pendingTimers() >= count && left > 0; left -= 4)
        await sleep(4);
    await nextTask().then(nextTask);
    forget();
    return withNextTarget({ ...stateOfPage(watch), loading: !isLoaded }, ahead, isStopped);
  },
  rest,
  survey(args, el) {
    el ??= args.reference
      ? elementNamed(args.reference)
      : args.point
        ? controlAt(...args.point)
        : /^(press|type)$/.test(args.verb)
          ? keyTarget()
          : document.body;
    if (el?.matches('iframe,frame') && !args.reference) return { frame: referenceTo(el) };
    return el ? { ...survey(el, args), page_text: pageText() } : { missing: true };
  },
  source({ text, handle, terms }) {
    const el = sourceOf(text, elementNamed(handle));
    return el && survey(el, { verb: 'read', terms, condition: undefined });
  },
  isLabelled: ({ text, words, handle }) => isLabelled(text, words, elementNamed(handle)),
  /** Where a frame's content starts, what is around it, and whether a point in it is uncovered. */
  frame({ point }, frame) {
    const origin = () => {
      const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
      return [
        box.left + frame.clientLeft + parseFloat(style.paddingLeft),
        box.top + frame.clientTop + parseFloat(style.paddingTop),
      ];
    };
    const isClear = () => elementAt(origin()[0] + point[0], origin()[1] + point[1]) === frame;
    const scrolled = !!point && !isClear();
    if (scrolled) frame.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    if (scrolled && !isClear())
      scrollBy({ top: origin()[1] + point[1] - innerHeight / 2, behavior: 'instant' });
    return {
      origin: origin(),
      around: aroundFrame(frame),
      clear: !point || isClear(),
      scrolled,
      shown: frame.checkVisibility(),
      reference: referenceTo(frame),
    };
  },
  keyListeners({ handle }, listenersOf) {
    const el = editorOf(elementNamed(handle) ?? document.body);
    const keys = /^key(down|up|press)$/;
    return { own: listensFor(el, keys, listenersOf), delegated: isHeardFrom([el], keys, listenersOf) };
  },
  element: ({ handle }) => elementNamed(handle),
  count: ({ target }) => find(target).length,
  async outline({ terms, find: text }) {
    await loaded(5000);
    forget();
    return { text: outline(terms, text), width: innerWidth, height: innerHeight };
  },
  legible: () => legibleText(rootsOf(document), true),
  structure,
  dispose() {
    rest();
    dismiss();
    stopWatching();
    installed.abort();
    delete window[KEY];
  },
};

/** Runs one operation. Plain data goes both ways as JSON, which is far quicker than as objects. */
async function call(json, el) {
  const args = JSON.parse(json);
  numberFrom(args.next);
  forget();
  const result = await operations[args.op](args, el);
  if (args.op === 'element') return result;
  const plain = (_, value) => (typeof value === 'string' ? value.toWellFormed() : (value ?? undefined));
  return JSON.stringify(
    { result, next: nextNumber(), url: location.href, title: document.title, origin },
    plain,
  );
}

if (!window[KEY]) {
  Object.defineProperty(window, KEY, { value: call, configurable: true });
  watchDepartures(installed.signal);
  watchBodies(installed.signal);
  wrapTimers(installed.signal);
}
