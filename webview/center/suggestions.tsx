// Rules that the history speaks for.

import type { VNode } from "preact";
import type { SavedFor, Suggestion } from "../../extension/src/generated/core";
import { Button } from "../shared/controls";
import { counted } from "../shared/more";
import { Prose } from "../shared/prose";
import { useIntent, useQuery } from "./requests";
import { Empty, focusGroup, Group, Problem } from "./widgets";

export function Suggestions(): VNode {
  const { reply, error } = useQuery({ type: "suggestions" }, "activity", "rules");
  return (
    <Group
      title="Suggestions"
      about="Ordinary work that you keep allowing and have never refused. Nothing is saved unless you say so."
    >
      <Problem text={error} />
      {reply?.suggestions.length === 0 && <Empty>Nothing to suggest yet.</Empty>}
      <ul class="stack">
        {reply?.suggestions.map((suggestion) => (
          <Offer key={suggestion.source} suggestion={suggestion} />
        ))}
      </ul>
    </Group>
  );
}

function Offer({ suggestion: { source, scope, allowed, spared, examples } }: { suggestion: Suggestion }): VNode {
  const [intend, refusal] = useIntent();
  const save = (reach: SavedFor) => (event: Event) => {
    focusGroup(event.currentTarget);
    intend({ type: "saveRule", text: source, verdict: "allow", reach, replaces: null });
  };
  return (
    <li class="box">
      <strong>
        <Prose text={`You allowed ${scope} ${counted(allowed, "time")}. Save a rule?`} />
      </strong>
      <p class="muted">It would have spared you {counted(spared, "question")}, such as:</p>
      {examples.map((example) => (
        <code key={example} class="one-line example" title={example}>
          {example}
        </code>
      ))}
      <Problem text={refusal} />
      <div class="controls">
        <Button kind="primary" removes onClick={save("workspace")}>
          Allow in this workspace
        </Button>
        <Button removes onClick={save("everywhere")}>
          Allow in all workspaces
        </Button>
      </div>
    </li>
  );
}
