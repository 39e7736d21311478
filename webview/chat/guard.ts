// Keeps a card from taking a click or key that was meant for whatever stood there before.

import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Longer than a double click, and than the time in which a hand can call a click off. */
const SETTLE_MS = 500;
/** The event for a scroll that the user did not make. */
const JUMP = "jump";

/** Whether `buttons` has stood still on the screen for a moment, showing this revision. Scrolling is not moving. */
export function useSettled(buttons: RefObject<HTMLElement | null>, revision: number): boolean {
  const [settled, setSettled] = useState<number>();

  useLayoutEffect(() => {
    const element = buttons.current;
    const scroller = element?.closest(".scroller");
    if (!element || !scroller?.firstElementChild) return undefined;
    let timer = 0;
    let last = { top: NaN, scrolled: 0 };

    const restart = (): void => {
      setSettled(undefined);
      clearTimeout(timer);
      timer = window.setTimeout(setSettled, SETTLE_MS, revision);
    };
    const measure = (cause: unknown): void => {
      const now = { top: element.getBoundingClientRect().top, scrolled: scroller.scrollTop };
      const shift = now.top - last.top;
      const scrolled = cause instanceof Event && cause.type === JUMP ? 0 : now.scrolled - last.scrolled;
      const still = Math.abs(shift) < 2 || Math.abs(shift + scrolled) < 2;
      last = now;
      if (!still) restart();
    };

    const sizes = new ResizeObserver(measure);
    for (const observed of [element, scroller, scroller.firstElementChild]) sizes.observe(observed);
    // One card may shrink by as much as another grows, which moves this one with no change of size around it.
    const changes = new MutationObserver(measure);
    changes.observe(scroller, { childList: true, subtree: true });
    for (const type of ["scroll", JUMP]) scroller.addEventListener(type, measure);
    return () => {
      clearTimeout(timer);
      sizes.disconnect();
      changes.disconnect();
      for (const type of ["scroll", JUMP]) scroller.removeEventListener(type, measure);
    };
  }, [buttons, revision]);

  return settled === revision;
}

/** While the pointer is on `buttons`, the timeline stops following new entries, which would push them away. */
export function useHeldStill(buttons: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const element = buttons.current;
    const scroller = element?.closest(".scroller");
    if (!element || !scroller) return undefined;
    let held = false;
    const hold = (): void => {
      held = scroller.scrollTop === 0;
      // Anywhere but at its very end, the browser keeps what is on the screen in place.
      if (held) scroller.scrollTop = -1;
    };
    const release = (): void => {
      if (!held) return;
      held = false;
      scroller.scrollTop = 0;
      scroller.dispatchEvent(new Event(JUMP));
    };
    element.onpointerenter = hold;
    element.onpointerleave = release;
    element.onwheel = () => (held = false);
    return release;
  }, [buttons]);
}
