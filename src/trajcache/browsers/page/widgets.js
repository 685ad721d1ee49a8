// Rule 10: timers that well-known libraries set for their widgets' own sake, and that run none of an app's code.
// A ripple that an app draws itself is not among them, since its timer may do the button's work too.

/** @typedef {{code: string, delay: number, repeats: boolean, events: Event[]}} Timer */

/** @type {Record<string, (timer: Timer) => boolean>} */
const KNOWN = {
  "Vuetify's and Quasar's ripples": ({ code }) =>
    /(classList\.(add|remove)|ByClassName)\(.[vq]-ripple__/.test(code),
  "MUI's ripple": ({ code, delay }) =>
    delay === 550 && code.includes('[native code]') && !!document.querySelector('.MuiTouchRipple-ripple'),
  "MUI's focus trap": ({ code, delay, repeats }) =>
    repeats && delay === 50 && /\.tagName ?=== ?.BODY.|.BODY.===[\w.]+\.tagName/.test(code),
  "Ant Design's note of where a click was": ({ code, delay, events }) =>
    delay === 100 &&
    /^(function ?\(\)|\(\) ?=>)\s*\{\s*[\w$]+ ?= ?null;?\s*\}$/.test(code) &&
    events.some(event => event.currentTarget === document.documentElement),
};

/** @param {Timer} timer */
export const servesAWidget = timer => Object.values(KNOWN).some(isIt => isIt(timer));
