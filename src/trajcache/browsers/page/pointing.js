// Recording: the control that an agent means when it points at a box around it, or at a text over it.
import { SEEN, boxOf, classed, holds, isWidgetSized, lineage, presenceOf, subtreeOf } from './dom.js';
import { COMBO, shellOf } from './combos.js';
import { controlOf, isTickable, namesOf } from './controls.js';
import { ROW } from './rows.js';
import { CONTROL, FIELD, textOf } from './text.js';
import { isWordy } from './words.js';

function isAtTheMiddleOf(control, el) {
  const [inner, outer] = [boxOf(control), boxOf(el)];
  const [x, y] = [outer.left + outer.width / 2, outer.top + outer.height / 2];
  return inner.left <= x && x <= inner.right && inner.top <= y && y <= inner.bottom;
}

function comboAt(el) {
  const [input] = lineage(el)
    .slice(0, 4)
    .map(box => box.querySelector(COMBO))
    .filter(Boolean);
  const shell = input && shellOf(input);
  if (!shell) return null;
  const isMeant = holds(el, shell) ? textOf(el) === textOf(shell) : holds(shell, el) && isWordy(textOf(el));
  return isMeant ? input : null;
}

function soleControlIn(el, verb) {
  const [control, other] = subtreeOf(el, 200).filter(
    each => each.matches(CONTROL) && (presenceOf(each) === SEEN || isTickable(each)),
  );
  if (!control || other) return null;
  if (verb === 'set_checked') return !isTickable(el) && isTickable(control) ? control : null;
  const isItsBox =
    classed(el, /^(select|selector|combo|combobox|autocomplete)$/i) ||
    ['', namesOf(control).name].includes(textOf(el));
  if (control.matches(COMBO) && isItsBox) return control;
  if (verb !== 'fill') return textOf(control) === textOf(el) && isAtTheMiddleOf(control, el) ? control : null;
  // A code editor's field is unseen or tiny, and its text is elsewhere.
  return control.matches(FIELD) && presenceOf(control) === SEEN && boxOf(control).width > 40 ? control : null;
}

/** What `verb` is done to when it is aimed at `start`. */
export function meantBy(start, verb) {
  const el = controlOf(start);
  const isWorked = /^(click|fill|set_checked)$/.test(verb) && !el.matches(`${CONTROL},${ROW},body,html`);
  return (isWorked && isWidgetSized(boxOf(el)) && (comboAt(el) ?? soleControlIn(el, verb))) || start;
}
