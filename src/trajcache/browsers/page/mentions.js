// Rule 3: how an instruction speaks of a text on the page.
import { spellingsOf } from './text.js';
import { AGES, ANY_NUMBER, ANY_TEXT, TIMES, containing, fold, wordsOf } from './words.js';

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
export const stemsOf = text => wordsOf(text).map(stem);

const NUMBERS = /(?<![\p{L}\d])\d(?:[\d.,:/-]*\d)?(?![\p{L}\d])/gu;
const TICKING = new RegExp(`${AGES.source}|\\b\\d{1,2}:\\d\\d:\\d\\d\\b`, 'gi');

/** A "term" is one of the instruction's values, names or numbers. */
export class Mentions {
  /** @param {Terms} terms */
  constructor(terms) {
    this.terms = terms;
    this.tests = [...terms.values, ...terms.names].map(text => ({ text, isIn: containing(text) }));
    this.stems = new Set(terms.words.flatMap(stemsOf));
    const texts = [...terms.values, ...terms.names, ...terms.known, terms.expected ?? ''];
    this.digits = new Set(texts.flatMap(text => text.match(/\d+/g) ?? []));
  }

  termsIn(text) {
    return this.tests.filter(term => term.isIn(text)).map(term => term.text);
  }

  hasTerm(text) {
    return this.tests.some(term => term.isIn(text));
  }

  hasValue(text) {
    return this.termsIn(text).some(term => this.terms.values.includes(term));
  }

  /** The instruction's words that `text` has, but for those in the text `but`. */
  wordsIn(text, but = '') {
    const left = stemsOf(but);
    return stemsOf(text).filter(word => this.stems.has(word) && !left.includes(word));
  }

  speaksOf(text, but = '') {
    return this.hasTerm(text) || this.wordsIn(text, but).length > 0;
  }

  /** Whether every word of `text` that means something is in the instruction. */
  saysAllOf(text) {
    const inTerms = this.termsIn(text).flatMap(stemsOf);
    const isSaid = word => this.stems.has(word) || inTerms.includes(word) || /^[a-z]{1,2}$/.test(word);
    return this.speaksOf(text) && stemsOf(text).every(isSaid);
  }

  /** Whether the instruction speaks of `text` only as what a check expects. */
  isExpected(text) {
    const { expected } = this.terms;
    return (
      !!expected &&
      containing(expected)(text) &&
      this.termsIn(text).every(term => fold(expected).includes(fold(term)))
    );
  }

  /** The shortest spelling of a piece in which all that the instruction says of it is still found. */
  shortest(piece) {
    const weight = text => this.termsIn(text).length * 100 + this.wordsIn(text).length;
    return spellingsOf(piece)
      .filter(text => weight(text) === weight(piece.text))
      .sort((a, b) => a.length - b.length)[0];
  }

  /** `text` with a wildcard for each match of `regex` that has none of the instruction's numbers. */
  opened(text, regex, wildcard) {
    return text.replace(regex, found =>
      (found.match(/\d+/g) ?? []).some(run => this.digits.has(run)) ? found : wildcard,
    );
  }

  /** For a name or a question, where "09:30" says what is meant. */
  withoutAges(text) {
    return this.opened(text, TICKING, ANY_TEXT);
  }

  withoutTimes(text) {
    return this.opened(text, TIMES, ANY_TEXT);
  }

  /** For a title, whose number is that of the record that happens to be open. */
  withoutNumbers(text) {
    return this.opened(this.withoutTimes(text), NUMBERS, ANY_NUMBER);
  }
}
