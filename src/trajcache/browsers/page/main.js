// What Python calls. It lives under one symbol on `window`, and `dispose` leaves nothing behind.
import { elementAt, forget, lineage, rootsOf } from './dom.js';
import { isChecked } from './controls.js';
import { noteBeforeTyping } from './anchoring.js';
import {
  endOfTask,
  forgetBodies,
  loaded,
  nextChange,
  nextFrame,
  nextTask,
  noteInput,
  pendingTimers,
  sleep,
  stateOfPage,
  stay,
  unwatchTimers,
  watchBodies,
  watchDepartures,
  watchTimers,
} from './effects.js';
import { find } from './find.js';
import { arm, guard, release } from './guard.js';
import { assign, editorOf, prepare, readsBack } from './input.js';
import { locate, pageText, resolve } from './locate.js';
import { outline } from './outline.js';
import { aroundFrame, controlAt, keyTarget, sourceOf, survey } from './recording.js';
import { elementNamed, nextNumber, numberFrom, referenceTo } from './references.js';
import { legibleText, structure } from './structure.js';
import { textOf } from './text.js';
import { startWatching, stopWatching } from './watching.js';

const KEY = Symbol.for('trajcache');
const installed = new AbortController();
let rests = 0;

/** Gets the found element ready for input, and notes the state that the action starts from. */
function ready({ handle, target, verb, text, timers, watch, typed }) {
  const el = elementNamed(handle);
  if (!el || (target && resolve(target).el !== el)) return { readiness: 'gone' };
  forgetBodies();
  const before = stateOfPage(watch);
  if (verb === 'set_checked' && isChecked(el) === (text === 'on')) return { readiness: 'done', before };
  if (typed) noteBeforeTyping(typed);
  if (timers) watchTimers(timers);
  const readiness = prepare(el, verb);
  return { readiness, before };
}

function guarded(args, target) {
  const el = elementNamed(args.handle);
  const result = ready(args);
  const face = target.reference && el && el !== document.body ? textOf(el) : '';
  const stillFits = () =>
    target.reference
      ? el.isConnected && (/^(fill|type|press)$/.test(args.verb) || textOf(el) === face)
      : resolve(target).el === el;
  if (/^(ready|empty)$/.test(result.readiness) && !/^(scroll|upload)$/.test(args.verb))
    arm(el, args.verb, stillFits);
  return result;
}

async function afterwards({ handle, verb, text, watch, target, brisk }, state) {
  await (brisk ? endOfTask() : nextTask());
  noteInput();
  forget();
  // A framework may have put a new element in the place of the one that took the input.
  const same = elementNamed(handle);
  const el =
    same ??
    ((target && /^(fill|select|set_checked)$/.test(verb)) || state === 'pressed' ? resolve(target).el : null);
  const held = !el || text === undefined || readsBack(el, verb, text);
  return {
    delivery: state === 'pressed' && el && !same ? 'swapped' : state,
    held,
    after: stateOfPage(watch),
  };
}

/** After input that plainly did its work and nothing more, looks for the next target in the same call. */
async function lookAhead(result, { ahead }, began) {
  const { delivery, held, after } = result;
  const isQuiet =
    !after.leaving && after.url === ahead?.url && after.errors.every(text => ahead.errors.includes(text));
  if (delivery !== 'delivered' || !held || !isQuiet || rests !== began) return result;
  return { ...result, ahead: await operations.locate({ wanted: [ahead.want], wait: 0, first: true }) };
}

const operations = {
  async locate(args) {
    release();
    const began = rests;
    const result = await locate(args);
    // Python may have been cancelled meanwhile, and a guard put up now would never be taken down.
    if (rests !== began) return { cause: 'moved' };
    const want = args.wanted[result.index];
    if (!result.handle || !want.prepare) return result;
    return {
      ...result,
      ...guarded({ ...want, ...want.prepare, handle: result.handle, target: undefined }, want.target),
    };
  },
  watch: ({ binding, terms }) => startWatching(binding, terms),
  unwatch: stopWatching,
  prepare: args => guarded(args, args.target),
  /** What became of the input. It is called before the input is sent, and waits for it. */
  async confirm(args) {
    const [mine, began] = [guard, rests];
    if (mine && args.wait) {
      const seen = await Promise.race([mine.done.then(() => true), sleep(args.wait)]);
      if (!seen || mine.state === 'cancelled') return { delivery: 'pending' };
    }
    const result = await afterwards(args, mine?.state ?? 'delivered');
    if (guard === mine) release();
    return lookAhead(result, args, began);
  },
  assign(args) {
    const el = elementNamed(args.handle);
    if (!el || resolve(args.target).el !== el) return { delivery: 'cancelled' };
    assign(el, args.text);
    const began = rests;
    return afterwards(args, 'delivered').then(result => lookAhead(result, args, began));
  },
  readBack: args => nextChange(40).then(() => afterwards(args, 'delivered')),
  /** The page's state, once it has loaded and what is queued has run. */
  async state({ watch, wait = 0, until, timers, first }) {
    if (first && timers) watchTimers(timers);
    if (until === 'stay') stay();
    const isLoaded = await loaded(wait);
    const end = performance.now() + wait;
    if (until === 'change') await nextChange(wait);
    if (until === 'frame') await nextFrame();
    if (until === 'timers')
      for (const count = pendingTimers(); pendingTimers() >= count && count && performance.now() < end; )
        await sleep(4);
    await nextTask().then(nextTask);
    forget();
    return { ...stateOfPage(watch), loading: !isLoaded };
  },
  rest() {
    rests++;
    release();
    unwatchTimers();
  },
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
  /** Who listens to a field's keys. `listenersOf` is the developer tools' `getEventListeners`. */
  keyListeners({ handle }, listenersOf) {
    const listens = node =>
      ['keydown', 'keyup', 'keypress'].some(type =>
        listenersOf(node)[type]?.some(({ listener }) => !listener.isOurs),
      );
    const el = editorOf(elementNamed(handle) ?? document.body);
    return { own: listens(el), delegated: [...lineage(el), document, window].some(listens) };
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
    operations.rest();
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
}
