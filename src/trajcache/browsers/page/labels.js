// Rule 2: the label of a field that has none in its markup is the text that a person would take for it.
import {
  allIn,
  classed,
  closest,
  fontSizeOf,
  holds,
  isElement,
  isRendered,
  isSideBySide,
  lineage,
  nodesBeside,
  nodesOf,
  parentOf,
  remembered,
  styleOf,
  takeWhile,
} from './dom.js';
import { shellOf } from './combos.js';
import { CHECKBOX, HEADING, INPUT, RADIO, wordyPiecesOf } from './text.js';

/** Whether `el` comments on a field, and does not name it. */
export const isAside = el =>
  el.matches('[role=alert],.input-group-text,.form-text') ||
  classed(
    el,
    /^(error|errors|errorlist|invalid|help|helper|helptext|hint|feedback|addon|adornment|prefix|suffix)$/i,
  );

const canLabel = piece =>
  piece.text.length <= 200 &&
  !closest(piece.el, `button,legend,h1,h2,[role=button]`) &&
  !lineage(piece.el).slice(0, 3).some(isAside) &&
  !closest(piece.el, 'label')?.control;

const inputsIn = remembered(node =>
  isElement(node)
    ? [node, ...allIn(node, INPUT)].filter(
        el => el.matches(INPUT) && isRendered(el) && el.ariaHidden !== 'true',
      )
    : [],
);

/** The texts on one side of `branch`, nearest first, up to the next field or list. */
function textsBeside(branch, step) {
  const isPassed = node => !inputsIn(node).length && !node.matches?.('tr,li,table,ul,ol,hr');
  return takeWhile(nodesBeside(branch, step, 12), isPassed).flatMap(node => {
    const texts = wordyPiecesOf(node)
      .filter(canLabel)
      .map(piece => ({ ...piece, onItsLine: isSideBySide(node, branch) }));
    return step < 0 ? texts.reverse() : texts;
  });
}

const isTagged = piece => !!closest(piece.el, 'label,dt');

/** Whether a text is a sentence, or is set smaller or paler than the text around it. */
const isExplanation = (piece, box) =>
  !isTagged(piece) &&
  !/[:：]\W*$/.test(piece.text) &&
  (/\w \w.*\.$/.test(piece.text) ||
    fontSizeOf(piece.el) < fontSizeOf(box) ||
    styleOf(piece.el).color !== styleOf(box).color);

/** The best label among texts that are listed nearest first. */
const likeliest = (texts, box) =>
  texts.find(isTagged) ??
  texts.slice(0, 3).find(piece => !isExplanation(piece, box)) ??
  texts.slice(0, 2).at(-1);

/** In a flat run of fields, whether the last has text after it on its line, and the first none before it. */
const labelsTrail = remembered(box => {
  const fields = nodesOf(box).filter(node => inputsIn(node).length);
  const hasText = (field, step) => textsBeside(field, step).some(piece => piece.onItsLine || isTagged(piece));
  return hasText(fields.at(-1), 1) && !hasText(fields[0], -1);
});

/** The label of a field that shares `box` with other fields. */
function labelInARun(branch, box, isTicked) {
  const [before, after] = [textsBeside(branch, -1), textsBeside(branch, 1)];
  const isAfterOnly = after[0]?.onItsLine && !before[0]?.onItsLine && isTicked;
  return isAfterOnly || labelsTrail(box) ? after[0] : likeliest(before, box);
}

/** The label of the only field in `box`. Other text after it, such as a unit, is no more than a `guess`. */
function labelInOwnBox(branch, box, isTicked) {
  const [before, after] = [textsBeside(branch, -1), textsBeside(branch, 1)];
  const isPage = box.matches('body,form,main,dialog,fieldset');
  const trailing = after.find(piece => isTagged(piece) || (isTicked && piece.onItsLine));
  const label = before.find(isTagged) ?? trailing ?? likeliest(before, box);
  const guess = after
    .slice(0, 1)
    .find(piece => piece.text.length <= 40 && !isPage && !closest(piece.el, HEADING));
  return { label, guess };
}

/** In a table that lays out a form, the text in the cell above. */
function labelInRowAbove(row, el) {
  const above = row.previousElementSibling;
  const cell =
    above && !inputsIn(above).length && above.cells?.[[...row.cells].findIndex(each => holds(each, el))];
  return cell ? wordyPiecesOf(cell).find(canLabel) : undefined;
}

/** The text beside a control that has no label of its own, or "". */
export const looseLabel = el => textBeside(shellOf(el) ?? el);

export const textBeside = remembered(el => {
  const isTicked = el.matches(`${CHECKBOX},${RADIO}`);
  const isAnother = input => !holds(el, input) && !holds(input, el);
  let guess;
  for (const branch of lineage(el).slice(0, 7)) {
    const box = parentOf(branch);
    if (branch.localName === 'tr') return (labelInRowAbove(branch, el) ?? guess)?.text ?? '';
    if (!box || branch.matches('body,form,fieldset,dialog,main,li')) break;
    const isShared = [-1, 1].some(step =>
      nodesBeside(branch, step, 24).some(node => inputsIn(node).some(isAnother)),
    );
    if (isShared) return (guess ?? labelInARun(branch, box, isTicked))?.text ?? '';
    const found = labelInOwnBox(branch, box, isTicked);
    if (found.label) return found.label.text;
    if (found.guess && !isExplanation(found.guess, box)) guess ??= found.guess;
  }
  return guess?.text ?? '';
});
