// Evaluating a check's condition, and knowing when what it reads has loaded.
import { SEEN, classed, focused, holds, isRendered, presenceOf } from './dom.js';
import { isChecked, isDisabled } from './controls.js';
import { itemsOf } from './readables.js';
import { FIELD, everyPieceOf, readingOf, spellingsOf, valueOf } from './text.js';
import { containing, equalTo, escaped, keysOf, shorten, tidy } from './words.js';

const STATES = {
  checked: isChecked,
  unchecked: el => !isChecked(el),
  enabled: el => !isDisabled(el),
  disabled: isDisabled,
  focused: el => holds(el, focused()),
  selected: el => el.matches('[aria-selected=true],[aria-current]:not([aria-current=false]),:checked'),
  expanded: el => el.matches('[aria-expanded=true],details[open],details[open] > summary'),
  collapsed: el => el.matches('[aria-expanded=false],details:not([open]),details:not([open]) > summary'),
};

/** The whole texts in `el` that could have `pattern`. The rest of a long list is not read. */
function piecesWith(el, pattern) {
  const keys = keysOf(pattern);
  const mayHave = each =>
    keys.every(key => key.test(each.textContent)) ||
    !!each.shadowRoot ||
    !!each.querySelector('input,textarea,slot');
  const body = el.localName === 'table' && el.tBodies.length === 1 ? el.tBodies[0] : el;
  return body.childElementCount > 60
    ? [...body.children].filter(each => mayHave(each) && isRendered(each)).flatMap(everyPieceOf)
    : everyPieceOf(el);
}

const textIn = el =>
  el.textContent.length > 20000 && !el.matches(FIELD) ? tidy(el.innerText) : readingOf(el);

/** Whether `el`, or a cell, item or line in it, reads exactly `pattern`. A search box's text does not count. */
export function shows(el, pattern) {
  const equal = equalTo(pattern);
  const isEcho = piece => piece.field && piece.el !== el && !piece.el.closest('td,li,[role=gridcell]');
  return (
    (el.textContent.length < 20000 && equal(readingOf(el))) ||
    piecesWith(el, pattern).some(piece => !isEcho(piece) && spellingsOf(piece).some(equal))
  );
}

/** The text without the places where `pattern` is denied: "not active" does not show "active". */
const withoutDenials = (text, pattern) =>
  text.replace(
    new RegExp(
      `(\\b(not|no|never|no longer)\\s+|n['’]t\\s+|(?<=^|\\s)[-−](?=\\D?\\d))${escaped(tidy(pattern))}`,
      'gi',
    ),
    ' ',
  );

/** Whether the condition holds of `el`, and what was found there. */
export function evaluate(el, { test, expected = '', absent = false }) {
  const tests = {
    visible: () => [presenceOf(el) > 0, ''],
    contains: () => [containing(expected)(absent ? textIn(el) : withoutDenials(textIn(el), expected))],
    shows: () => [shows(el, expected)],
    value: () => [equalTo(expected, tidy)(valueOf(el)), valueOf(el)],
    count: () => [itemsOf(el).length === Number(expected), `${itemsOf(el).length} items`],
    state: () => [!!STATES[expected]?.(el), `not ${expected}`],
    url: () => {
      // A sign-in page carries the address that was wanted in its query, and is not that address.
      const whole = location.href.slice(location.origin.length);
      const address = /[?=]/.test(expected) ? whole : whole.replace(/\?[^#]*/g, '');
      return [[address, safelyDecoded(address)].some(containing(expected)), address];
    },
  };
  const [holding, found] = tests[test]();
  const held = holding !== absent;
  return { held, text: shorten(found ?? (held && el.textContent.length > 2000 ? '' : textIn(el)), 300) };
}

function safelyDecoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const WAITING = /^(loading|please wait|fetching|searching|calculating|updating)\b.{0,30}$/i;
const BUSY =
  '[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=pinner],[class*=keleton],[class*=oading],[class*=oader]';

/** Whether `el` says that its content is on its way. */
export function isLoading(el) {
  if (el.closest('[aria-busy=true]')) return true;
  const isSign = each =>
    presenceOf(each) === SEEN &&
    (!each.matches('[class]:not([aria-busy],[role],progress)') ||
      (classed(each, /^(spinner|skeleton|loading|loader)$/i) && each.textContent.length < 40));
  if ([...el.querySelectorAll(BUSY)].slice(0, 20).some(isSign)) return true;
  return (
    el.textContent.length < 5000 &&
    everyPieceOf(el).some(
      piece => !piece.field && WAITING.test(piece.text) && /(…|\.\.\.|^\S+|wait)$/i.test(piece.text),
    )
  );
}

/** Whether `el` has nothing in it yet, which may only mean that it has not been filled. */
export const isBlank = el =>
  el.textContent.length < 2000 &&
  (el.matches('table') ? !itemsOf(el).length : /^[\s.…–—-]*$/.test(readingOf(el)));
