// Recording: the description of an element, made of what the instruction says matters (rules 3 and 6).
import { closest, hintOf, holdersOfText, holds, isRendered, lineage, parentOf, remembered } from './dom.js';
import { NAVIGATION, controlOf, iconOf, isClickable, kindOf, namesOf } from './controls.js';
import {
  alternativesOf,
  find,
  isRead,
  mostPresent,
  namesakes,
  nearLabelOf,
  nearPieces,
  rowPiecesOf,
} from './find.js';
import { LIST, labelOf, readKindOf } from './readables.js';
import { ROW, peersOf, rowsOf, slotOf } from './rows.js';
import { dialogOf, questionOf, sectionsOf, withinOf } from './sections.js';
import { TABLE, columnOf } from './tables.js';
import { CONTROL, INPUT, spellingsOf, textOf } from './text.js';
import {
  ANY_NUMBER,
  ANY_TEXT,
  TIMES,
  containing,
  equalTo,
  fold,
  foldName,
  isWordy,
  keysOf,
  tidy,
  wordsOf,
} from './words.js';

/**
 * What the instruction says. `values` are the spellings of its values, `names` its own names and
 * numbers, and `words` its other words that mean something. `known` are the texts of values that may
 * stand in an anchor without calling for one, and `typed` those that this step has typed.
 * `judged` says that it has a word such as "cheapest". `expected` is what a check looks for.
 * @typedef {{values: string[], names: string[], words: string[], known: string[], typed: string[],
 *   judged: boolean, expected?: string, outer?: string[]}} Terms
 */

const stem = word =>
  word.length > 3
    ? word
        .replace(/ies$/, 'y')
        .replace(/(?<!s)s$/, '')
        .replace(/e$/, '')
    : word;

/** For each typed text, the elements that showed it beforehand, and how long their lists were. */
const shownBeforeTyping = new Map();
const listLengthAt = el => parentOf(closest(el, ROW) ?? peersOf(el)[0] ?? el).innerText?.length;

export function noteBeforeTyping(text) {
  const [key] = keysOf(text);
  const holders = key ? holdersOfText(key).slice(0, 50).filter(isRendered) : [];
  shownBeforeTyping.set(fold(text), new Map(holders.map(el => [el, listLengthAt(el)])));
}

/** Rule 7: a typed value names only what appeared after the typing, or a list that it filtered. */
function wasThereBefore(value, el) {
  const before = shownBeforeTyping.get(fold(value)) ?? new Map();
  return [...before].some(
    ([holder, length]) => holds(el, holder) && (length === listLengthAt(holder) || !peersOf(holder).length),
  );
}

/** How the instruction speaks of a text. */
function mentions(terms) {
  const tests = texts => texts.map(text => ({ text, isIn: containing(text) }));
  const [values, names] = [tests(terms.values), tests(terms.names)];
  const words = new Set(terms.words.flatMap(wordsOf).map(stem));
  const digits = new Set(
    [...terms.values, ...terms.names, ...terms.known, terms.expected ?? ''].flatMap(
      text => text.match(/\d+/g) ?? [],
    ),
  );
  const wordsIn = (text, but = []) =>
    wordsOf(text)
      .map(stem)
      .filter(word => words.has(word) && !but.includes(word));
  const termsIn = text => [...values, ...names].filter(term => term.isIn(text)).map(term => term.text);
  return {
    wordsIn,
    termsIn,
    /** Whether it names the text outright: by a value, a name, a number, or every word of it. */
    names: (text, but = []) =>
      termsIn(text).length > 0 ||
      (wordsIn(text, but).length > 0 &&
        wordsOf(text).every(word => words.has(stem(word)) || word.length < 3)),
    /** The text with the times, and perhaps the numbers, that it does not speak of left open. */
    opened: (text, numbers) => {
      const kept = found => (found.match(/\d+/g) ?? []).some(run => digits.has(run));
      const timeless = text.replace(TIMES, found => (kept(found) ? found : ANY_TEXT));
      return numbers
        ? timeless.replace(/(?<![\p{L}\d])\d(?:[\d.,:/-]*\d)?(?![\p{L}\d])/gu, found =>
            kept(found) ? found : ANY_NUMBER,
          )
        : timeless;
    },
  };
}

/** The shortest spelling of a piece in which the instruction's terms are all still found. */
function shortest(piece, says) {
  const weight = text => says.termsIn(text).length * 100 + says.wordsIn(text).length;
  return spellingsOf(piece)
    .filter(text => weight(text) === weight(piece.text))
    .sort((a, b) => a.length - b.length)[0];
}

function identityOf(el, reading, says) {
  if (reading && !el.matches(INPUT) && !(reading === 'state' && el.matches(CONTROL))) {
    const label = labelOf(el);
    return {
      kind: readKindOf(el),
      name: says.opened(label, true),
      hint: hintOf(el, { ids: !rowsOf(el).some(row => row.sure) || !!el.dataset?.field }),
    };
  }
  const { name, bare } = namesOf(el);
  const keepsCount = bare && says.termsIn(name).length > says.termsIn(bare).length;
  const icon = name || el.matches(INPUT) ? '' : iconOf(el);
  const kind = kindOf(el);
  return {
    kind,
    name: says.opened(keepsCount ? name : bare || name, false),
    icon,
    plain: kind === 'button' && !isClickable(el),
    hint: name || icon || el.matches(INPUT) ? '' : hintOf(el, { ids: false, depth: 0 }),
  };
}

/** The anchors that the instruction calls for, and whether one of them names a row outright. */
function anchorsOf(el, target, terms, says) {
  const anchors = [];
  const add = (part, text, column = '') => {
    const isNew = !anchors.some(anchor => anchor.part === part && anchor.text === text);
    if (isNew && isWordy(text)) anchors.push({ part, text, column });
  };
  const own = wordsOf(target.name).map(stem);
  const isExpected = text =>
    !!terms.expected &&
    containing(terms.expected)(text) &&
    says.termsIn(text).every(containing(terms.expected)) &&
    says.termsIn(text).every(term => fold(terms.expected).includes(fold(term)));
  const dialog = dialogOf(el);
  const question =
    dialog && target.kind !== 'dialog'
      ? questionOf(dialog).kept.filter(text => !isRead(target) || !textOf(el).includes(text))
      : [];
  for (const text of question) add('dialog', says.opened(text, false));

  const stale = [];
  const taken = new Set();
  const candidates = rowPiecesOf(el, target).filter(
    piece => !closest(piece.el, 'button:not(:has(*))') || piece.el === el,
  );
  // Of the texts in a row that hold one term, the one that is most nearly the term names the row.
  for (const piece of candidates.toSorted((a, b) => shortest(a, says).length - shortest(b, says).length)) {
    const text = shortest(piece, says);
    const found = says.termsIn(text);
    if (
      !says.names(text, own) ||
      isExpected(text) ||
      question.includes(piece.text) ||
      (found.length && found.every(term => taken.has(term)))
    )
      continue;
    const typed = found.filter(
      term => terms.typed.includes(term) && (piece.field || wasThereBefore(term, piece.el)),
    );
    if (!piece.field) stale.push(...typed);
    if (typed.length && typed.length === found.length) continue;
    if (!found.length && (piece.field || isControlFace(piece, el))) continue;
    for (const term of found) taken.add(term);
    add('row', says.opened(text, false), piece.row ? slotOf(piece, piece.row) : '');
  }
  for (const title of sectionsOf(el)) {
    const text = shortest(title, says);
    const found = says
      .termsIn(text)
      .filter(term => !terms.typed.includes(term) || !wasThereBefore(term, title.el));
    const weak =
      says.wordsIn(text, title.lead ? own : []).length > 0 &&
      !title.spoken &&
      !(title.lead && (/\d/.test(text) || wordsOf(text).length > 4));
    const said =
      anchors.some(anchor => anchor.text === text) ||
      question.includes(title.text) ||
      isExpected(text) ||
      foldName(text) === foldName(target.name);
    const repeated =
      found.length > 0 &&
      anchors.some(anchor => anchor.part === 'row') &&
      found.every(term => taken.has(term));
    if ((found.length || weak) && !said && !repeated) add('section', says.opened(text, true));
  }
  for (const text of terms.outer ?? [])
    if (says.termsIn(text).length || says.wordsIn(text, own).length) add('frame', says.opened(text, true));
  const column = columnOf(el);
  if (
    column &&
    column !== target.name &&
    (says.termsIn(column).length || (!isRead(target) && says.names(column, own) && el.matches(INPUT)))
  )
    add('column', column);
  return { anchors, stale };
}

/** "View" beside "Delete" is in every row, and names none of them. */
function isControlFace(piece, el) {
  if (!isClickable(piece.el) || !piece.row) return false;
  const next = piece.row.el.nextElementSibling ?? piece.row.el.previousElementSibling;
  return !holds(piece.el, el) && !!next && containing(piece.text)(textOf(next));
}

/** For each term that nothing around the element holds, where else the page shows it. */
function nearAnchors(el, target, terms, says) {
  const said = [target.name, ...target.anchors.map(anchor => anchor.text), terms.expected ?? ''].join('\n');
  const path = new Set(lineage(el));
  const distance = piece => [...path].indexOf(lineage(piece.el).find(up => path.has(up)));
  return [...terms.values, ...terms.names]
    .filter(term => term.length > 2 && !terms.typed.includes(term) && !containing(term)(said))
    .flatMap(term => {
      const pieces = nearPieces(el, term).filter(
        piece => containing(term)(piece.text) && piece.text.length < term.length + 40,
      );
      const [piece] = pieces.sort((a, b) => distance(a) - distance(b));
      return piece
        ? [{ part: 'near', text: says.opened(shortest(piece, says), true), column: nearLabelOf(piece) }]
        : [];
    });
}

/** Whether the instruction's words, and not just the page's, tell `el` from its namesakes. */
function isSingledOut(el, twins, target, terms, says) {
  const heard = remembered(each => {
    const texts = [...rowPiecesOf(each, target), ...sectionsOf(each), { text: columnOf(each) }].map(
      piece => piece.text,
    );
    return new Set(texts.flatMap(text => [...says.termsIn(text), ...says.wordsIn(text)]));
  });
  return (
    !terms.judged &&
    twins.every(other => other === el || [...heard(el)].some(word => !heard(other).has(word)))
  );
}

/** Words in the row that the instruction has, as anchors, where it names no text there outright. */
function weakRowAnchors(el, target, says) {
  const own = wordsOf(target.name).map(stem);
  const pieces = rowPiecesOf(el, target).filter(
    piece => !piece.field && says.wordsIn(piece.text, own).length && !isControlFace(piece, el),
  );
  return pieces
    .slice(0, 2)
    .map(piece => ({ part: 'row', text: says.opened(shortest(piece, says), false), column: '' }));
}

/** Whether picking `el` was a choice among data that nothing in the instruction names (rule 6). */
function isUnnamedChoice(el, target, terms, says) {
  const row = rowsOf(el, target.row_hint).find(each => each.sure);
  const isNamed =
    !!target.name && says.names(target.name) && !target.anchors.some(anchor => anchor.text === target.name);
  const hasTerm =
    says.termsIn(target.name).length > 0 || terms.typed.some(text => containing(text)(target.name));
  if (
    hasTerm ||
    target.anchors.some(
      anchor => anchor.part === 'row' && (!terms.judged || says.termsIn(anchor.text).length),
    )
  )
    return false;
  if (isRead(target))
    return (
      !!row &&
      (!target.name || target.name === columnOf(el)) &&
      !/^(list|table|region|message|heading)$/.test(target.kind)
    );
  const labelled = el.matches(INPUT) && target.name && target.name !== columnOf(el);
  if (labelled && !/radio|checkbox/.test(target.kind)) return false;
  if (closest(el, `${NAVIGATION},header,footer`) && !closest(el, 'article')) return false;
  const peers = peersOf(el);
  const isData = piece => !piece.field && !closest(piece.el, CONTROL) && !isClickable(piece.el);
  const titled = target.anchors.some(
    anchor =>
      anchor.part === 'section' &&
      row?.pieces.some(piece => piece.text === anchor.text) &&
      says.termsIn(anchor.text).length,
  );
  if (
    row &&
    !labelled &&
    !titled &&
    row.pieces.some(isData) &&
    !(isNamed && peers.length > 1 && !terms.judged)
  )
    return true;
  if (peers.length < 2 || isNamed || titled) return false;
  const listed =
    peers[0].matches(ROW) || target.kind === 'radio' || peers.length > 2 || /\d/.test(target.name);
  return listed && (terms.judged || (/\d/.test(target.name) && target.kind !== 'checkbox'));
}

/** The list, table or box whose item `el` is in. */
export function listAround(el) {
  const item = closest(el, ROW) ?? rowsOf(el)[0]?.el ?? peersOf(el)[0];
  if (!item) return null;
  const parent = parentOf(item);
  return parent.matches(LIST) ? parent : (item.matches('tr,[role=row]') && closest(parent, TABLE)) || parent;
}

/**
 * A description that `start`, and nothing else, fits. `reading` is "text" or "state" for a check or
 * a capture. `alternatives` is given if the choice must be pinned, and `stale` lists the typed values
 * that look as if they name the element but may not.
 * @param {Terms} terms
 */
export function describe(start, terms, reading = '') {
  const says = mentions(terms);
  const el = reading === 'text' ? start : controlOf(start);
  /** @type {any} */
  let target = { ...identityOf(el, reading, says), in_dialog: !!dialogOf(el), outer: terms.outer };
  if (target.kind === 'page') return { el, target: { kind: 'page' }, stale: [] };
  const row = rowsOf(el)[0];
  if (row && !row.flat && !row.el.matches(ROW)) target.row_hint = hintOf(row.el, { ids: false });
  const { anchors, stale } = anchorsOf(el, target, terms, says);
  target.anchors = anchors;
  target.valued = terms.values.some(value => containing(value)(target.name));
  const within = withinOf(el);
  if (target.kind !== 'heading' && !holds(el, sectionsOf(el)[0]?.el))
    target.within = says.opened(within, true);
  stale.push(
    ...terms.typed.filter(
      text =>
        containing(text)(target.name) &&
        (wasThereBefore(text, el) ||
          (el.matches('button,input') && !closest(el, ROW) && equalTo(text, foldName)(target.name))),
    ),
  );

  const isAlone = tried => {
    const found = find(tried);
    return found.length === 1 && isSame(found[0], el, tried);
  };
  const adopt = change => isAlone({ ...target, ...change }) && (target = { ...target, ...change });
  const inRow = anchors.some(anchor => anchor.part === 'row' && says.termsIn(anchor.text).length);
  // In a named row, a label that is only the row's other data would tie the action to this one row.
  if (
    inRow &&
    !isRead(target) &&
    namesOf(el).loose &&
    !says.termsIn(target.name).length &&
    (!el.matches(INPUT) || (namesakes(target).length === 1 && peersOf(el).length > 1))
  ) {
    adopt({ name: '', hint: el.matches(INPUT) ? '' : hintOf(el, { ids: false, depth: 0 }) });
  }
  const pair =
    isRead(target) &&
    !target.name &&
    !terms.judged &&
    row?.pieces.length === 1 &&
    !/\d/.test(row.pieces[0].text);
  if (pair && !anchors.some(anchor => anchor.part === 'row'))
    anchors.push({ part: 'row', text: row.pieces[0].text, column: '' });

  let pinned = false;
  const twins =
    inRow || pair
      ? [el]
      : mostPresent(namesakes(target), target).filter(other => !!dialogOf(other) === target.in_dialog);
  if (
    twins.length > 1 &&
    twins.some(other => other !== el && rowsOf(other, target.row_hint)[0]?.sure) &&
    row?.sure &&
    !says.termsIn(target.name).length
  ) {
    pinned = !isSingledOut(el, twins, target, terms, says);
    if (!pinned && !isAlone({ ...target, within: '' }))
      adopt({ anchors: [...anchors, ...weakRowAnchors(el, target, says)] });
  } else pinned = isUnnamedChoice(el, target, terms, says);

  if (!pinned && !isAlone({ ...target, within: '' })) {
    const column = columnOf(el) && { part: 'column', text: columnOf(el), column: '' };
    const titles = sectionsOf(el).map(title => ({
      part: 'section',
      text: says.opened(title.text, false),
      column: '',
    }));
    const extras = terms.judged && row ? [column] : [column, ...titles];
    const settled =
      extras.some(
        extra =>
          extra &&
          isAlone({ ...target, within: '', anchors: [...target.anchors, extra] }) &&
          adopt({ anchors: [...target.anchors, extra] }),
      ) ||
      isAlone(target) ||
      adopt({ hint: hintOf(el, { ids: !row?.sure }) }) ||
      (isRead(target) && !!row && !row.flat && adopt({ hint: placeInRow(el, row.el) }));
    pinned = !settled;
  }
  const relaxed = { ...target, exact: false, among: 'all' };
  const caseTwin = other =>
    other !== el &&
    fold(namesOf(other).name) === fold(namesOf(el).name) &&
    tidy(namesOf(other).name) !== tidy(namesOf(el).name);
  if (!isRead(target) && !target.valued && !inRow && twins.some(caseTwin)) target.exact = true;

  let alternatives;
  if (pinned) {
    target = {
      ...target,
      among: relaxed.among,
      anchors: target.anchors.filter(
        anchor => anchor.part !== 'section' || !row || !row.pieces.some(piece => piece.text === anchor.text),
      ),
    };
    if (isRead(target) && row && !row.flat && !target.name && row.el !== el)
      target.hint = placeInRow(el, row.el);
    const found = find(target);
    const position = found.findIndex(other => isSame(other, el, target));
    if (position < 0) return { el, target: null, stale };
    if (found.length > 1) target.position = position;
    alternatives = alternativesOf(found[position], found, target);
  }
  const near = nearAnchors(el, target, terms, says);
  if (near.length && find({ ...target, anchors: [...target.anchors, ...near] }).length)
    target.anchors = [...target.anchors, ...near];
  return { el, target, alternatives, stale };
}

/** Whether acting on or reading `found` comes to the same as doing so with `el`. */
function isSame(found, el, target) {
  if (found === el) return true;
  if (found.href && found.href === el.href && !found.getAttribute('href').startsWith('#'))
    return !target.among;
  const nested = holds(found, el) || holds(el, found);
  return (
    nested && (textOf(found) === textOf(el) || (!isRead(target) && namesOf(found).name === namesOf(el).name))
  );
}

function placeInRow(el, row) {
  const path = lineage(el);
  const steps = path
    .slice(0, path.indexOf(row))
    .map(
      each => `${CSS.escape(each.localName)}:nth-child(${[...each.parentNode.children].indexOf(each) + 1})`,
    );
  return [hintOf(row, { ids: false, depth: 0 }), ...steps.reverse()].join(' > ');
}

/** A text that a check expects, with the times and numbers that the instruction is silent on left open. */
export const openedText = (text, terms) => mentions(terms).opened(text, false);

/** Whether the instruction names the row that `target` is in. */
export const namesItsRow = target =>
  !!target && !target.among && target.anchors.some(anchor => anchor.part === 'row');
