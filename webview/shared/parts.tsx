// What a call would do, part by part.

import type { VNode } from "preact";
import type { PartView } from "../../extension/src/generated/core";
import { Icon } from "./controls";
import { Prose } from "./prose";

const PART_CHARACTERS = 120;

/** The whole of a part is in the command, which stands above the list. */
function startOf(text: string): string {
  const [start = ""] = text.slice(0, PART_CHARACTERS).split("\n");
  return start.length < text.trimEnd().length ? `${start} …` : start;
}

/** The parts of a compound call, with those marked that raised the question or the block. */
export function Parts({ parts }: { parts: readonly PartView[] }): VNode {
  return (
    <ul class="parts" aria-label="What it does">
      {parts.map(({ text, summary, raised }, index) => (
        <li key={index} class={raised ? "raised" : undefined}>
          {raised ? <Icon name="warning" label="Needs permission" /> : <Icon name="check" label="Permitted" />}
          <div>
            <code>{startOf(text)}</code> <Prose text={summary} />
          </div>
        </li>
      ))}
    </ul>
  );
}
