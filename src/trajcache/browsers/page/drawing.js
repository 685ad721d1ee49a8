// Rule 10: the work that an input leaves to the page's next tasks and to its next frame.
import { rootsOf } from './dom.js';
import { MUTATIONS, endOfTask, frameCallbacks, nextFrame, nextTask } from './waiting.js';

/** @type {MutationObserver | null} */
let observer = null;
let frame = null;
const oweAFrame = () => void (frame = nextFrame());

/**
 * An entry is about to reach the page's handlers. The next frame may carry their work on if the page
 * has a loop running, or if they change it, which may wake those who observe sizes.
 */
export function noteEntry() {
  if (frameCallbacks.size) oweAFrame();
  if (observer) return;
  observer = new MutationObserver(oweAFrame);
  for (const root of rootsOf(document)) observer.observe(root, MUTATIONS);
}

export function unwatchDrawing() {
  observer?.disconnect();
  observer = frame = null;
}

/** What an input's handlers put off must be done before the page is searched, or a field is left. */
export async function handlersDone() {
  // This may be called before the handlers have run, and must queue up behind what they queue.
  await endOfTask();
  await nextTask();
  const owed = frame;
  unwatchDrawing();
  await owed;
}
