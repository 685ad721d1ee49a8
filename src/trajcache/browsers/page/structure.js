// The page as inert HTML, kept as evidence of a miss: no script, nothing that loads, no hidden values.
import { UNREAD, childrenOf, styleOf } from './dom.js';

const KEPT =
  /^(id|class|role|type|name|for|title|alt|placeholder|disabled|readonly|open|hidden|inert|scope|colspan|contenteditable|tabindex|draggable|label|multiple|aria-.*|data-(testid|test|field)|d|points|c?[xy][12]?|r|width|height|transform|viewBox)$/;
const VOID = /^(input|br|hr|img|area|col|wbr)$/;
const DROPPED = `${UNREAD},link,meta,base,object,embed,source,track`;
const LIMIT = 4_000_000;

const safe = text =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;');

function attributesOf(el) {
  const kept = [...el.attributes]
    .filter(({ name }) => KEPT.test(name))
    .map(({ name, value }) => [name, value]);
  const { display, visibility, cursor } = styleOf(el);
  kept.push([
    'style',
    `display:${display}${visibility === 'visible' ? '' : ';visibility:hidden'}${cursor === 'pointer' || el.onclick ? ';cursor:pointer' : ''}`,
  ]);
  if (el.matches('a[href]')) kept.push(['href', '#']);
  if (el.localName === 'use')
    kept.push([
      'href',
      `#${(el.getAttribute('href') ?? el.getAttribute('xlink:href') ?? '').split('#').pop()}`,
    ]);
  if (el.matches('input:not([type=password],[type=hidden])')) kept.push(['value', el.value]);
  if (el.checked || el.selected) kept.push([el.checked ? 'checked' : 'selected', '']);
  return kept.map(([name, value]) => ` ${name}="${safe(value)}"`).join('');
}

export function structure() {
  let html = '';
  const write = node => {
    if (node.nodeType === Node.TEXT_NODE) html += safe(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(DROPPED) || html.length > LIMIT) return;
    const tag =
      /^[a-z][\w-]*$/i.test(node.localName) &&
      !/^(i?frame|xmp|plaintext|noembed|noframes)$/.test(node.localName)
        ? node.localName
        : 'div';
    html += `<${tag}${attributesOf(node)}>`;
    if (VOID.test(tag)) return;
    childrenOf(node).forEach(write);
    html += `</${tag}>`;
  };
  if (document.body) write(document.body);
  return `<!doctype html><meta charset="utf-8"><title>${safe(document.title)}</title>${html}`;
}

/** All that can be read on the page, in its fields too. */
export function legibleText(roots, withFields) {
  const texts = roots.flatMap(root =>
    (root.body ? [root.body] : [...root.children])
      .filter(el => !el.matches(UNREAD))
      .map(el => el.innerText ?? ''),
  );
  const fields = withFields
    ? roots.flatMap(root => [...root.querySelectorAll('input:not([type=password],[type=hidden]),textarea')])
    : [];
  return [...texts, ...fields.map(field => field.value)].join('\n');
}
