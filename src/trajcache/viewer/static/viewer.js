// @ts-check
// Every page works without this. It keeps pages fresh, and saves a round trip here and there.
"use strict";

/** @param {string} selector @param {ParentNode} within @returns {any} */
const one = (selector, within = document) => within.querySelector(selector);
const root = document.documentElement.dataset.root ?? "";
/** The folds that the reader has opened or closed, and the preview once it shows their choice. */
const touched = new WeakSet();

/**
 * Make `old` read like `fresh`, and leave focus, scroll, typed text and open folds as they are.
 * @param {any} old @param {any} fresh
 */
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.isEqualNode(fresh) || (old.id && touched.has(old) && old.nodeName === "FIGURE")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === old.getAttribute(name) || (name === "open" && touched.has(old))) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const before = [...old.childNodes];
  const named = new Map(before.map((child) => [child.id, child]));
  const nameless = before.filter((child) => !child.id).values();
  const after = [...fresh.childNodes].map((child) => {
    const twin = child.id ? named.get(child.id) : nameless.next().value;
    if (twin?.nodeName !== child.nodeName) return child;
    morph(twin, child);
    return twin;
  });
  const staying = new Set(after);
  for (const child of before) if (!staying.has(child)) child.remove();
  after.forEach((child, at) => child === old.childNodes[at] || old.insertBefore(child, old.childNodes[at] ?? null));
}

/** Draw one part of the page again. @param {string} id @param {string} url */
async function redraw(id, url) {
  const text = await fetch(url, { headers: { "X-Part": id } }).then((answer) => answer.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(id);
  one("#offline").hidden = Boolean(fresh);
  if (fresh?.dataset.goto) location.replace(fresh.dataset.goto);
  else if (fresh) morph(one(`#${id}`), fresh);
}

let lastInLine = Promise.resolve();
/** @type {string | null} */
let waiting = null;

/** Send the list's form, with a button's field. Each sending sees what the last one drew. */
function redrawList(name = "", value = "") {
  if (waiting === name + value && name !== "toggle") return lastInLine;
  waiting = name + value;
  return (lastInLine = lastInLine.then(async () => {
    waiting = null;
    const form = one("#filters");
    const fields = new URLSearchParams(/** @type {any} */ (new FormData(form)));
    if (name) fields.set(name, value);
    await redraw("list", `${form.dataset.list}&${fields}`);
    if (name === "clear") form.reset();
  }));
}

async function redrawMain() {
  const page = document.documentElement;
  const atEnd = page.scrollTop > 0 && page.scrollHeight - page.scrollTop - page.clientHeight < 40;
  const from = page.scrollTop;
  await redraw("main", one("main").dataset.source || location.href);
  if (atEnd && page.scrollTop >= from) page.scrollTop = page.scrollHeight;
}

/** Keep a part fresh while it has data-live, its pause in ms. @param {string} id @param {Function} draw */
async function follow(id, draw) {
  for (let took = 0; one(`#${id}`); ) {
    await new Promise((wake) => setTimeout(wake, Math.max(one(`#${id}`).dataset.live ?? 1000, took * 4)));
    const began = performance.now();
    if (!document.hidden && one(`#${id}`).dataset.live) await draw();
    took = performance.now() - began;
  }
}

/** Show a thumbnail's picture large. @param {HTMLAnchorElement} link @param {HTMLElement} stage */
function enlarge(link, stage) {
  const copy = /** @type {HTMLElement} */ (link.cloneNode(true));
  one(".picture", stage).replaceWith(one(".picture", copy));
  one("figcaption", stage).textContent = one("img", link).alt;
  touched.add(stage);
}

/** @param {Event} event */
function preview({ target }) {
  const link = /** @type {Element} */ (target).closest?.(".steps .event")?.querySelector("a.shot");
  if (!link || !one("#preview")?.offsetParent || link.classList.contains("shown")) return;
  one("a.shown")?.classList.remove("shown");
  link.classList.add("shown");
  enlarge(/** @type {HTMLAnchorElement} */ (link), one("#preview"));
}

/** @param {string} type @param {string} selector @param {(found: any, event: any) => void} act */
function on(type, selector, act) {
  const listen = (/** @type {any} */ event) => {
    const found = event.target.closest?.(selector);
    if (found) act(found, event);
  };
  document.addEventListener(type, listen, true);
}

on("input", "#filters", () => redrawList());
on("submit", "#filters", async (_, event) => {
  event.preventDefault();
  await redrawList(event.submitter?.name, event.submitter?.value);
  if (document.activeElement === document.body) one("#results").focus({ preventScroll: true });
});
on("scroll", "#results", (results) => {
  sessionStorage.setItem("trajcache-scroll", results.scrollTop);
  const nearEnd = results.scrollHeight - results.scrollTop < 2 * results.clientHeight;
  if (nearEnd && one("#more")) redrawList("more", one("#more").value);
});
on("pointerover", ".steps", (_, event) => preview(event));
on("focusin", ".steps", (_, event) => preview(event));
on("click", "a.shot", (link, event) => {
  if (event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  enlarge(link, one("#lightbox"));
  one("#lightbox").showModal();
});
on("click", "#lightbox", (dialog) => dialog.close());
on("click", "summary", (summary) => touched.add(summary.parentElement));
on("click", "body", (_, event) => {
  for (const menu of document.querySelectorAll(".menu[open]"))
    if (!menu.contains(event.target) || event.target.closest("a")) menu.removeAttribute("open");
});
on("click", "[aria-disabled=true]", (_, event) => event.preventDefault());
on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(one(button.dataset.copy).textContent);
  one("#said").textContent = "Copied";
  button.classList.add("done");
});
on("click", "#theme", () => {
  const dark = getComputedStyle(document.body).getPropertyValue("--scheme").trim() === "dark";
  const theme = (document.documentElement.dataset.theme = dark ? "light" : "dark");
  document.cookie = `trajcache_theme=${theme}; path=/; max-age=31536000; samesite=lax`;
});
on("submit", "form[method=post]", (_, event) => {
  if (event.submitter?.classList.contains("busy")) event.preventDefault();
  if (!event.submitter?.classList.contains("instant")) event.submitter?.classList.add("busy");
});
on("keydown", "body", (_, event) => {
  const menu = one(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    one("summary", menu).focus();
  } else if (event.key === "/" && one("[type=search]") && !event.target.matches("input, textarea")) {
    event.preventDefault();
    one("[type=search]").focus();
  }
});
addEventListener("pageshow", () => one(".busy")?.classList.remove("busy"));

// The token is in a cookie by now, and need not stay in the address bar and the history.
const address = new URL(location.href);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  if (!address.pathname.startsWith(root)) address.pathname = root + address.pathname;
  history.replaceState(null, "", address);
}
if (one("#results")) one("#results").scrollTop = Number(sessionStorage.getItem("trajcache-scroll"));
follow("list", () => redrawList("quiet", "1"));
follow("main", redrawMain);
