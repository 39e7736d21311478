// Keeps a card from taking a click or key that was meant for whatever stood there before.

import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Longer than a double click, and than the time in which a hand can call a click off. */
const SETTLE_MS = 500;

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
    const measure = (): void => {
      const now = { top: element.getBoundingClientRect().top, scrolled: scroller.scrollTop };
      const shift = now.top - last.top;
      const still = Math.abs(shift) < 2 || Math.abs(shift + now.scrolled - last.scrolled) < 2;
      last = now;
      if (!still) restart();
    };

    const sizes = new ResizeObserver(measure);
    for (const observed of [element, scroller, scroller.firstElementChild]) sizes.observe(observed);
    // One card may shrink by as much as another grows, which moves this one with no change of size around it.
    const changes = new MutationObserver(measure);
    changes.observe(scroller, { childList: true, subtree: true });
    scroller.addEventListener("scroll", measure, { passive: true });
    return () => {
      clearTimeout(timer);
      sizes.disconnect();
      changes.disconnect();
      scroller.removeEventListener("scroll", measure);
    };
  }, [buttons, revision]);

  return settled === revision;
}
