// What a recording asks about the element that an agent pointed at.
import {
  HIDDEN,
  boxOf,
  closest,
  elementAt,
  focused,
  holdersOfText,
  isRendered,
  lineage,
  presenceOf,
  rootsOf,
} from './dom.js';
import { meantBy } from './pointing.js';
import { evaluate, shows } from './conditions.js';
import { ariaName, controlOf, isClickable, kindOf, labelsOf, namesOf, surfaceOf } from './controls.js';
import { iconOf } from './icons.js';
import { describe, isNameOfItsRow, listAround, namesItsRow, openedText } from './describe.js';
import { rowPiecesOf } from './anchors.js';
import { find, revealerOf } from './find.js';
import { editorOf, roleName, wantsKeys } from './input.js';
import { isPane } from './likeness.js';
import { stemsOf } from './mentions.js';
import { labelOf, readKindOf } from './readables.js';
import { referenceTo } from './references.js';
import { dialogOf, isMessage, openDialog, sectionsOf } from './sections.js';
import { columnOf } from './tables.js';
import { CONTROL, HEADING, INPUT, everyPieceOf, piecesOf, readingOf, textOf } from './text.js';
import { TIMES, containing, escaped, isWordy, tidy } from './words.js';

/** The control at a point, or null where only pixels tell what is there. */
export function controlAt(x, y) {
  const hit = elementAt(x, y);
  if (!hit || hit.matches('iframe,frame')) return hit;
  if (closest(hit, 'canvas,video,embed,object,[role=slider],input[type=range]')) return null;
  const el = controlOf(hit);
  if (el.matches(CONTROL)) return el;
  const { width, height } = boxOf(el);
  const isSmall = height <= 120 && width * height < innerWidth * innerHeight * 0.15;
  return isSmall && (isWordy(namesOf(el).name) || (isClickable(el) && iconOf(el))) ? el : null;
}

/** What receives keys that are sent to no element in particular. */
export function keyTarget() {
  const el = focused();
  return el && el !== document.body && presenceOf(el) !== HIDDEN ? el : (openDialog() ?? document.body);
}

/** A box with nothing to tell it by may be the only one of its kind after a heading. */
function underItsHeading(described) {
  const { el } = described;
  const heading = [...el.parentNode.children].find(each => each.matches(HEADING));
  const hint = heading && `${heading.localName} ~ ${CSS.escape(el.localName)}`;
  const target = { ...described.target, among: undefined, position: undefined, hint, exact: true };
  const found = heading ? find(target) : [];
  return found.length === 1 && found[0] === el
    ? { ...described, target, alternatives: undefined }
    : described;
}

/**
 * The target and the condition for an expectation of text. An item that is known only by the text
 * that is expected of it cannot be wrong, only missing; so then its list is the target.
 */
function expectation(start, terms, condition) {
  let { expected = '', test } = condition;
  if (test === 'visible') {
    const isNamed =
      start.matches(CONTROL) ||
      /^(dialog|table|list)$/.test(readKindOf(start)) ||
      (labelOf(start) && !columnOf(start));
    const ownText = tidy(readingOf(start));
    const said = [...terms.values, ...terms.names].find(term => containing(term)(ownText));
    if (isNamed && !(said && listAround(start) && start.matches('a')))
      return { ...describe(start, terms, 'state'), condition };
    if (start.matches('body,html') || (everyPieceOf(start).length > 12 && !said) || !ownText)
      return {
        ...describe(start, terms, 'text'),
        condition,
        vacuous: start.matches('body,html,main') || !!ownText,
      };
    const piece = said && everyPieceOf(start).find(each => containing(said)(each.text));
    [test, expected] = ['contains', openedText(piece ? piece.text : ownText, terms)];
  }
  if (test !== 'contains')
    return {
      ...describe(
        start,
        { ...terms, expected: test === 'value' ? expected : '' },
        test === 'state' ? 'state' : 'text',
      ),
      condition,
    };
  const asked = { ...terms, expected };
  let described = describe(start, asked, 'text');
  const list =
    !start.matches(INPUT) &&
    !/^(list|table|region|page|dialog)$/.test(described.target?.kind) &&
    listAround(start);
  const isData =
    [...terms.values, ...terms.names].some(term => containing(term)(expected)) ||
    isMessage(list || start) ||
    !described.target?.among;
  const isLabelled =
    !!described.target?.name && described.target.name !== columnOf(start) && !described.target.among;
  if (
    list &&
    !namesItsRow(described.target) &&
    !isLabelled &&
    !terms.judged &&
    (isData || !columnOf(start) || isNameOfItsRow(start, terms)) &&
    (closest(start, 'li,tr,[role=row],[role=listitem]') || !described.target || described.target.among)
  ) {
    described = describe(list, asked, 'text');
  } else if (!described.target || (described.target.among && !list && !terms.judged)) {
    // A lone text is looked for anywhere. A list must stay the list, or a help text could answer for it.
    const box = lineage(start).find(each => piecesOf(each).length > 3);
    const isList = box === start || (box && !box.matches('body,html,main') && !box.querySelector('h1'));
    described = describe(isList ? box : (dialogOf(start) ?? document.body), asked, 'text');
    if (described.target?.among) described = underItsHeading(described);
    if (!described.target) described = describe(document.body, asked, 'text');
  }
  // "#1001" is the whole of what was expected, and "#1001-B" is not.
  const numbered =
    !condition.absent && piecesOf(start).find(piece => piece.text.replace(/^[#№]\s?/, '') === expected);
  if (numbered) expected = numbered.text;
  const exactly =
    !condition.absent && shows(described.el, expected) && evaluate(start, { test, expected }).held;
  return {
    ...described,
    condition: { ...condition, expected, test: exactly ? 'shows' : 'contains' },
    pointed: referenceTo(start),
  };
}

function isAccessibleName(el) {
  const { name, bare, loose } = namesOf(el);
  const decorated = [el, ...labelsOf(el)].some(each =>
    each.querySelector('[aria-hidden=true]:not(:empty,svg),i'),
  );
  if (decorated && !ariaName(el)) return false;
  return (
    !loose && !bare && (ariaName(el) ? ariaName(el) === name : !(el.matches(INPUT) && name === columnOf(el)))
  );
}

/** A form's titled group is a section, however like a row it looks: all of its fields are under that title. */
function underItsTitle(el, target) {
  const isTitle = anchor => anchor.part === 'row' && anchor.text === target.within;
  if (!target?.name || target.among || !el.matches(INPUT) || !target.anchors?.some(isTitle)) return target;
  const anchors = target.anchors.map(each => (isTitle(each) ? { part: 'section', text: each.text } : each));
  const found = find({ ...target, anchors });
  return found.length === 1 && found[0] === el ? { ...target, anchors } : target;
}

/** A description of `pointed` for `verb`, and the facts about it that a recording needs. */
export function survey(pointed, { verb, terms, condition }) {
  const start = meantBy(pointed, verb);
  const looking = /^(expect|read|depends_on)$/.test(verb);
  const control = looking ? start : controlOf(start);
  const surface = surfaceOf(control);
  if (
    presenceOf(surface) === HIDDEN &&
    control.type !== 'file' &&
    !start.matches('body,html') &&
    (looking ? !start.checkVisibility() : !revealerOf(surface))
  )
    return { hidden: true };
  // A pane that takes keys is a place, and is not named by whatever it shows first.
  const isAPlace =
    verb === 'scroll' ||
    start.matches('body,html') ||
    (verb === 'press' && isPane(control) && !control.matches(CONTROL) && !dialogOf(control));
  /** @type {any} */
  const described = condition
    ? expectation(start, terms, condition)
    : describe(start, terms, looking || isAPlace ? 'text' : '');
  const { el } = described;
  const target = underItsTitle(el, described.target);
  const editor = editorOf(el);
  return {
    ...described,
    el: undefined,
    reference: referenceTo(el.localName === 'html' ? document.body : el),
    target: target && {
      ...target,
      role: isAccessibleName(el) ? roleName(el) : '',
      outer: undefined,
      valued: undefined,
    },
    alternatives: described.alternatives?.replace(TIMES, ''),
    password: editor.type === 'password' || /password/.test(editor.autocomplete ?? ''),
    keys: verb === 'fill' && wantsKeys(el),
    native: el.localName === 'select',
    options: el.localName === 'select' ? [...el.options].map(option => tidy(option.label)) : [],
    kind: kindOf(el),
  };
}

/** The one element whose text has `text`, which an agent may have copied from there; or null. */
export function sourceOf(text, target) {
  const isIn = containing(text);
  const pieces = rootsOf(document)
    .slice(0, 1)
    .flatMap(root => (root.body.textContent.length < 200000 ? everyPieceOf(root.body) : []));
  const holding = pieces.filter(
    piece =>
      piece.text.includes(text) &&
      isIn(piece.text) &&
      piece.el !== target &&
      !closest(piece.el, 'button,label,select,[role=option]'),
  );
  if (holding.length !== 1) return null;
  let [{ el }] = holding;
  for (let inner; (inner = [...el.children].find(child => child.textContent.includes(text)));) el = inner;
  return el;
}

/** Whether the page shows `text` under a label with one of `words` that `field` is not itself called by. */
export function isLabelled(text, words, field) {
  const own = field ? stemsOf(namesOf(field).name) : [];
  const stems = words.flatMap(stemsOf).filter(stem => !own.includes(stem));
  const isUnderOne = el =>
    isRendered(el) &&
    textOf(el).replace(/^\D*[:：]\s*/, '') === text &&
    stemsOf(labelOf(el)).some(stem => stems.includes(stem));
  const holders = holdersOfText(new RegExp(`(^|[:：])\\s*${escaped(text)}\\s*$`));
  return stems.length > 0 && holders.slice(0, 100).some(isUnderOne);
}

/** The text around a frame in its parent, which holds whatever is in the frame. */
export function aroundFrame(frame) {
  const own = [frame.title, frame.name, frame.getAttribute('aria-label')];
  return [
    ...own,
    ...[...sectionsOf(frame), ...rowPiecesOf(frame, { kind: 'button' })].map(piece => piece.text),
  ].filter(Boolean);
}
