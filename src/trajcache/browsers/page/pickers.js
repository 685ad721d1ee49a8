// Rule 2: a drop-down list made of plain boxes shows what is chosen, and is known by its label.
import { allIn, boxOf, classed, isRendered, lineage, remembered, takeWhile } from './dom.js';
import { controlOf } from './controls.js';
import { labellingOf } from './readables.js';
import { INPUT, textOf, wordyPiecesOf } from './text.js';

const MAY_BE_ONE = ['elect', 'ropdown', 'icker', 'hosen', 'ombo'].map(part => `[class*=${part}]`);

/** Where an element says so, as against one that only says "dropdown" and may be a menu. */
const offersChoices = el =>
  el.matches('[aria-haspopup=listbox]') || classed(el, /^(select|selection|picker|chosen|combo|combobox)$/i);

const triggerIn = box => controlOf(wordyPiecesOf(box)[0]?.el ?? box);

/** The label of the list that `el` opens, or "" if it opens none. */
export const pickerLabelOf = remembered(el => {
  const isSmall = box =>
    boxOf(box).height < 100 && wordyPiecesOf(box).length < 2 && textOf(box) === textOf(el);
  const boxes = el.matches(INPUT) ? [] : takeWhile(lineage(el).slice(0, 4), isSmall);
  const isSure = boxes.some(offersChoices);
  if (!isSure && !boxes.some(box => classed(box, /^dropdown$/i))) return '';
  if (allIn(boxes.at(-1), 'select,[role=combobox]').some(isRendered)) return '';
  const { text, by } = labellingOf(el);
  return by === 'order' || (by === 'pair' && !isSure) ? '' : text;
});

/** What opens the list that `el` is or wraps, or null. */
export const pickerAt = el =>
  pickerLabelOf(triggerIn(el)) && textOf(triggerIn(el)) === textOf(el) ? triggerIn(el) : null;

export function pickersIn(scope) {
  const boxes = scope.all(['[aria-haspopup=listbox]', ...MAY_BE_ONE].join());
  return boxes
    .filter(box => isRendered(box) && boxOf(box).height < 100)
    .map(pickerAt)
    .filter(Boolean);
}
