// Waiting in the page: for a task, a frame, a change or the document.
const realTimeout = window.setTimeout.bind(window);
const realFrame = window.requestAnimationFrame.bind(window);
const tasks = /** @type {any} */ (window).scheduler;

/** The host may have stopped the page's clock, which neither `postTask` nor an animation goes by. */
export const sleep = ms =>
  tasks?.postTask?.(() => {}, { delay: ms }) ??
  new Promise(resolve => {
    realTimeout(resolve, ms);
    Object.assign(new Animation(new KeyframeEffect(null, null, ms)), { onfinish: resolve }).play();
  });

/** Lets the tasks that are already queued run, such as a framework's render. */
export const nextTask = () =>
  new Promise(resolve => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(channel.port1.close());
    channel.port2.postMessage(0);
  });

/** The end of the current task. After a key or a click the browser holds ordinary tasks back until it has painted. */
export const endOfTask = () => tasks?.postTask?.(() => {}, { priority: 'user-blocking' }) ?? nextTask();

export const nextFrame = () => Promise.race([new Promise(realFrame).then(nextTask), sleep(100)]);

/** The callbacks that the page has asked to have run in its next frame, or in the idle time after it. */
export const frameCallbacks = new Set();

/** A page that began before us may have asked for one unseen. */
export function presumeAFrameCallback() {
  frameCallbacks.add('unseen');
  nextFrame().then(() => frameCallbacks.delete('unseen'));
}

let unpainted = null;
export const noteInput = () => void (unpainted = performance.now());

/** Waits for what the last input left to be done in the next frame. */
export async function painted() {
  if (unpainted !== null && performance.now() - unpainted < 50) await nextFrame();
  unpainted = null;
}

export const MUTATIONS = { subtree: true, childList: true, characterData: true, attributes: true };

/** Resolves when the document changes, or after `ms`: not every change is a mutation. */
export async function nextChange(ms) {
  /** @type {any} */
  let observer;
  await Promise.race([
    sleep(ms),
    new Promise(resolve => (observer = new MutationObserver(resolve)).observe(document, MUTATIONS)),
  ]);
  observer?.disconnect();
}

const LOAD_PATIENCE = 1000;

/** Waits for the document, and briefly for `load`, on which many pages attach their handlers. */
async function arrived(ms) {
  const end = performance.now() + ms;
  const isReady = () => {
    if (document.readyState !== 'interactive') return document.readyState === 'complete';
    const parsed = /** @type {any} */ (performance.getEntriesByType('navigation')[0])
      ?.domContentLoadedEventEnd;
    return parsed > 0 && performance.now() > parsed + LOAD_PATIENCE;
  };
  if (isReady()) return true;
  while (!isReady() && performance.now() < end) {
    const done = new AbortController();
    await Promise.race([
      sleep(50),
      new Promise(resolve => addEventListener('load', resolve, { signal: done.signal })),
    ]);
    done.abort();
  }
  await nextTask();
  return isReady();
}

/** A page may put its start off by a frame or two. One that asks for more is animating. */
let framesToStart = 3;

/** Waits up to `ms` for the document to arrive, and then for it to start. */
export async function loaded(ms) {
  if (!(await arrived(ms))) return false;
  for (; framesToStart > 0 && frameCallbacks.size; framesToStart--) await nextFrame();
  framesToStart = 0;
  return true;
}
