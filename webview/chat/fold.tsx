import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../shared/controls";

interface Props {
  readonly summary: ComponentChildren;
  /** Stands beside the summary, and may hold buttons. */
  readonly aside?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** A line that unfolds. What it holds is not drawn until then. */
export function Fold({ summary, aside, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  const toggle = (): void => setOpen(!open);
  const line = useRef<HTMLDivElement>(null);
  // The timeline grows upwards from its end, which would carry the line off the screen.
  useLayoutEffect(() => {
    const scroller = line.current?.closest(".scroller");
    if (!open || !line.current || !scroller) return;
    scroller.scrollTop += Math.min(0, line.current.getBoundingClientRect().top - scroller.getBoundingClientRect().top);
  }, [open]);
  return (
    <>
      <div class="row" ref={line}>
        <button type="button" class="fold" aria-expanded={open} onClick={toggle}>
          {summary}
          <Icon name={open ? "chevron-down" : "chevron-right"} />
        </button>
        {aside}
      </div>
      {open && <div class="unfolded">{children}</div>}
    </>
  );
}
