// Rule 2: when two texts are the same. Words, digits and units count; case, spacing and decoration do not.

export const ANY_TEXT = '\ue000';
export const ANY_NUMBER = '\ue001';

export const tidy = text =>
  text
    .replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
export const hasDigit = text => /\d/.test(text);

// A regex with Unicode's classes takes milliseconds to compile in each new document, so ASCII is tried first.
export const isAscii = text => !/[^ -~\s]/.test(text);
export const isWordy = text => /[a-z\d]/i.test(text) || (!isAscii(text) && /[\p{L}\p{N}]/u.test(text));

/** Text as data: only case, spacing and the style of quotes are let go. */
export const fold = text =>
  tidy(text).normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

const ORNAMENT = '\\s:*»«›‹→←↗↓↑▾▴▼▲▶◀►▸✓✔•·|\\p{Extended_Pictographic}\\ufe0f\\ue002-\\uf8ff';
let ornaments;

/** Text as a name: the ornaments at its ends are let go too, unless it is nothing else. */
export function foldName(text) {
  const folded = fold(text);
  if (folded.length > 300 || !folded) return folded;
  const [, plain] = /^([a-z\d](?:.*[a-z\d])?)[\s:*.!]*$/.exec(folded) ?? [];
  if (plain) return plain;
  ornaments ??= {
    leading: new RegExp(`^(?:[${ORNAMENT}]|[+<]\\s*(?=\\p{L}))+`, 'u'),
    trailing: new RegExp(`(?:[${ORNAMENT}.!]|\\s>|\\((?:required|optional)\\))+$`, 'u'),
  };
  return folded.replace(ornaments.leading, '').replace(ornaments.trailing, '') || folded;
}

export const escaped = text => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
const source = folded =>
  escaped(folded).replaceAll(ANY_TEXT, '.*?').replaceAll(ANY_NUMBER, '\\d(?:[\\d.,:/-]*\\d)?');

/** A test of whether a text is all of `pattern`. */
export function equalTo(pattern, folding = fold) {
  const wanted = folding(pattern);
  if (!/[\ue000\ue001]/.test(wanted)) return text => folding(text) === wanted;
  const regex = new RegExp(`^${source(wanted)}$`, 'u');
  return text => regex.test(folding(text));
}

// Scripts that put no spaces between words have no word edges to respect.
const LETTER = '[[\\p{L}\\p{N}_]--[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]]';
let anyLetter;
const isLetter = (char = '') => (isAscii(char) ? /\w/ : (anyLetter ??= new RegExp(LETTER, 'v'))).test(char);

/** A test of whether a text has `pattern` as whole words: "5" is not in "15", "-5" or "5.50". */
export function containing(pattern) {
  const wanted = fold(pattern);
  if (!wanted) return () => false;
  const regex = new RegExp(source(wanted), 'gu');
  return raw => {
    const text = fold(raw);
    regex.lastIndex = 0;
    for (let match; (match = regex.exec(text)); regex.lastIndex = match.index + 1) {
      const [found] = match;
      if (!found) return true;
      const before = text.slice(Math.max(0, match.index - 2), match.index);
      const after = text.slice(match.index + found.length, match.index + found.length + 2);
      if (isLetter(found[0]) && isLetter([...before].at(-1))) continue;
      if (isLetter(found.at(-1)) && isLetter([...after][0])) continue;
      if (/^\d/.test(found) && /(\d[.,]|(^|\s)[-−])$/.test(before)) continue;
      if (/\d$/.test(found) && /^[.,]\d/.test(after)) continue;
      return true;
    }
    return false;
  };
}

/** A quick test that any text with `pattern` in it must pass. */
export function quickTestFor(pattern) {
  const keys = keysOf(pattern);
  return text => keys.every(key => key.test(text));
}

/** Quick tests that any text equal to `pattern` must pass, the most telling first. */
export function keysOf(pattern) {
  const bare = foldName(pattern);
  const runs = bare.match(/[a-z]+|[0-9]+|[а-и]+|[к-я]+|[\u4e00-\u9fff]+/g) ?? [];
  const weight = run => run.length + (/\d/.test(run) ? 4 : 0);
  if (!runs.length && !/[\ue000\ue001]/.test(bare) && bare === tidy(pattern).toLowerCase())
    runs.push(...bare.split(' '));
  return runs
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, 3)
    .map(run => new RegExp(escaped(run), 'i'));
}

let segmenter;

export function wordsOf(text) {
  const folded = fold(text);
  if (!/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(folded))
    return folded.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
  return [...segmenter.segment(folded)].filter(part => part.isWordLike).map(part => part.segment);
}

export const AGES =
  /\b(?:\d+|an?|a few)\s?(?:s|m|h|d|secs?|mins?|hrs?|(?:second|minute|hour|day|week|month|year)s?) ago\b|\bjust now\b/gi;
export const CLOCK = /\b\d{1,2}:\d\d(?::\d\d)?(?:\s?[ap]\.?m\b\.?)?/gi;

/** Clock times and ages, which change while nothing else does. */
export const TIMES = new RegExp(`${CLOCK.source}|${AGES.source}`, 'gi');

const FORMS = {
  time: new RegExp(`^(?:${TIMES.source})$`, 'i'),
  amount: /^(?=.*\d)(?:.{0,3}\p{Sc}|[A-Z]{3} )[\d\s.,()+−-]+$|^[\d\s.,()+−-]+(?:\p{Sc}|[A-Z]{3})$/u,
  date: /^(?:\d{1,4}[./-]\d{1,2}[./-]\d{1,4}|\p{L}{3,9}\.? \d{1,2},? \d{4}|\d{1,2}\.? \p{L}{3,9}\.? \d{4})/u,
  number: /^[^\p{L}]*\d[^\p{L}]*$/u,
  email: /^\S+@\S+$/,
  code: /\d/,
  phrase: /\s/,
};

/** What sort of text this is, such as "amount". Where nothing has a label, it tells columns apart. */
export const formOf = text => Object.keys(FORMS).find(form => FORMS[form].test(text)) ?? 'word';

const COUNTS = 'no one two three four five six seven eight nine ten'.split(' ');
export const counted = count => COUNTS[count] ?? String(count);

export function shorten(text, most = 60) {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

export const quoted = text => `'${shorten(text.replace(/[\ue000\ue001]/g, '…'))}'`;

export function hash(text) {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return (value >>> 0).toString(36);
}
