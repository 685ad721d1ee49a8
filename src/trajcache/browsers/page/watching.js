// Recording input that does not go through a task: another framework's, or a person's.
import { closest, forget } from './dom.js';
import { controlOf, isChecked, isTickable } from './controls.js';
import { noteBeforeTyping } from './anchoring.js';
import { stateOfPage, watchAftermath } from './effects.js';
import { guard } from './guard.js';
import { ours } from './listeners.js';
import { pageText } from './locate.js';
import { controlAt, keyTarget, survey } from './recording.js';
import { EDITABLE, FIELD, RADIO, valueOf } from './text.js';
import { fold } from './words.js';

const MODIFIERS = { ctrlKey: 'Control', metaKey: 'Meta', altKey: 'Alt' };
const DRAG_DISTANCE = 20;
let watching = null;

export function stopWatching() {
  watching?.abort();
  watching = null;
}

/** The key that an event presses, in Playwright's spelling, or "" if it only edits a field's text. */
function keyOf(event, el) {
  if (/^(Control|Meta|Alt|AltGraph|Shift|CapsLock|Dead|Process|Unidentified)$/.test(event.key)) return '';
  const held = Object.entries(MODIFIERS).flatMap(([flag, name]) => (event[flag] ? [name] : []));
  if (el.matches(`${FIELD},select`)) {
    const isOneLine = !el.matches(`textarea,${EDITABLE}`) && el.localName !== 'select';
    const commands = isOneLine ? /^(Enter|Escape|Tab|ArrowUp|ArrowDown)$/ : /^Escape$/;
    if (!commands.test(event.key) && !(held.length && /^(Enter|s)$/.test(event.key))) return '';
  }
  return [...held, ...(event.shiftKey && event.key.length > 1 ? ['Shift'] : []), event.key].join('+');
}

/** Tells Python, through the function called `binding`, of each input and what it was given to. */
export function startWatching(binding, terms) {
  stopWatching();
  watching = new AbortController();
  const { signal } = watching;
  const tell = message => /** @type {any} */ (window)[binding]?.(JSON.stringify(message));
  const look = (el, verb) => {
    forget();
    const surveyed = el && { ...survey(el, { verb, terms, condition: undefined }), page_text: pageText() };
    const seen = { verb, survey: surveyed, before: stateOfPage(), origin };
    watchAftermath(1);
    return seen;
  };
  const on = (type, handle) => {
    const listener = event => guard || handle(event, event.composedPath()[0]);
    addEventListener(type, ours(listener), { capture: true, signal });
  };

  let typing = null;
  let pressed = null;
  on('pointerdown', (event, hit) => {
    if (!event.isTrusted || hit === document.documentElement) return;
    typing = null;
    forget();
    const el = closest(hit, 'canvas') ? null : (controlAt(event.clientX, event.clientY) ?? controlOf(hit));
    pressed = el && !el.matches(FIELD) ? { x: event.clientX, y: event.clientY, el } : null;
    if (el?.matches('select,option,input[type=file]')) return;
    if (event.button === 2) tell(look(el, 'right_click'));
    else if (!el || !isTickable(el) || el.matches('button[aria-pressed]')) tell(look(el, 'click'));
    else tell({ ...look(el, 'set_checked'), text: el.matches(RADIO) || !isChecked(el) ? 'on' : 'off' });
  });
  const onRelease = event => {
    const start = pressed;
    if (
      !event.isTrusted ||
      !start ||
      Math.hypot(event.clientX - start.x, event.clientY - start.y) < DRAG_DISTANCE
    )
      return;
    const under = document
      .elementsFromPoint(event.clientX, event.clientY)
      .find(each => !start.el.contains(each));
    const moved = event.type === 'drop' || !getSelection().toString();
    pressed = null;
    if (under && moved) tell({ becomes: 'drag', survey: look(under, 'hover').survey });
  };
  on('pointerup', onRelease);
  on('drop', onRelease);
  on('dblclick', event => event.isTrusted && tell({ becomes: 'double_click' }));
  on('keydown', (event, el) => {
    const key = event.isTrusted && keyOf(event, el);
    if (!key) return;
    typing = null;
    tell({ ...look(keyTarget(), 'press'), text: key });
  });
  const beginTyping = el => {
    if (typing?.el === el) return;
    for (const value of terms.values) noteBeforeTyping(value);
    typing = { el, seen: look(el, el.localName === 'select' ? 'select' : 'fill') };
  };
  on('beforeinput', (event, el) => event.isTrusted && beginTyping(el));
  on('input', (event, el) => {
    if (el.type === 'file') return tell({ ...look(el, 'upload'), text: el.files[0]?.name ?? '' });
    // Playwright sets selects and pickers with events of its own making.
    const isPicked = event.composed && /^(select|date|time|month|week|color|range)/.test(el.type ?? '');
    if (!el.matches(`${FIELD},select`) || !(event.isTrusted || isPicked)) return;
    beginTyping(el);
    const text = el.type === 'password' ? el.value : valueOf(el);
    tell(typing.told ? { becomes: typing.seen.verb, text } : { ...typing.seen, text });
    typing.told = true;
    if (terms.values.includes(fold(text))) terms.typed.push(fold(text));
  });
  /** @type {any} */ (window).navigation?.addEventListener(
    'navigate',
    event => tell({ leaving: event.destination.url }),
    { signal },
  );
}
