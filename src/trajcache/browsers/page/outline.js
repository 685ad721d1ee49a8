// The agent's view: the page as an indented outline with element references, within a budget.
import {
  HIDDEN,
  UNREAD,
  boxOf,
  childrenOf,
  classOf,
  closest,
  countOf,
  isRendered,
  parentOf,
  presenceOf,
  roleOf,
  styleOf,
} from './dom.js';
import { isCard, isChecked, isDisabled, isTickable, kindOf, namesOf, surfaceOf } from './controls.js';
import { iconOf } from './icons.js';
import { READABLE, labelOf } from './readables.js';
import { referenceTo } from './references.js';
import { ROW, repeats } from './rows.js';
import { dialogOf, isMessage, openDialog } from './sections.js';
import { BUTTON, CONTROL, INPUT, textOf, valueOf } from './text.js';
import { fold, isWordy, shorten, tidy } from './words.js';

/** About 6,000 tokens. */
const BUDGET = 20000;
const said = (text, most = 200) => JSON.stringify(shorten(text, most));

function controlLine(el) {
  const kind = kindOf(el);
  const role =
    kind !== 'button'
      ? kind
      : el.matches('a[href],[role=link]')
        ? 'link'
        : /^(tab|menuitem)$/.test(roleOf(el))
          ? roleOf(el)
          : 'button';
  const { name } = namesOf(el);
  const facts = [`${role} ${said(name)}`];
  if (!name && kind === 'button')
    facts.push(
      `icon=${said(el.querySelector('[data-testid]')?.dataset.testid ?? `${classOf(el)} ${iconOf(el).replace(/^(svg|glyph):.*/, '')}`.trim(), 60)}`,
    );
  if (el.type === 'password') facts.push(`type=password${el.value ? ' filled' : ''}`);
  else if (kind === 'field' || kind === 'select') {
    if (el.localName === 'input' && !/^(text|search)$/.test(el.type)) facts.push(`type=${el.type}`);
    facts.push(`value=${said(valueOf(el))}`);
  }
  if (el.localName === 'select') {
    const labels = [...el.options].map(option => shorten(tidy(option.label)));
    facts.push(
      `options=${JSON.stringify(labels.slice(0, 30))}${labels.length > 30 ? ` and ${labels.length - 30} more` : ''}`,
    );
  }
  if (isTickable(el)) facts.push(isChecked(el) ? 'checked' : 'unchecked');
  if (isDisabled(el)) facts.push('disabled');
  for (const state of ['expanded', 'selected', 'invalid'])
    if (el.getAttribute(`aria-${state}`) === 'true') facts.push(state);
  if (el.required) facts.push('required');
  return facts.join(' ');
}

const startsPointer = el =>
  !!el.onclick ||
  (el.draggable && el.hasAttribute('draggable')) ||
  (styleOf(el).cursor === 'pointer' && styleOf(parentOf(el) ?? el).cursor !== 'pointer');
const isIcon = el =>
  el.matches('svg,img,i:empty,[class*=icon]:empty') && presenceOf(el) !== HIDDEN && boxOf(el).width <= 48;

function boxLine(el) {
  const kind =
    dialogOf(el) === el
      ? 'dialog'
      : isMessage(el) && isWordy(el.textContent)
        ? 'message'
        : Object.keys(READABLE).find(each => el.matches(READABLE[each]));
  if (el.localName === 'tbody' || kind === 'page') return '';
  if (kind === 'row')
    return el.matches('tr,[role=row]')
      ? 'row'
      : el.childElementCount === 1 &&
          el.firstElementChild.matches(BUTTON) &&
          textOf(el) === textOf(el.firstElementChild)
        ? ''
        : 'item';
  if (kind) return /^(list|table|region)$/.test(kind) && labelOf(el) ? `${kind} ${said(labelOf(el))}` : kind;
  if (countOf(el) > 1 && repeats(el)) return 'item';
  return (countOf(el) > 1 && countOf(el.firstElementChild) > 1 && repeats(el.firstElementChild)) ||
    (el.id && countOf(el) > 2)
    ? 'region'
    : '';
}

function linesOf(rows, wanted) {
  const lines = [];
  let size = 0;
  const write = (depth, el, text) => {
    lines.push(`${'  '.repeat(depth)}${el ? `[${referenceTo(el)}] ` : ''}${text}`);
    size += lines.at(-1).length;
  };
  const dialog = openDialog();
  const visit = (el, depth) => {
    if (size > BUDGET * 4 || el.matches(UNREAD)) return;
    if (el.matches(INPUT)) {
      if (presenceOf(surfaceOf(el)) !== HIDDEN || el.type === 'file') write(depth, el, controlLine(el));
      return;
    }
    if (!isRendered(el)) {
      const revealed =
        closest(el, ROW) && closest(el, ROW) !== el
          ? [el, ...el.querySelectorAll(BUTTON)].filter(each => each.matches(BUTTON))
          : [];
      for (const each of revealed.slice(0, 4)) write(depth, each, `${controlLine(each)} hidden`);
      return;
    }
    if (el.matches('iframe,frame')) return write(depth, el, `frame ${said(el.title || el.name)}`);
    if (el.matches('canvas')) return write(depth, el, 'canvas (ask for a picture)');
    if (el.matches('label') && el.control && !el.querySelector(CONTROL)) return;
    const clickable = el.matches(CONTROL) || (startsPointer(el) && !el.matches('label'));
    if (clickable && !isCard(el) && !el.querySelector(CONTROL))
      return presenceOf(el) === HIDDEN ? undefined : write(depth, el, controlLine(el));
    if (isIcon(el))
      return namesOf(el).name || closest(el, ROW)
        ? write(depth, el, controlLine(el).replace('button', 'icon'))
        : undefined;
    const box = `${boxLine(el) || (clickable ? 'item' : '')}${clickable ? ' clickable' : ''}`;
    const nodes = childrenOf(el);
    const hasText = nodes.some(node => node.nodeType === 3 && node.data.trim());
    const isLeaf =
      !el.shadowRoot &&
      (hasText || /^(cell|heading|message)/.test(box)) &&
      !el.querySelector(`${CONTROL},div,p,ul,svg,img,i:empty,iframe,slot,[onclick]`) &&
      ![...el.children].some(startsPointer);
    if (isLeaf)
      return textOf(el) || box ? write(depth, el, `${box || 'text'} ${said(textOf(el), 600)}`) : undefined;
    if (box) write(depth++, el, /^heading/.test(box) ? `${box} ${said(textOf(el))}` : box);
    const isLong = countOf(el) > rows;
    let skipped = 0;
    let seen = 0;
    let extra = 0;
    const noteSkipped = () => {
      if (skipped) write(depth, null, `… ${skipped} more (use find to see some of them)`);
      skipped = 0;
    };
    for (const node of nodes) {
      if (node.nodeType === 3 && node.data.trim() && !closest(el, 'label')?.control)
        write(depth, el, `text ${said(tidy(node.data), 600)}`);
      if (node.nodeType !== 1 || node === dialog) continue;
      const isItem =
        isLong &&
        (node.localName === node.previousElementSibling?.localName ||
          node.localName === node.previousElementSibling?.previousElementSibling?.localName);
      if (
        isItem &&
        ++seen > rows &&
        node.nextElementSibling &&
        !(extra < 40 && wanted(node.textContent) && ++extra)
      )
        skipped++;
      else {
        noteSkipped();
        visit(node, depth);
      }
    }
    noteSkipped();
  };
  if (dialog) visit(dialog, 0);
  if (document.body) visit(document.body, 0);
  return { lines, size };
}

/** The outline. Long lists keep their first rows, and those that have one of `terms` or `find`. */
export function outline(terms, find) {
  const folded = (find ? [find] : terms).map(fold).filter(Boolean);
  const wanted = text => folded.some(term => text.toLowerCase().includes(term));
  let lines = [];
  for (const rows of find ? [12] : [120, 40, 12]) {
    const made = linesOf(rows, wanted);
    lines = made.lines;
    if (made.size <= BUDGET) return lines.join('\n');
  }
  const near = i => lines.slice(Math.max(0, i - 6), i + 7).some(wanted);
  const text = (find ? lines.filter((_, i) => near(i)) : lines).join('\n');
  return text.length <= BUDGET
    ? text
    : `${text.slice(0, text.lastIndexOf('\n', BUDGET))}\n… the page goes on (use find to see more)`;
}
