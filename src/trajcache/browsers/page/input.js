// Getting a control ready for real input, and reading back what it then holds (rule 5).
import { focused, holds, isRendered, parentOf } from './dom.js';
import { isChecked, isTickable, labelsOf } from './controls.js';
import { EDITABLE, textOf, valueOf } from './text.js';
import { fold, foldName, quoted, tidy } from './words.js';

/** Inputs whose editors differ by browser and locale, so that there are no keys to rely on. */
const PICKED = /^(date|time|datetime-local|month|week|color|range)$/;
const TYPEABLE = `input:not([type=hidden]),textarea,${EDITABLE}`;

export const editorOf = el =>
  el.matches(TYPEABLE) ? el : ([...(el.shadowRoot ?? el).querySelectorAll(TYPEABLE)].find(isRendered) ?? el);

/** Whether the page listens to this field's keys, so that pasted text would not do. */
export function wantsKeys(el) {
  const editor = editorOf(el);
  const props = Object.entries(editor).find(([name]) => name.startsWith('__reactProps'))?.[1] ?? {};
  const handlers = [editor.onkeydown, editor.onkeyup, editor.onkeypress, props.onKeyUp, props.onKeyPress];
  return handlers.some(Boolean) || editor !== el || editor.matches('[data-mask],[data-inputmask],[mask]');
}

function selectAll(editor) {
  if (editor.select) editor.select();
  else getSelection().selectAllChildren(editor);
}

function announce(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

/** A hand-written action may name an option by its value attribute, as Playwright allows. */
function optionsFor(select, label, byHand = false) {
  const options = [...select.options].filter(option => !option.disabled && !option.hidden);
  const by = folding => options.filter(option => folding(option.label) === folding(label));
  const byValue = byHand ? options.filter(option => option.value === label) : [];
  return [by(tidy), by(fold), by(foldName), byValue].find(found => found.length) ?? [];
}

/** Why `verb` cannot be done to `el` as it is now, as the end of a sentence, or "". */
export function obstacleTo(el, verb, text, byHand) {
  if (verb === 'set_checked' && !isTickable(el)) return 'is not something to tick: click it';
  if (verb === 'fill' && !editorOf(el).matches(TYPEABLE)) return 'takes no text';
  if (verb !== 'select' || text === undefined) return '';
  if (el.localName !== 'select') return 'is not a native select: click it, then click the option';
  const count = optionsFor(el, text, byHand).length;
  return count === 1 ? '' : `has ${count ? 'several options that read' : 'no option'} ${quoted(text)}`;
}

/** Focuses `el` for keys. Says "assign" if it takes none, and "unfocused" if something holds the focus. */
export function prepare(el, verb) {
  if (verb === 'select' || (verb === 'fill' && PICKED.test(el.type))) return 'assign';
  if (!/^(fill|type|press)$/.test(verb)) return 'ready';
  if (el === document.body) {
    focused()?.blur?.();
    return 'ready';
  }
  const editor = verb === 'press' ? el : editorOf(el);
  const hadFocus = holds(el, focused());
  if (!hadFocus) editor.focus({ preventScroll: true });
  if (!holds(el, focused())) return 'unfocused';
  if (verb === 'fill') selectAll(editor);
  else if (verb === 'type' && !hadFocus) getSelection().modify('move', 'forward', 'documentboundary');
  return verb === 'fill' && !valueOf(editor) && editor.type !== 'password' ? 'empty' : 'ready';
}

/** Sets a native select or picker, as Playwright does: their pop-ups are out of the page's reach. */
export function assign(el, text) {
  el.focus({ preventScroll: true });
  if (el.localName === 'select') {
    const [option] = optionsFor(el, text, true);
    if (!option || (option.selected && el.selectedOptions.length === 1)) return;
    for (const each of el.options) each.selected = each === option;
  } else Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(el, text);
  announce(el);
}

/** Whether a field holds `text`, but for what a mask or an inline suggestion adds. */
function holdsText(el, text) {
  const editor = editorOf(el);
  let value = editor.matches('input,textarea') ? editor.value : editor.innerText;
  if (
    editor.selectionStart > 0 &&
    editor.selectionEnd === value.length &&
    editor.selectionStart < value.length
  )
    value = value.slice(0, editor.selectionStart);
  if (fold(value) === fold(text) || fold(value) === fold(text.replace(/\n/g, ''))) return true;
  const unmasked = each => fold(each).replace(/[\s()_/+-]/g, '');
  if (unmasked(value) === unmasked(text) && text.startsWith('-') === value.startsWith('-')) return true;
  const number = each => Number(each.replace(/[^\d.-]/g, ''));
  if (/^-?[\d.]+$/.test(text) && /^\D{0,3}[\d,. ]+\D{0,3}$/.test(value) && number(value) === Number(text))
    return true;
  // A code editor takes keys in a hidden field and shows them elsewhere.
  const hidden = editor !== el || editor.getBoundingClientRect().height < 20;
  const shown = editor === el ? parentOf(parentOf(el)) : el;
  return hidden && !!shown && text.split('\n').every(line => tidy(textOf(shown)).includes(tidy(line)));
}

/** Whether `el` now holds the wanted result. */
export function readsBack(el, verb, text) {
  if (verb === 'set_checked') return isChecked(el) === (text === 'on');
  if (verb === 'select') return optionsFor(el, text, true).some(option => option.selected);
  return verb !== 'fill' || holdsText(el, text);
}

export const roleName = el => {
  const types = {
    checkbox: 'checkbox',
    radio: 'radio',
    number: 'spinbutton',
    range: 'slider',
    search: 'searchbox',
    submit: 'button',
    button: 'button',
    reset: 'button',
    image: 'button',
    file: '',
    password: '',
  };
  const tags = {
    button: 'button',
    textarea: 'textbox',
    select: el.multiple ? 'listbox' : 'combobox',
    a: el.href ? 'link' : '',
  };
  const unlabelled =
    el.matches('input,select,textarea') &&
    !/^(submit|button|reset|image)$/.test(el.type) &&
    !labelsOf(el).length &&
    !el.matches('[aria-label],[aria-labelledby],[placeholder],[title]');
  return unlabelled
    ? ''
    : (el.getAttribute('role') ??
        (el.localName === 'input' ? (types[el.type] ?? 'textbox') : (tags[el.localName] ?? '')));
};
