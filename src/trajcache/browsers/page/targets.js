// A target: the description of one element (rule 1).
import { READABLE } from './readables.js';
import { rowsOf } from './rows.js';
import { quoted } from './words.js';

/**
 * A target as Python sends it: its texts are patterns with this run's values in them. `valued`
 * says that the name holds a value, and `outer` is the text around the frame that is searched.
 * @typedef {{part: string, text: string, column?: string, loose?: boolean}} Anchor
 * @typedef {{kind: string, name?: string, icon?: string, anchors?: Anchor[], within?: string,
 *   in_dialog?: boolean, hint?: string, row_hint?: string, exact?: boolean, plain?: boolean,
 *   among?: string, position?: number, valued?: boolean, outer?: string[]}} Target
 */

export const isRead = target => target.kind === 'text' || target.kind in READABLE;

/** A hand-written locator says less, and what it does say is meant to the letter: its selector, its `nth`. */
export const isByHand = target => target.in_dialog === undefined;

export const anchorsIn = (target, part) => (target.anchors ?? []).filter(anchor => anchor.part === part);

/** The rows that hold `el`, if it is what `target` describes. */
export const rowsFor = (el, target) => rowsOf(el, !isRead(target), target.row_hint);

export const called = target =>
  target.name ? `${target.kind} ${quoted(target.name)}` : `${target.icon ? 'icon ' : ''}${target.kind}`;
