// Rule 5, the page's side of one input: get ready and put up the guard, then say what became of it.
import { allIn, forget } from './dom.js';
import { isHeardFrom } from './listeners.js';
import { noteBeforeTyping } from './anchoring.js';
import { isChecked, labelsOf, surfaceOf } from './controls.js';
import { forgetBodies, stateOfPage, unwatchAftermath, watchAftermath } from './effects.js';
import { handlersDone } from './drawing.js';
import { noteInput, sleep } from './waiting.js';
import { arm, guard, release } from './guard.js';
import { assign, editorOf, prepare, readsBack } from './input.js';
import { locate, resolve } from './locate.js';
import { elementNamed } from './references.js';
import { textOf, valueOf } from './text.js';
import { beginTimers } from './timers.js';

let rests = 0;

export function rest() {
  rests++;
  release();
  unwatchAftermath();
}

/** Gets the found element ready for input, and notes the state that the action starts from. */
function ready({ handle, target, verb, text, timers, watch, typed, early }) {
  const el = elementNamed(handle);
  if (!el || (target && resolve(target).el !== el)) return { readiness: 'gone' };
  forgetBodies();
  const before = stateOfPage(watch);
  if (verb === 'set_checked' && isChecked(el) === (text === 'on')) return { readiness: 'done', before };
  if (typed) noteBeforeTyping(typed);
  watchAftermath(timers, early);
  const readiness = prepare(el, verb);
  return { readiness, before };
}

export function guarded(args, target) {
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

/** A test of whether Python has stopped waiting since now, as it does when it is cancelled. */
export function stopTest() {
  const began = rests;
  return () => rests !== began;
}

const OPENING_MS = 10_000;
const mayBeFetching = () => document.scripts.length > 0 && performance.now() < OPENING_MS;

/** Finds a target and, if input is sure to follow, gets ready for it. */
export async function locateAndGuard(args, isStopped) {
  release();
  if (args.unheard_so_far && mayBeFetching()) return { cause: 'opening' };
  const result = await locate(args);
  // A guard that is put up for nobody would never be taken down.
  if (isStopped()) return { cause: 'moved' };
  const want = args.wanted[result.index];
  if (!result.handle || !want.prepare) return result;
  return {
    ...result,
    ...guarded(
      { ...want, ...want.prepare, handle: result.handle, target: undefined, early: args.fresh },
      want.target,
    ),
  };
}

/** `state`, and if the page is plainly where the next target was expected, that target too. */
export async function withNextTarget(state, ahead, isStopped) {
  const isAsExpected =
    ahead &&
    !(state.leaving || state.loading || state.reading || state.timers || isStopped()) &&
    (state.url !== ahead.url) === ahead.navigates &&
    (!ahead.want.target.in_dialog || state.dialog !== null) &&
    state.errors.every(text => ahead.errors.includes(text));
  if (!isAsExpected) return state;
  return {
    ...state,
    ahead: await locateAndGuard({ wanted: [ahead.want], wait: 0, first: true, fresh: true }, isStopped),
  };
}

/** What the page and the control are like once the input's own work is over. */
export function readBack({ handle, verb, text, watch, target }, state = 'delivered') {
  noteInput();
  forget();
  // A framework may have put a new element in the place of the one that took the input.
  const same = elementNamed(handle);
  const mayBeNew = (target && /^(fill|select|set_checked)$/.test(verb)) || state === 'pressed';
  const el = same ?? (mayBeNew ? resolve(target).el : null);
  return {
    delivery: state === 'pressed' && el && !same ? 'swapped' : state,
    held: !el || text === undefined || readsBack(el, verb, text),
    blank: !el || verb !== 'fill' || !valueOf(editorOf(el)),
    after: stateOfPage(watch),
  };
}

async function concluded(result, { ahead }, isStopped) {
  const worked = result.delivery === 'delivered' && result.held;
  return worked ? { ...result, after: await withNextTarget(result.after, ahead, isStopped) } : result;
}

/**
 * Whether ticking `el` runs none of the page's code, so that nothing can be left to wait for. That
 * spares a frame, since after a click the browser holds every task back until it has painted.
 */
function isUnheeded({ el, focusedBefore }, listenersOf) {
  const surface = surfaceOf(el);
  const involved = [el, surface, ...allIn(surface, '*'), ...labelsOf(el), focusedBefore];
  return (
    el.localName === 'input' &&
    !isHeardFrom(involved, /pointer|mouse|click|focus|blur|input|change|select|activate/i, listenersOf)
  );
}

/** What became of the input. It is called before the input is sent, and waits for it. */
export async function confirmInput(args, isStopped, listenersOf) {
  const mine = guard;
  const isSilent = listenersOf && mine && isUnheeded(mine, listenersOf);
  if (mine && args.wait) {
    const seen = await Promise.race([mine.done.then(() => true), sleep(args.wait)]);
    if (!seen || mine.state === 'cancelled') return { delivery: 'pending' };
  }
  await Promise.race([handlersDone(), ...(isSilent ? [mine.ticked] : [])]);
  const result = readBack(args, mine?.state);
  if (guard === mine) release();
  return concluded(result, args, isStopped);
}

export async function assignAndConfirm(args, isStopped) {
  const el = elementNamed(args.handle);
  if (!el || resolve(args.target).el !== el) return { delivery: 'cancelled' };
  beginTimers();
  assign(el, args.text);
  await handlersDone();
  return concluded(readBack(args), args, isStopped);
}
