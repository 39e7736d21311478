// What a call would do, part by part.

import type { VNode } from "preact";
import type { PartView } from "../../extension/src/generated/core";
import { Icon } from "./controls";
import { Prose } from "./prose";

/** The parts of a compound call, with those marked that raised the question or the block. */
export function Parts({ parts }: { parts: readonly PartView[] }): VNode {
  return (
    <ul class="parts" aria-label="What it does">
      {parts.map(({ text, summary, raised }, index) => (
        <li key={index} class={raised ? "raised" : undefined}>
          {raised ? <Icon name="warning" label="Needs permission" /> : <Icon name="check" label="Permitted" />}
          <div>
            <code>{text}</code> <Prose text={summary} />
          </div>
        </li>
      ))}
    </ul>
  );
}
