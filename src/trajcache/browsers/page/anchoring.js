// Rule 3, when recording: the texts around an element that the instruction makes into anchors.
import {
  FAINT,
  SEEN,
  subtreeOf,
  presenceOf,
  closest,
  holdersOfText,
  holds,
  isRendered,
  isSideBySide,
  lineage,
  parentOf,
} from './dom.js';
import { shellOf } from './combos.js';
import {
  AND_THE_NEXT,
  OF_AN_OUTER_ROW,
  joinedWithNext,
  nearLabelOf,
  nearPieces,
  pieceAfter,
  spokenRowOf,
} from './anchors.js';
import { controlOf, isClickable, isTickable, kindOf, namesOf } from './controls.js';
import { droppedLineOf, isInALineLike } from './options.js';
import { showsAChoice } from './pickers.js';
import { looksLike, neighboursOf } from './likeness.js';
import { placeOf } from './places.js';
import { ROW, isFurniture, isSure, peersOf } from './rows.js';
import { dialogOf, isQuestion, questionOf, sectionsOf } from './sections.js';
import { TABLE, columnOf } from './tables.js';
import { isRead, rowsFor } from './targets.js';
import { INPUT, textOf, wordyPiecesOf } from './text.js';
import { containing, equalTo, fold, foldName, hasDigit, isWordy, keysOf, wordsOf } from './words.js';

export const anchorAt = (part, text, column = '') => ({ part, text, column });

// Rule 7: a typed value names only what appeared after the typing, or a list that it filtered.

/** For each typed text, the elements that showed it beforehand, and how long their lists were. */
const shownBeforeTyping = new Map();
const listLengthAt = el => parentOf(closest(el, ROW) ?? peersOf(el)[0] ?? el).innerText?.length;

export function noteBeforeTyping(text) {
  const [key] = keysOf(text);
  const holders = key ? holdersOfText(key).slice(0, 50).filter(isRendered) : [];
  shownBeforeTyping.set(fold(text), new Map(holders.map(el => [el, listLengthAt(el)])));
}

function wasThereBefore(value, el) {
  const isUnfiltered = (holder, length) => length === listLengthAt(holder) || !peersOf(holder).length;
  return [...(shownBeforeTyping.get(fold(value)) ?? [])].some(
    ([holder, length]) => holds(el, holder) && isUnfiltered(holder, length),
  );
}

/** A form may look like a lone row. What can be chosen in it, and a dialog's labels, say nothing of whose it is. */
function formTextTest(row, el, says) {
  const isInput = each => each.matches(INPUT) && isRendered(each);
  const inputs = /looks|nothing/.test(row.by) ? subtreeOf(row.el, 400).filter(isInput) : [];
  if (inputs.length < 2) return () => false;
  const isOneOfAGroup = input =>
    isTickable(input) && inputs.some(other => other !== input && kindOf(other) === kindOf(input));
  const isAChoice = piece =>
    showsAChoice(controlOf(piece.el)) ||
    inputs.some(
      input =>
        (isOneOfAGroup(input) && namesOf(input).name === piece.text) ||
        holds(shellOf(input) ?? input, piece.el),
    );
  const isALabel = piece =>
    !!dialogOf(el) &&
    !says.hasTerm(piece.text) &&
    (!!closest(piece.el, 'label') || inputs.some(input => namesOf(input).name === piece.text));
  return piece => !piece.field && !isSideBySide(piece.el, el) && (isAChoice(piece) || isALabel(piece));
}

/** Collects the anchors of one element. `stale` are the typed values that look as if they name it, but may not. */
export class Anchoring {
  /** @param {import('./mentions.js').Mentions} says */
  constructor(el, target, says) {
    this.el = el;
    this.target = target;
    this.says = says;
    this.rows = rowsFor(el, target);
    // An option names itself. Neither its place nor the other options say anything of it.
    this.option = !isRead(target) && says.hasValue(target.name) ? droppedLineOf(el) : null;
    this.anchors = [];
    this.stale = says.terms.typed.filter(text => this.isStaleName(text));
    this.addQuestion();
    // A box that only might be a row yields to a title: it is as likely to be a page's details.
    if (!isSure(this.rows[0])) this.addTitles(title => title.by !== 'order');
    this.addRowTerms();
    this.addRowWords();
    this.addTitles(() => true);
    this.addColumnAndFrame();
  }

  add(part, text, column = '') {
    if (isWordy(text) && !this.anchors.some(anchor => anchor.text === text))
      this.anchors.push(anchorAt(part, text, column));
  }

  isAnOption(el) {
    return !!this.option && isInALineLike(this.option, el);
  }

  isStaleName(typed) {
    const { el, target } = this;
    const isFixedButton =
      el.matches('button,input') && !closest(el, ROW) && equalTo(typed, foldName)(target.name);
    return containing(typed)(target.name) && (isFixedButton || wasThereBefore(typed, el));
  }

  /** The terms in `text` that no anchor has yet, and that were not merely typed. */
  newTermsIn(text, piece) {
    const { typed } = this.says.terms;
    const terms = this.says.isExpected(text) ? [] : this.says.termsIn(text);
    const echoes = terms.filter(
      term => typed.includes(term) && (piece.field || wasThereBefore(term, piece.el)),
    );
    if (!piece.field) this.stale.push(...echoes);
    return terms.filter(
      term => !echoes.includes(term) && !this.anchors.some(anchor => containing(term)(anchor.text)),
    );
  }

  /** A dialog's question always counts. Its answers, even those that do not look like buttons, are no part of it. */
  addQuestion() {
    const { el, target, says } = this;
    const dialog = dialogOf(el);
    if (!dialog || target.kind === 'dialog') return;
    const { kept, pieces } = questionOf(dialog);
    const isAnswer = piece =>
      holds(el, piece.el) ||
      (holds(piece.el, el) && isRead(target)) ||
      (!!target.plain &&
        parentOf(piece.el) === parentOf(el) &&
        looksLike(piece.el, el) &&
        !isQuestion(piece.text));
    for (const text of pieces.length
      ? pieces.filter(piece => !isAnswer(piece)).map(piece => piece.text)
      : kept)
      this.add('dialog', isQuestion(text) ? says.withoutAges(text) : says.withoutTimes(text));
  }

  /** "View" beside "Delete" is in every row, and names none of them. */
  isControlFace(piece, row) {
    const isInNextRow = neighboursOf(row.el).some(next =>
      wordyPiecesOf(next).some(other => other.text === piece.text),
    );
    const isControl = !piece.field && isClickable(piece.el) && row.texts[0] !== piece;
    const isLikeAVerb = isInNextRow || parentOf(piece.el) === parentOf(this.el);
    return isFurniture(piece) || (isControl && isLikeAVerb && !this.says.hasValue(piece.text));
  }

  /** The element's own text, if it is a link that gives its row its name. */
  ownNameIn(row) {
    const { el, target, says } = this;
    if (isRead(target) || !isSure(row) || !says.hasTerm(target.name) || row.pieces.every(isFurniture))
      return [];
    if (this.option) return [];
    const isOwnName = piece => holds(el, piece.el) && piece.text === target.name && !isFurniture(piece);
    return row.texts.filter(
      piece => isOwnName(piece) && (says.hasValue(piece.text) || !this.isControlFace(piece, row)),
    );
  }

  /** The other texts of a row that a person could know it by. */
  dataIn(row) {
    const isContainer = /^(list|table|region)$/.test(this.target.kind);
    if (isContainer && (row.el === this.el || !isSure(row))) return [];
    const isOutOfSight = piece => presenceOf(piece.el) === FAINT && presenceOf(row.el) === SEEN;
    const isAnotherField = piece => piece.field && !isSure(row) && !isSideBySide(piece.el, this.el);
    const isFormText = formTextTest(row, this.el, this.says);
    return row.pieces.filter(
      piece =>
        !this.isControlFace(piece, row) &&
        !isOutOfSight(piece) &&
        !isAnotherField(piece) &&
        !isFormText(piece) &&
        !this.isAnOption(piece.el),
    );
  }

  /** Each text that could name a row, with its place: innermost row first, and shortest text first. */
  rowTexts() {
    return this.rows.flatMap((row, depth) => {
      const placed = piece => ({
        piece,
        row,
        depth,
        text: this.says.shortest(piece),
        place: placeOf(piece, row),
      });
      const data = this.dataIn(row)
        .map(placed)
        .sort((a, b) => a.text.length - b.text.length);
      return [...(depth ? [] : this.ownNameIn(row)).map(placed), ...data];
    });
  }

  /** A form's sections may be built alike, as cards are. Their titles hold for all of their fields. */
  isSectionOfAForm(row, title) {
    const inputs = this.el.matches(INPUT) && !row.el.matches(ROW) ? row.el.querySelectorAll(INPUT) : [];
    return inputs.length > 1 && title.by !== 'order' && !this.says.hasTerm(title.text);
  }

  addRowText({ text, place, depth, piece, row }, suffix = '') {
    const isItsTitle = sectionsOf(this.el).some(
      title => holds(title.el, piece.el) && (depth > 0 || this.isSectionOfAForm(row, title)),
    );
    if (isItsTitle) this.add('section', this.says.withoutTimes(text));
    else this.add('row', this.says.withoutTimes(text), place + suffix + (depth ? OF_AN_OUTER_ROW : ''));
  }

  /** Of the texts in a row that hold one term, the one that is most nearly the term names the row. */
  addRowTerms() {
    const texts = this.rowTexts();
    // "Edit Home" beside the link "Home" adds nothing to that link's name.
    const addsToTheName = (term, { piece }) =>
      !containing(term)(this.target.name) || namesOf(this.el).loose || holds(this.el, piece.el);
    for (const each of texts)
      if (this.newTermsIn(each.text, each.piece).some(term => addsToTheName(term, each)))
        this.addRowText(each);
    for (const each of texts) {
      const text = joinedWithNext(each.piece, each.row);
      // What was typed into a field is no less typed for following a help text.
      const joined = { ...each.piece, field: each.piece.field || pieceAfter(each.piece, each.row)?.field };
      const isSplitTerm = this.newTermsIn(text, joined).some(term => fold(term) === fold(text));
      if (isSplitTerm) this.addRowText({ ...each, text }, AND_THE_NEXT);
    }
    for (const piece of spokenRowOf(this.el))
      if (!isRead(this.target) && this.newTermsIn(piece.text, piece).length)
        this.add('row', this.says.withoutTimes(piece.text));
  }

  /** A text is named by words if the instruction has all of it, or a word of it that the other rows lack. */
  addRowWords() {
    const { el, target, says } = this;
    const isNamed = this.anchors.some(anchor => anchor.part === 'row');
    const texts = this.rowTexts().filter(
      ({ piece, text, row }) =>
        !piece.field &&
        !says.isExpected(text) &&
        !says.hasTerm(text) &&
        says.wordsIn(text, target.name).length > 0 &&
        (isSure(row) || !el.matches(INPUT)),
    );
    for (const each of texts) {
      const words = says.wordsIn(each.text, target.name);
      const isTelling =
        !isNamed &&
        each.depth === 0 &&
        isSure(each.row) &&
        (this.singlesOut(words, each.row) || words.length > 1);
      if (says.saysAllOf(each.text) || isTelling) this.addRowText(each);
    }
  }

  /** Whether there are other rows, and one of `words` is in none of them. */
  singlesOut(words, row) {
    const peers = peersOf(this.el, !isRead(this.target));
    const texts = peers.map(peer => (peers.length > 200 ? peer.textContent : textOf(peer)).toLowerCase());
    const count = word => texts.reduce((sum, text) => sum + text.split(word).length - 1, 0);
    const own = word => fold(row.texts.map(piece => piece.text).join(' ')).split(word).length - 1;
    return (peers.length > 1 || row.by === 'line') && words.some(word => count(word) <= own(word));
  }

  /** Whether a title that has no term counts for the instruction's words, or for being a question. */
  isSpokenOf(title, text) {
    const { says, target } = this;
    if (title.by === 'markup') return says.wordsIn(text).length > 0 || isQuestion(text);
    const isShort = !hasDigit(text) && wordsOf(text).length <= 4;
    const namesAPart = title.by !== 'aria' || !title.el.matches(`nav,${TABLE},[role=navigation]`);
    return (
      (namesAPart && isShort && says.wordsIn(text, target.name).length > 0) ||
      (isQuestion(text) && !isRead(target) && !this.el.matches(`${INPUT},a[href]`))
    );
  }

  addTitles(isWanted) {
    const { says, target } = this;
    for (const title of sectionsOf(this.el).filter(isWanted)) {
      if (this.isAnOption(title.el)) continue;
      const text = says.shortest(title);
      const isSaid =
        this.anchors.some(anchor => [title.text, text].includes(anchor.text)) ||
        foldName(text) === foldName(target.name);
      const counts = says.hasTerm(text)
        ? this.newTermsIn(text, title).length > 0
        : this.isSpokenOf(title, text);
      if (counts && !isSaid && !says.isExpected(text))
        this.add('section', isQuestion(text) ? says.withoutAges(text) : says.withoutNumbers(text));
    }
  }

  addColumnAndFrame() {
    const { el, target, says } = this;
    for (const text of says.terms.outer ?? [])
      if (says.speaksOf(text, target.name)) this.add('frame', says.withoutNumbers(text));
    const column = columnOf(el);
    const isMeant =
      says.hasTerm(column) ||
      (el.matches(INPUT) && says.saysAllOf(column) && says.speaksOf(column, target.name));
    if (isMeant && column !== target.name) this.add('column', column);
  }
}

/** For each term that nothing around the element holds, the nearest text that shows it elsewhere on the page. */
export function nearAnchors(el, target, says) {
  const { values, names, typed, expected = '' } = says.terms;
  const used = [target.name, ...target.anchors.map(anchor => anchor.text), expected].join('\n');
  const path = lineage(el);
  const distance = piece => path.findIndex(up => holds(up, piece.el));
  const showsIt = (piece, term) =>
    containing(term)(piece.text) &&
    piece.text.length < term.length + 160 &&
    // A short number is all over a page by chance.
    (term.length > 2 || says.wordsIn(`${nearLabelOf(piece)} ${piece.text}`).length > 0);
  return [...values, ...names]
    .filter(term => !typed.includes(term) && !containing(term)(used))
    .flatMap(term =>
      nearPieces(el, term)
        .filter(piece => showsIt(piece, term))
        .sort((a, b) => distance(a) - distance(b))
        .slice(0, 1),
    )
    .map(piece => anchorAt('near', says.withoutNumbers(says.shortest(piece)), nearLabelOf(piece)));
}
