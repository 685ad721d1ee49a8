// Two kinds of timer that only serve a widget, and hand nothing to the app (rule 10).
import { closest, holds, styleOf } from './dom.js';
import { CONTROL } from './text.js';

/** How long the ripples last that are spreading in the control at `pressed`, in milliseconds. */
export function ripplesIn(pressed) {
  const control = closest(pressed, CONTROL) ?? pressed;
  const isARipple = el =>
    el !== control &&
    holds(control, el) &&
    !el.textContent &&
    styleOf(el.firstElementChild ?? el).borderRadius === '50%' &&
    styleOf(el).pointerEvents === 'none';
  const spreads = effect => effect.getKeyframes().some(({ transform }) => transform?.startsWith('scale('));
  return control
    .getAnimations({ subtree: true })
    .filter(({ effect }) => isARipple(effect.target) && spreads(effect))
    .map(({ effect }) => effect.getComputedTiming().endTime);
}

/** Does `work`, and calls `onLook` if that asks where the focus is, as a dialog's focus trap keeps doing. */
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
