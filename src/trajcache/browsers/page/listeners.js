// Whether the page listens for events. `listenersOf` is the developer tools' `getEventListeners`.
import { lineage } from './dom.js';

/** Marks a listener as none of the page's. */
export const ours = listener => Object.assign(listener, { isOurs: true });

/** Whether `node` has a listener for an event whose name fits `types`. */
export const listensFor = (node, types, listenersOf) =>
  Object.entries(listenersOf(node)).some(
    ([type, added]) => types.test(type) && added.some(({ listener }) => !listener.isOurs),
  );

/** Whether such an event at any of `elements` would meet a listener on its way. */
export function isHeardFrom(elements, types, listenersOf) {
  const path = elements.flatMap(lineage).flatMap(el => [el, el.getRootNode()]);
  return [...new Set([window, ...path])].some(node => listensFor(node, types, listenersOf));
}

/** Puts `wrap(original)` in a function's place until `signal` aborts, or for good if another wraps that. */
export function replace(owner, name, wrap, signal) {
  const original = owner[name];
  if (!original) return;
  const wrapper = (owner[name] = wrap(original));
  signal.addEventListener('abort', () => owner[name] === wrapper && (owner[name] = original));
}
