// What a control is, and what it is called: by its words, else a nearby label, else its icon (rule 2).
import {
  HIDDEN,
  SEEN,
  all,
  boxOf,
  childrenOf,
  classed,
  closest,
  holds,
  isRendered,
  parentOf,
  presenceOf,
  remembered,
  styleOf,
} from './dom.js';
import { shellOf } from './combos.js';
import { SHAPE } from './icons.js';
import { isAside, looseLabel, textBeside } from './labels.js';
import { columnOf } from './tables.js';
import {
  BUTTON,
  CHECKBOX,
  CONTROL,
  EDITABLE,
  FIELD,
  HEADING,
  INPUT,
  RADIO,
  SELECT,
  firstWordyPiecesOf,
  textOf,
  wordyPiecesOf,
} from './text.js';
import { fold, hasDigit, hash, isWordy, tidy } from './words.js';

export const KINDS = {
  file: 'input[type=file]',
  checkbox: CHECKBOX,
  radio: RADIO,
  select: SELECT,
  field: FIELD,
  option: '[role=option]',
};
export const NAVIGATION = 'nav,[role=navigation],[role=tablist],[role=menu],[role=menubar],[role=toolbar]';

export const kindOf = el => Object.keys(KINDS).find(kind => el.matches(KINDS[kind])) ?? 'button';

/** Whether anything says that `el` can be clicked. Pages with delegated handlers say nothing. */
export const isClickable = remembered(
  el =>
    el.matches(`${CONTROL},a,[onclick],[tabindex]:not([tabindex="-1"]),[draggable=true]`) ||
    !!el.onclick ||
    /pointer|grab/.test(styleOf(el).cursor),
);

const isIconSized = el => !isRendered(el) || (boxOf(el).width <= 64 && boxOf(el).height <= 64);

/** The control that input to `start` is input to. Parts of one control all give the same answer. */
export const controlOf = remembered(start => {
  if (start.matches(CONTROL)) return start;
  if (start.localName === 'slot' && parentOf(start)) return controlOf(parentOf(start));
  const label = closest(start, 'label');
  if (label?.control && !closest(start, BUTTON)) return label.control;
  const outer = closest(start, CONTROL);
  if (
    outer &&
    !start.onclick &&
    (outer.matches(`button,a,summary,${EDITABLE},${CHECKBOX},${RADIO},[role=option]`) ||
      textOf(outer) === textOf(start))
  )
    return outer;
  let el = start.ownerSVGElement && isIconSized(start.ownerSVGElement) ? start.ownerSVGElement : start;
  for (let up; !el.onclick && (up = parentOf(el)) && onlyWraps(up, el);) el = up;
  return el;
});

function onlyWraps(outer, inner) {
  if (outer.matches('body,main,td,th,tr,li,svg') || !isClickable(outer)) return false;
  const others = childrenOf(outer).filter(
    node => node !== inner && (node.nodeType === 1 || (node.nodeType === 3 && node.data.trim())),
  );
  return (
    others.length === 0 || (inner.matches('b,strong,i,em,mark') && others.every(node => node.nodeType === 3))
  );
}

const labelsByControl = remembered(() => {
  const labels = new Map();
  for (const label of all('label')) {
    const control = label.htmlFor ? label.getRootNode().getElementById(label.htmlFor) : label.control;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
});
export const labelsOf = el => labelsByControl(document).get(el) ?? [];

/** What a person clicks to work `el`: itself, or the label or wrapper that it is styled behind. */
export const surfaceOf = remembered(el => {
  if (shellOf(el) && presenceOf(el) !== SEEN) return shellOf(el);
  if (!el.matches('input:is([type=checkbox],[type=radio],[type=file])') || presenceOf(el) === SEEN) return el;
  const label = labelsOf(el).find(each => presenceOf(each) !== HIDDEN);
  const wrapper = parentOf(el);
  return label ?? (wrapper && presenceOf(wrapper) !== HIDDEN && boxOf(wrapper).width < 120 ? wrapper : el);
});

export function ariaName(el) {
  const ids = el.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  // A combobox often lists itself, which would make its value part of its name.
  const sources = ids
    .map(id => el.getRootNode().getElementById?.(id))
    .filter(source => source && !holds(el, source));
  return tidy(sources.map(source => textOf(source)).join(' ')) || tidy(el.getAttribute('aria-label') ?? '');
}

const isBadge = (el, link) =>
  /^\(?\d[\d,.]*[k+]?\)?$/i.test(el.textContent.trim()) &&
  (el.localName === 'sup' ||
    classed(el, /^(badge|count|counter|pill|bubble|unread)$/i) ||
    !!closest(link, NAVIGATION) ||
    (styleOf(el).backgroundColor !== 'rgba(0, 0, 0, 0)' && styleOf(el).borderRadius !== '0px'));

const BRACKETED_COUNT = /\s*[([](?!(19|20)\d\d[)\]])\d[\d,.]*[k+]?[)\]]$/i;
export const withoutCount = text => text.replace(BRACKETED_COUNT, '');

/** The name of a link or tab without its count, if it has one. In a table, "Report (2)" is data. */
function withoutBadge(el, text) {
  const leadsSomewhere =
    el.matches('a,[role=link],[role=tab]') || closest(el, 'nav,[role=navigation],[role=tablist]');
  if (!hasDigit(text) || !leadsSomewhere) return '';
  const unbadged = textOf(el, inner => isBadge(inner, el));
  const bare = columnOf(el) ? unbadged : withoutCount(unbadged);
  return bare !== text && /\p{L}/u.test(bare) ? bare : '';
}

/** Whether `el` is a whole row or card that is clicked, so that not all of its text is its name. */
export function isCard(el) {
  if (el.matches('button,input,summary,[role=tab],[role=menuitem]') || !el.firstElementChild) return false;
  const count = firstWordyPiecesOf(el, 3).length;
  if (count < (el.matches('[role=button]') ? 3 : 2)) return false;
  return (
    el.matches('tr,[role=row],[role=treeitem]') ||
    !!el.querySelector(`div,p,ul,${HEADING},${CONTROL}`) ||
    (!el.matches('a') && count > 2)
  );
}

export const TOOLTIPS = ['title', 'data-original-title', 'data-bs-original-title', 'data-tooltip'];
const firstAttribute = (el, names) => tidy(names.map(name => el.getAttribute(name)).find(Boolean) ?? '');

/** What a picture in `el` says that it shows. */
function altTextOf(el) {
  const picture = el.matches('img[alt]')
    ? el
    : el.querySelector('img[alt]:not([alt=""]),[aria-label],[title],title');
  if (!picture) return '';
  return picture.localName === 'title'
    ? tidy(picture.textContent)
    : firstAttribute(picture, ['alt', 'aria-label', 'title']);
}

const namesFrom = (names, more = {}) => {
  const [name = '', ...also] = names.filter(Boolean);
  return { name, also, ...more };
};

function namesOfInput(el) {
  const label = labelsOf(el)
    .map(each => textOf(each, inner => inner.matches(`${INPUT},button`) || isAside(inner)) || altTextOf(each))
    .find(isWordy);
  if (label || ariaName(el)) return namesFrom([label, ariaName(el)]);
  const placeholder = firstAttribute(el, ['placeholder', 'data-placeholder', ...TOOLTIPS]);
  // A combobox that is a box around its input may have that input's label inside it.
  const inner =
    el.matches(SELECT) && [...el.querySelectorAll('label')].map(each => textOf(each)).find(isWordy);
  if (inner) return namesFrom([inner, placeholder], { loose: true });
  if (columnOf(el)) return namesFrom([columnOf(el), placeholder]);
  const beside = looseLabel(el);
  const isTrusted = beside && (!placeholder || (beside.length <= 30 && !hasDigit(beside)));
  // A combobox also answers to the prompt that lies over its input.
  const prompt = shellOf(el) ? textBeside(el) : '';
  return isTrusted
    ? namesFrom([beside, placeholder, prompt], { loose: true })
    : namesFrom([placeholder, prompt]);
}

function namesOfCard(el) {
  const pieces = wordyPiecesOf(el);
  const title = pieces.find(piece => closest(piece.el, HEADING)) ?? pieces[0];
  return namesFrom([title.text], { loose: true });
}

function namesOfButton(el) {
  const aria = ariaName(el);
  const text = el.matches('input') ? tidy(el.alt || el.value) || el.type.replace('button', '') : textOf(el);
  // One letter under an aria-label, such as "X" or "B", is a picture.
  if (isWordy(text) && !(aria && /^\D$/.test(text)))
    return namesFrom([text, fold(aria).includes(fold(text)) && aria], { bare: withoutBadge(el, text) });
  const drawn = el.matches(SHAPE) && el.parentElement.localName === 'g' ? textOf(el.parentElement) : '';
  return namesFrom([aria, firstAttribute(el, TOOLTIPS), altTextOf(el), text, drawn]);
}

/**
 * `name` is what `el` is called, `bare` the same without a count badge, and `also` other names that
 * it answers to. A `loose` name was taken from text that may be a row's data and not a label.
 * @type {(el: any) => {name: string, bare?: string, also: string[], loose?: boolean}}
 */
export const namesOf = remembered(el => {
  const holdsItsLabel = el.matches(`${CHECKBOX},${RADIO}`) && isWordy(textOf(el));
  if (el.matches(INPUT) && !holdsItsLabel) return namesOfInput(el);
  return isCard(el) ? namesOfCard(el) : namesOfButton(el);
});

/** A signature of the tooltip on a picture that has another name besides. A release may make it the name. */
export function tooltipOf(el) {
  const tooltip = firstAttribute(el, TOOLTIPS);
  return tooltip && tooltip !== namesOf(el).name && !isWordy(textOf(el)) ? tooltipSignature(tooltip) : '';
}
export const tooltipSignature = text => `tooltip:${hash(fold(text))}`;

export const isDisabled = el =>
  el.matches(':disabled') ||
  !!closest(el, '[aria-disabled=true]') ||
  el.hasAttribute('disabled') ||
  (!el.matches(INPUT) && el.classList.contains('disabled'));

export const isChecked = el =>
  el.matches('input')
    ? el.checked
    : (el.getAttribute('aria-checked') ?? el.getAttribute('aria-pressed')) === 'true';

/** Whether `el` has a ticked and an unticked state that can be read. */
export const isTickable = el => el.matches(`${CHECKBOX},${RADIO},[aria-checked],[aria-pressed]`);
