// Rule 2: a drop-down list made of plain boxes shows what is chosen, and is known by its label.
import {
  SEEN,
  allIn,
  boxOf,
  classed,
  isRendered,
  isWidgetSized,
  lineage,
  presenceOf,
  remembered,
  takeWhile,
} from './dom.js';
import { controlOf } from './controls.js';
import { labellingOf } from './readables.js';
import { BUTTON, INPUT, textOf, wordyPiecesOf } from './text.js';
import { tidy } from './words.js';

const SAYS_SO = '[aria-haspopup=listbox]';
const MAY_BE_ONE = [
  SAYS_SO,
  ...['elect', 'ropdown', 'icker', 'hosen'].map(part => `[class*=${part}]`),
].join();

/** `el` and the small boxes around it that show nothing else. */
function boxesOf(el) {
  const isItsOwn = box =>
    isWidgetSized(boxOf(box)) &&
    wordyPiecesOf(box).length < 2 &&
    textOf(box) === textOf(el) &&
    allIn(box, BUTTON).every(button => button === el || presenceOf(button) !== SEEN);
  return el.matches(INPUT) ? [] : takeWhile(lineage(el).slice(0, 4), isItsOwn);
}

/** The texts that `box` keeps out of sight: in itself, or in the select that it stands for. */
function hiddenOptionsOf(box) {
  const before = box.previousElementSibling;
  const holders = before?.localName === 'select' && !isRendered(before) ? [box, before] : [box];
  return holders
    .flatMap(each => allIn(each, '*').slice(0, 2000))
    .filter(el => !el.firstElementChild && !isRendered(el))
    .map(el => tidy(el.textContent))
    .filter(Boolean);
}

const optionsOf = el =>
  boxesOf(el)
    .filter(box => classed(box, /^(select|dropdown|picker|chosen)$/i))
    .map(hiddenOptionsOf)
    .find(options => options.length > 1);

/** The label of the list that `el` opens, or "" if nothing shows that it opens one. */
export const pickerLabelOf = remembered(el => {
  const boxes = boxesOf(el);
  if (!boxes.some(box => box.matches(SAYS_SO)) && !optionsOf(el)) return '';
  if (allIn(boxes.at(-1), 'select,[role=combobox]').some(isRendered)) return '';
  const { text, by } = labellingOf(el);
  return by === 'order' ? '' : text;
});

/** Whether the text of `el` is a list's choice. That of a menu, such as "Actions", is its name. */
export const showsAChoice = el =>
  !!pickerLabelOf(el) &&
  (boxesOf(el).some(box => box.matches(SAYS_SO)) || optionsOf(el).includes(textOf(el)));

/** What opens the list that `el` is or wraps, or null. */
export function pickerAt(el) {
  const trigger = controlOf(wordyPiecesOf(el)[0]?.el ?? el);
  return pickerLabelOf(trigger) && textOf(trigger) === textOf(el) ? trigger : null;
}

export const pickersIn = scope =>
  scope
    .all(MAY_BE_ONE)
    .filter(box => isRendered(box) && isWidgetSized(boxOf(box)))
    .map(pickerAt)
    .filter(Boolean);
