// What a call would do, part by part.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { PartView } from "../../extension/src/generated/core";
import { Icon } from "./controls";
import { ShowMore } from "./more";
import { BriefProse } from "./prose";

const FIRST_PARTS = 8;
const PART_CHARACTERS = 120;

/** The whole of a part is in the command, which stands above the list. */
function startOf(text: string): string {
  const [start = ""] = text.slice(0, PART_CHARACTERS).split("\n");
  return start.length < text.trimEnd().length ? `${start} …` : start;
}

/** The parts of a compound call, with those marked that raised the question or the block. */
export function Parts({ parts }: { parts: readonly PartView[] }): VNode {
  const [whole, setWhole] = useState(false);
  // Of many, those that raised the question are shown first.
  const first = parts.toSorted((a, b) => Number(b.raised) - Number(a.raised)).slice(0, FIRST_PARTS);
  const shown = whole ? parts : parts.filter((part) => first.includes(part));
  return (
    <ul class="parts" aria-label="What it does">
      {shown.map(({ text, summary, raised }, index) => (
        <li key={index} class={raised ? "raised" : undefined}>
          {raised ? <Icon name="warning" label="Needs permission" /> : <Icon name="check" label="Permitted" />}
          <div>
            <code>{startOf(text)}</code> <BriefProse text={summary} />
          </div>
        </li>
      ))}
      {shown.length < parts.length && (
        <li>
          <ShowMore count={parts.length - shown.length} noun="step" onClick={() => setWhole(true)} />
        </li>
      )}
    </ul>
  );
}
