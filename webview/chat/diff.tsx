// The changes to one file.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Diff } from "../../extension/src/generated/core";
import { Button, IconButton } from "../shared/controls";
import { more } from "../shared/more";
import { Coloured } from "./code";
import { PathLink } from "./markdown";
import { chat, posting } from "./state";

const FIRST_LINES = 16;
const MORE_LINES = 400;
const KINDS: Readonly<Record<string, string>> = { "+": "added", "-": "removed", " ": "kept" };

export function DiffStat({ diffs }: { diffs: readonly Pick<Diff, "added" | "removed">[] }): VNode {
  const sum = (side: "added" | "removed"): number => diffs.reduce((total, diff) => total + diff[side], 0);
  return (
    <span class="diff-stat">
      <span class="added">+{sum("added")}</span> <span class="removed">−{sum("removed")}</span>
    </span>
  );
}

function OpenDiff({ diff, item }: { diff: Diff; item: number }): VNode {
  const open = posting({ type: "openDiff", chat: chat.value, item, path: diff.path });
  return <IconButton icon="diff" label={`Open the diff of ${diff.label}`} onClick={open} />;
}

/** With `item`, it can be opened in the diff editor. */
export function FileDiff({ diff, item }: { diff: Diff; item?: number }): VNode {
  return (
    <div class="file-diff">
      <div class="row">
        <PathLink path={diff.path}>{diff.label}</PathLink>
        <DiffStat diffs={[diff]} />
        {item !== undefined && <OpenDiff diff={diff} item={item} />}
      </div>
      <Hunks diff={diff} />
    </div>
  );
}

export function Hunks({ diff }: { diff: Diff }): VNode {
  const [shown, setShown] = useState(FIRST_LINES);
  const lines = diff.hunks.replace(/\n$/, "").split("\n");
  const language = diff.path.slice(diff.path.lastIndexOf(".") + 1);
  const left = lines.length - shown;
  const showMore = (): void => setShown(shown + MORE_LINES);
  return (
    <div class="hunks">
      {lines.slice(0, shown).map((line, index) => (
        <Line key={index} line={line} language={language} />
      ))}
      {left > 0 && (
        <Button kind="link" icon="unfold" onClick={showMore}>
          Show {left > MORE_LINES && `${MORE_LINES} of `}
          {more(left, "line")}
        </Button>
      )}
    </div>
  );
}

function Line({ line, language }: { line: string; language: string }): VNode {
  const sign = line.charAt(0);
  const kind = KINDS[sign];
  if (!kind) {
    const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    return <div class="line remark">{start ? `Line ${Math.max(1, Number(start))}` : line.slice(1)}</div>;
  }
  return (
    <code class={`line ${kind}`}>
      <span class="sign">{sign}</span>
      <span>
        <Coloured text={line.slice(1)} language={language} />
      </span>
    </code>
  );
}
