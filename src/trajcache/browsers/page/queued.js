// Rule 10: whether an input may have queued a task of the page's own, other than a timer's.
import { isHeardFrom, replace } from './listeners.js';

/** A page that began before us may have kept its own references to the ways of queueing one. */
const isWatchedThroughout = document.readyState === 'loading';
let hasPosted = false;

export const forgetQueued = () => void (hasPosted = false);

export function watchQueueing(signal) {
  const noting = post =>
    function (...args) {
      hasPosted = true;
      return post.apply(this, args);
    };
  if (!isWatchedThroughout) return;
  replace(MessagePort.prototype, 'postMessage', noting, signal);
  const tasks = /** @type {any} */ (window).Scheduler?.prototype ?? {};
  for (const name of ['postTask', 'yield']) replace(tasks, name, noting, signal);
}

/** Whether one may be queued since `forgetQueued`, by the page or by the browser for typing in `el`. */
export const mayHaveQueued = (el, listenersOf) =>
  hasPosted ||
  !isWatchedThroughout ||
  !el.matches('input,textarea') ||
  isHeardFrom([el], /^(message|select|selectionchange)$/, listenersOf);
