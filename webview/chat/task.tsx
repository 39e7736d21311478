// The permits and prohibitions that are in force in the chat, and the buttons that take them back.

import { effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { LineKind, TaskLine } from "../../extension/src/generated/core";
import { Button, Icon, IconButton } from "../shared/controls";
import { ShowMore } from "../shared/more";
import { Prose } from "../shared/prose";
import { focusComposer } from "./draft";
import { bridge, chat, intend, report } from "./state";

const LATEST_LINES = 12;

const LINES: Readonly<Record<LineKind, { name: string; label: string }>> = {
  permit: { name: "check", label: "Permitted" },
  suspended: { name: "debug-pause", label: "On hold" },
  prohibition: { name: "circle-slash", label: "Prohibited" },
  caution: { name: "question", label: "Asks first" },
};

/** The core is asked, since an item of the timeline holds only the lines of its own moment. */
const inForce = signal<readonly TaskLine[]>();

function load(id: string): void {
  if (!id) return;
  bridge.ask({ type: "task", chat: id }).then(({ lines }) => {
    if (id === chat.peek()) inForce.value = lines;
  }, report);
}

effect(() => {
  inForce.value = undefined;
  load(chat.value);
});

bridge.onOutput((output) => {
  const isNews =
    output.type === "item" ? output.item.body.type === "task" : output.type === "stale" && output.what === "task";
  if (isNews) load(chat.value);
});

export function Task(): VNode | null {
  const [whole, setWhole] = useState(false);
  const lines = inForce.value ?? [];
  if (lines.length === 0) return null;
  const shown = whole ? lines : lines.slice(-LATEST_LINES);
  return (
    <div class="panel task" tabIndex={-1}>
      <h2>Your request, as the gate reads it</h2>
      {shown.length < lines.length && (
        <ShowMore count={lines.length - shown.length} noun="line" onClick={() => setWhole(true)} />
      )}
      <ul>
        {shown.map(({ id, kind, text, quote }) => (
          <li key={id} class="with-icon" data-kind={kind}>
            <Icon {...LINES[kind]} />
            <span title={quote && `From “${quote}”`}>
              <Prose text={text} />
            </span>
            <IconButton
              icon="close"
              label={`${kind === "prohibition" || kind === "caution" ? "Lift" : "Remove"}: ${text}`}
              removes
              onClick={removing(id)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Under a call that the prohibition `line` has blocked. */
export function Lift({ line }: { line: number }): VNode {
  const holds = inForce.value?.some(({ id }) => id === line) ?? true;
  return (
    <p class="outcome">
      {holds ? (
        <Button kind="link" onClick={removing(line)}>
          Lift this prohibition
        </Button>
      ) : (
        "This prohibition has been lifted."
      )}
    </p>
  );
}

function removing(line: number): () => void {
  return () => {
    intend({ type: "removeTaskLine", chat: chat.value, line });
    focusComposer();
  };
}
