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
  lineage,
  parentOf,
  presenceOf,
  remembered,
  styleOf,
} from './dom.js';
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
  isLigature,
  piecesIn,
  piecesOf,
  textOf,
} from './text.js';
import { fold, hash, isWordy, tidy } from './words.js';

export const KINDS = {
  file: 'input[type=file]',
  checkbox: CHECKBOX,
  radio: RADIO,
  select: SELECT,
  field: FIELD,
  option: '[role=option]',
};
export const NAVIGATION = 'nav,[role=navigation],[role=tablist],[role=menu],[role=menubar],[role=toolbar]';
export const SHAPE = 'path,rect,circle,ellipse,polygon,polyline,line,use';

export const kindOf = el => Object.keys(KINDS).find(kind => el.matches(KINDS[kind])) ?? 'button';

/** Whether anything says that `el` can be clicked. Pages with delegated handlers say nothing. */
export const isClickable = el =>
  el.matches(`${CONTROL},a,[onclick],[tabindex]:not([tabindex="-1"]),[draggable=true]`) ||
  !!el.onclick ||
  /pointer|grab/.test(styleOf(el).cursor);

const isIconSized = el => !isRendered(el) || (boxOf(el).width <= 64 && boxOf(el).height <= 64);

/** The control that input to `start` is input to. Parts of one control all give the same answer. */
export const controlOf = remembered(start => {
  if (start.matches(CONTROL)) return start;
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
  for (let up; !el.onclick && (up = parentOf(el)) && onlyWraps(up, el); ) el = up;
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

export const isAside = el =>
  classed(el, /^(error|errors|errorlist|invalid|help|helper|helptext|hint|feedback)$/i) ||
  el.matches('[role=alert]');

const isLabelLike = piece =>
  !piece.field &&
  isWordy(piece.text) &&
  piece.text.length <= 120 &&
  !closest(piece.el, `button,legend,${HEADING}`) &&
  !lineage(piece.el).slice(0, 3).some(isAside) &&
  !closest(piece.el, 'label')?.control;

/** The text beside a control that has no label of its own. */
function looseLabel(el) {
  const isOther = other =>
    other !== el &&
    !holds(el, other) &&
    !holds(other, el) &&
    isRendered(other) &&
    other.getAttribute('aria-hidden') !== 'true';
  const hasOther = node =>
    node.nodeType === 1 &&
    (node.matches(INPUT) ? isOther(node) : [...node.querySelectorAll(INPUT)].some(isOther));
  const textAfter = el.matches(`${CHECKBOX},${RADIO}`);
  let fallback = '';
  for (const branch of lineage(el).slice(0, 6)) {
    const parent = parentOf(branch);
    if (!parent || branch.matches('body,form,fieldset,dialog,main,tr,li')) break;
    const siblings = childrenOf(parent);
    const at = siblings.indexOf(branch);
    const run = step => {
      const nodes = [];
      for (let i = at + step; siblings[i] && nodes.length < 12 && !hasOther(siblings[i]); i += step) {
        if (siblings[i].matches?.('tr,li,table,ul,ol,hr')) break;
        nodes.push(siblings[i]);
      }
      return piecesIn(step < 0 ? nodes.reverse() : nodes, parent, 8).filter(isLabelLike);
    };
    const [before, after] = [run(-1), run(1)];
    const shared = siblings.some(node => node !== branch && hasOther(node));
    const tagged = [...before, ...(shared ? [] : after)].findLast(piece => closest(piece.el, 'label'));
    if (shared) {
      // In a flat run of fields, the side on which the first one has its text is the side for all.
      const first = siblings.findIndex(node => node === branch || hasOther(node));
      const last = siblings.findLastIndex(node => node === branch || hasOther(node));
      const leads = piecesIn(siblings.slice(0, first), parent, 8).some(isLabelLike);
      const trails = piecesIn(siblings.slice(last + 1), parent, 8).some(isLabelLike);
      const piece = trails && (textAfter || !leads) ? after[0] : (tagged ?? before.at(-1));
      return fallback || (piece?.text ?? '');
    }
    const roomy = parent.matches('body,form,main,dialog,fieldset') || before.length > 3;
    const piece = tagged ?? (textAfter ? after[0] : undefined) ?? (roomy ? before.at(-1) : before[0]);
    if (piece) return piece.text;
    if (after[0] && after[0].text.length <= 40 && !roomy) fallback ||= after[0].text;
  }
  return fallback;
}

const isBadge = (el, link) =>
  /^\(?\d[\d,.]*[k+]?\)?$/i.test(el.textContent.trim()) &&
  (el.localName === 'sup' ||
    classed(el, /^(badge|count|counter|pill|bubble|unread)$/i) ||
    !!closest(link, NAVIGATION) ||
    (styleOf(el).backgroundColor !== 'rgba(0, 0, 0, 0)' && styleOf(el).borderRadius !== '0px'));

/** The name of a link or tab without its count, if it has one. */
function withoutBadge(el, text) {
  if (
    !/\d/.test(text) ||
    !(el.matches('a,[role=link],[role=tab]') || closest(el, 'nav,[role=navigation],[role=tablist]'))
  )
    return '';
  const bare = textOf(el, inner => isBadge(inner, el)).replace(
    /\s*[([](?!(19|20)\d\d[)\]])\d[\d,.]*[k+]?[)\]]$/i,
    '',
  );
  return bare !== text && /\p{L}/u.test(bare) ? bare : '';
}

/** Whether `el` is a whole row or card that is clicked, so that not all of its text is its name. */
export function isCard(el) {
  if (el.matches('button,input,summary,[role=button],[role=tab],[role=menuitem]') || !el.firstElementChild)
    return false;
  const pieces = piecesOf(el).filter(piece => isWordy(piece.text));
  if (pieces.length < 2) return false;
  return (
    el.matches('tr,[role=row],[role=treeitem]') ||
    !!el.querySelector(`div,p,ul,${HEADING},${CONTROL}`) ||
    (!el.matches('a') && pieces.length > 2)
  );
}

/**
 * `name` is what `el` is called, `bare` the same without a count badge, and `also` other names that
 * it answers to. A `loose` name was taken from text that may be a row's data and not a label.
 * @type {(el: any) => {name: string, bare?: string, also: string[], loose?: boolean}}
 */
export const namesOf = remembered(el => {
  const aria = ariaName(el);
  const title = tidy(
    el.getAttribute('title') ??
      el.getAttribute('data-original-title') ??
      el.getAttribute('data-tooltip') ??
      '',
  );
  if (el.matches(INPUT) && !(el.matches(`${CHECKBOX},${RADIO}`) && isWordy(textOf(el)))) {
    const label = labelsOf(el)
      .map(each => textOf(each, inner => inner.matches(`${INPUT},button`) || isAside(inner)))
      .find(isWordy);
    if (label || aria) return { name: label || aria, also: aria ? [aria] : [] };
    const placeholder =
      tidy(el.getAttribute('placeholder') ?? el.getAttribute('data-placeholder') ?? '') || title;
    const column = columnOf(el);
    if (column) return { name: column, also: [] };
    const loose = looseLabel(el);
    const trusted = loose && (!placeholder || loose.length <= 30) && !(placeholder && /\d/.test(loose));
    return trusted
      ? { name: loose, also: placeholder ? [placeholder] : [], loose: true }
      : { name: placeholder, also: [] };
  }
  if (isCard(el)) {
    const pieces = piecesOf(el).filter(piece => isWordy(piece.text) && !piece.field);
    const first = pieces.find(piece => closest(piece.el, HEADING)) ?? pieces[0];
    return { name: first?.text ?? '', also: [], loose: true };
  }
  const text = el.matches('input')
    ? tidy(el.alt || el.value) || (el.type === 'button' ? '' : el.type)
    : textOf(el);
  if (isWordy(text) && !(aria && text.length === 1 && !/\d/.test(text))) {
    return { name: text, bare: withoutBadge(el, text), also: fold(aria).includes(fold(text)) ? [aria] : [] };
  }
  const picture = el.matches('img[alt]')
    ? el
    : el.querySelector('img[alt]:not([alt=""]),[aria-label],[title],title');
  const alt =
    picture &&
    tidy(
      picture.alt ||
        picture.getAttribute('aria-label') ||
        picture.getAttribute('title') ||
        (picture.localName === 'title' ? picture.textContent : ''),
    );
  const drawn = el.matches(SHAPE) && el.parentElement.localName === 'g' ? textOf(el.parentElement) : '';
  const names = [aria, title, alt, text, drawn].filter(Boolean);
  return { name: names[0] ?? '', also: names.slice(1) };
});

const fileName = url =>
  url.startsWith('data:')
    ? hash(url)
    : url
        .split(/[?#]/)[0]
        .split('/')
        .pop()
        .replace(/[.-][0-9a-f]{8,}(?=\.)/i, '');
const GEOMETRY = ['d', 'points', 'x', 'y', 'cx', 'cy', 'r', 'x1', 'y1', 'x2', 'y2', 'width', 'height'];
const ICON_CLASS =
  /^(?:fa|bi|icon|ico|glyphicon|mdi|ti|pi|ri|oi|ion|octicon|lucide|codicon|el-icon|anticon)-(?!(?:fw|lg|sm|xs|\dx|solid|regular|light|button|btn|only|small|large)$)|.-icon$/;

/** A signature of the picture on a control, or "" if it has none. */
export const iconOf = remembered(el => {
  const inside = [el, ...el.querySelectorAll('*')]
    .slice(0, 40)
    .filter(each => each === el || styleOf(each).display !== 'none');
  const use = inside.find(each => each.localName === 'use');
  if (use)
    return `use:${(use.getAttribute('href') ?? use.getAttribute('xlink:href') ?? '').split('#').pop()}`;
  const shapes = inside.filter(each => each.matches(SHAPE));
  if (shapes.length) {
    const drawing = shapes
      .map(shape => shape.localName + GEOMETRY.map(name => shape.getAttribute(name) ?? ''))
      .join();
    const turns = inside.map(each => each.getAttribute('transform') ?? '').join('');
    return `svg:${hash(drawing.replace(/\s+/g, ' ') + turns)}`;
  }
  const image = inside.find(each => each.matches('img[src],input[type=image]'));
  if (image) return `img:${fileName(image.getAttribute('src') ?? '')}`;
  const ligature = inside.find(isLigature);
  if (ligature) return `font:${tidy(ligature.textContent)}`;
  const classes = inside.flatMap(each => [...each.classList].filter(name => ICON_CLASS.test(name)));
  if (classes.length) return `class:${classes.sort().join(' ')}`;
  for (const each of inside) {
    for (const pseudo of [null, '::before', '::after']) {
      const style = getComputedStyle(each, pseudo);
      const url = /url\("(.*?)"\)/.exec(`${style.backgroundImage} ${style.maskImage}`);
      if (url) return `img:${fileName(url[1])}@${style.backgroundPosition}`;
      if (pseudo && /^".+"$/.test(style.content)) return `glyph:${hash(style.content)}`;
    }
  }
  return '';
});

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
