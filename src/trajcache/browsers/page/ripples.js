// Rule 10: which of a recorded action's timers did nothing but draw a button's ripple.
import { classed, isElement, rootsOf } from './dom.js';
import { CONTROL } from './text.js';
import { MUTATIONS } from './waiting.js';
import { hash } from './words.js';

/** Milliseconds in which what a timer set off has shown. */
export const AFTERMATH = 30;

/** What a timer is known by in a playbook. A new build renames the short names in its code. */
export const timerSignature = (code, delay) =>
  `${Math.round(delay / 50) * 50}:${hash(code.replace(/\b\w\w?\b|\$/g, ''))}`;

const isARipple = node =>
  isElement(node) && classed(node, /^(ripple|wave|ink)$/i) && !node.matches(CONTROL) && !node.textContent;

const drawsARipple = ({ type, target, addedNodes, removedNodes }) =>
  isARipple(target) || (type === 'childList' && [...addedNodes, ...removedNodes].every(isARipple));

/** Notes what each timer does, until `signal` aborts. */
export function logTimers(signal) {
  /** @type {{signature: string, at: number, sets: string[], rippled: boolean, worked: boolean}[]} */
  const firings = [];
  const within = ms => firings.filter(({ at }) => performance.now() - at < ms);
  const noteWork = ms => {
    for (const firing of within(ms)) firing.worked = true;
  };
  const observer = new MutationObserver(records => {
    if (!records.every(drawsARipple)) noteWork(AFTERMATH);
    else if (within(AFTERMATH).length) firings.at(-1).rippled = true;
    // A ripple goes on when its button has left the page with a dialog.
    for (const { target } of records.filter(drawsARipple)) observer.observe(target, MUTATIONS);
  });
  for (const root of rootsOf(document)) observer.observe(root, MUTATIONS);
  signal.addEventListener('abort', () => observer.disconnect());
  return {
    /** Any of the timers so far may have made it. */
    noteRequest: () => noteWork(Infinity),
    noteFiring: signature =>
      firings.push({ signature, at: performance.now(), sets: [], rippled: false, worked: false }),
    /** The timer that is running has set another. */
    noteSequel: signature => firings.at(-1)?.sets.push(signature),
    /** The signatures of the timers that only ever drew ripples, as did all that they set. */
    ripples() {
      const kept = new Set(firings.map(({ signature }) => signature));
      const drop = ({ signature, sets, rippled, worked }) =>
        (worked || !rippled || sets.some(each => !kept.has(each))) && kept.delete(signature);
      while (firings.filter(drop).length);
      return [...kept].sort();
    },
  };
}
