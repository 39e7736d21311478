// When a click removes a row, the next row's button takes its place under the pointer. It must not take a second click.

import { signal } from "@preact/signals";

/** Longer than the slowest double click that a system can be set to. */
const PAUSE_MS = 1200;
/** A pointer that has moved this far is aimed anew. */
const AIM_PIXELS = 12;

/** While it is true, buttons that remove something do nothing. */
export const paused = signal(false);

export function pauseAfter(click: MouseEvent): void {
  const isByKeyboard = click.detail === 0;
  if (isByKeyboard) return;
  const ended = new AbortController();
  const end = (): void => {
    if (!ended.signal.aborted) paused.value = false;
    ended.abort();
  };
  const follow = ({ clientX, clientY }: MouseEvent): void => {
    if (Math.hypot(clientX - click.clientX, clientY - click.clientY) > AIM_PIXELS) end();
  };
  paused.value = true;
  setTimeout(end, PAUSE_MS);
  window.addEventListener("pointermove", follow, { signal: ended.signal });
}
