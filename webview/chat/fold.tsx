import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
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
  return (
    <>
      <div class="row">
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
