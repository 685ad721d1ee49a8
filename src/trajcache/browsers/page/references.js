// Names such as "e12" for elements, by which Python and agents point at them.

const references = new WeakMap();
const elements = new Map();
let next = 1;

/** Python numbers on from earlier documents, so that a stale reference finds nothing. */
export const numberFrom = first => (next = Math.max(next, first));
export const nextNumber = () => next;

export function referenceTo(el) {
  if (!references.has(el)) {
    references.set(el, `e${next++}`);
    elements.set(references.get(el), new WeakRef(el));
    if (next % 5000 === 0)
      for (const [name, held] of elements) if (!held.deref()?.isConnected) elements.delete(name);
  }
  return references.get(el);
}

export function elementNamed(reference) {
  const el = elements.get(reference)?.deref();
  return el?.isConnected ? el : null;
}
