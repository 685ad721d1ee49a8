// Rule 10: a dialog's focus trap asks where the focus is for as long as it is open, and is no late work.

/** Does `work`, and calls `onLook` if that asks where the focus is. */
export function watchingForTheFocus(work, onLook) {
  const real = Object.getOwnPropertyDescriptor(Document.prototype, 'activeElement');
  Reflect.defineProperty(Document.prototype, 'activeElement', {
    get() {
      onLook();
      return real.get.call(this);
    },
  });
  try {
    return work();
  } finally {
    Reflect.defineProperty(Document.prototype, 'activeElement', real);
  }
}
