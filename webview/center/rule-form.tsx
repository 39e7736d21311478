// The form for a rule, which says what the rule covers while it is typed.

import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Intent, SavedFor, Verdict } from "../../extension/src/generated/core";
import { Button } from "../shared/controls";
import { Prose } from "../shared/prose";
import { useIntent, useQuery } from "./requests";
import { focusGroup, Problem, Select } from "./widgets";

export const VERDICTS: Readonly<Record<Verdict, string>> = { allow: "Allow", ask: "Ask", block: "Deny" };
export const REACHES: Readonly<Record<SavedFor, string>> = {
  workspace: "This workspace",
  everywhere: "All workspaces",
  repository: "The repository's file",
};

export interface Draft {
  readonly verdict: Verdict;
  readonly reach: SavedFor;
  /** `null` where the rule's scope can't be typed. */
  readonly text: string | null;
}

interface RuleFormProps {
  initial: Draft;
  toSave: (draft: Draft) => Intent;
  onClose: () => void;
}

export function RuleForm({ initial, toSave, onClose }: RuleFormProps): VNode {
  const [draft, setDraft] = useState(initial);
  const [submitted, setSubmitted] = useState<Draft>();
  const [intend, lastRefusal] = useIntent();
  // Once the draft is changed, the preview speaks for it again.
  const refusal = submitted === draft ? lastRefusal : undefined;
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => (form.current?.querySelector("input") ?? form.current?.querySelector("select"))?.focus(), []);

  function close(): void {
    focusGroup(form.current);
    onClose();
  }

  return (
    <form
      ref={form}
      class="box"
      aria-label="Rule"
      onKeyDown={(event) => {
        if (event.key === "Escape") close();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        setSubmitted(draft);
        intend(toSave(draft), close);
      }}
    >
      <div class="controls">
        <Select
          label="Verdict"
          value={draft.verdict}
          options={VERDICTS}
          onChange={(verdict) => setDraft({ ...draft, verdict })}
        />
        {draft.text !== null && (
          <input
            class="code grow"
            aria-label="What the rule covers"
            placeholder="npm test"
            spellcheck={false}
            value={draft.text}
            onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
          />
        )}
        <Select
          label="Where"
          value={draft.reach}
          options={REACHES}
          onChange={(reach) => setDraft({ ...draft, reach })}
        />
      </div>
      {draft.text !== null && refusal === undefined && (
        <div class="stack" role="status">
          {draft.text.trim() ? (
            <Preview {...draft} text={draft.text} />
          ) : (
            <p class="muted">
              <Prose text="A command, or `read PATH`, `edit PATH`, `delete PATH`, `fetch HOST` or `tool NAME`." />
            </p>
          )}
        </div>
      )}
      {draft.reach === "repository" && (
        <p class="muted">
          <Prose text="It is written to `.hermes-gate.yaml`. Commit that file to share the rule." />
        </p>
      )}
      <Problem text={refusal} />
      <div class="controls">
        <Button kind="primary" type="submit">
          Save
        </Button>
        <Button onClick={close}>Cancel</Button>
      </div>
    </form>
  );
}

function Preview({ text, verdict, reach }: Draft & { text: string }): VNode | null {
  const { reply } = useQuery({ type: "previewRule", text, verdict, reach });
  if (!reply?.preview) return reply?.refusal ? <Prose text={reply.refusal} /> : null;
  const { covers, matches, misses } = reply.preview;
  return (
    <>
      <Prose text={covers} />
      <dl class="examples">
        <Example label="Matches" call={matches} />
        <Example label="Doesn't match" call={misses} />
      </dl>
    </>
  );
}

function Example({ label, call }: { label: string; call: string | null }): VNode | null {
  return call === null ? null : (
    <>
      <dt class="muted">{label}</dt>
      <dd>
        <code>{call}</code>
      </dd>
    </>
  );
}
