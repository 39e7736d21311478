// All the rules in force, by layer. One chat's grants and denials, and the saved rules, can be changed here.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Intent, RuleView } from "../../extension/src/generated/core";
import { Button, IconButton } from "../shared/controls";
import { Prose } from "../shared/prose";
import { ChatPicker } from "./chat-picker";
import { PolicyFiles } from "./policy-files";
import { useIntent, useQuery } from "./requests";
import { type Draft, REACHES, RuleForm, VERDICTS } from "./rule-form";
import { chat } from "./state";
import { Empty, focusGroup, Group, Mark, Problem } from "./widgets";

export function Rules(): VNode {
  const { query, reply, error } = useQuery({ type: "rules", chat: chat.value }, "rules");
  const owner = query?.chat ?? "";
  return (
    <>
      <Group title="Grants and denials" aside={<ChatPicker />}>
        <Problem text={error} />
        {reply?.session.length === 0 && (
          <Empty>None in this chat. “Allow for session” and “Always deny” on a card make them.</Empty>
        )}
        <ul class="rows">
          {reply?.session.map((rule) => (
            <Rule
              key={rule.id}
              rule={rule}
              edit={{ icon: "save", label: "Save as a rule" }}
              remove={{ icon: "close", label: "Revoke" }}
              text={null}
              toSave={({ verdict, reach }) => ({ type: "keepRule", chat: owner, rule: rule.id, verdict, reach })}
              toRemove={{ type: "revoke", chat: owner, rule: rule.id }}
            />
          ))}
        </ul>
      </Group>
      <Group
        title="Saved rules"
        about="They hold in every chat, in the editor and in a terminal. Across all layers, deny wins over ask, and ask over allow."
      >
        <ul class="rows">
          {reply?.saved.map((rule) => (
            <Rule
              key={rule.id}
              rule={rule}
              edit={{ icon: "edit", label: "Edit" }}
              remove={{ icon: "trash", label: "Delete" }}
              text={rule.source}
              toSave={({ text, verdict, reach }) =>
                text === null || text === rule.source
                  ? { type: "changeRule", rule: rule.id, verdict, reach }
                  : { type: "saveRule", text, verdict, reach, replaces: rule.id }
              }
              toRemove={{ type: "deleteRule", rule: rule.id }}
            />
          ))}
        </ul>
        <NewRule />
      </Group>
      {reply && <PolicyFiles files={reply.files} requirements={reply.requirements} />}
    </>
  );
}

interface RuleProps {
  rule: RuleView;
  edit: { icon: string; label: string };
  remove: { icon: string; label: string };
  text: string | null;
  toSave: (draft: Draft) => Intent;
  toRemove: Intent;
}

function Rule({ rule, edit, remove, text, toSave, toRemove }: RuleProps): VNode {
  const [editing, setEditing] = useState(false);
  const [intend, refusal] = useIntent();
  return (
    <li>
      <div class="row">
        <Mark verdict={rule.verdict}>{VERDICTS[rule.verdict]}</Mark>
        <span class="row-text">
          <Prose text={rule.scope} />
          {rule.reach && <span class="muted">{REACHES[rule.reach]}</span>}
        </span>
        <IconButton {...edit} aria-expanded={editing} onClick={() => setEditing(!editing)} />
        <IconButton
          {...remove}
          removes
          onClick={(event) => {
            focusGroup(event.currentTarget);
            intend(toRemove);
          }}
        />
      </div>
      {editing && (
        <RuleForm
          initial={{ verdict: rule.verdict, reach: rule.reach ?? "workspace", text }}
          toSave={toSave}
          onClose={() => setEditing(false)}
        />
      )}
      <Problem text={refusal} />
    </li>
  );
}

function NewRule(): VNode {
  const [adding, setAdding] = useState(false);
  return adding ? (
    <RuleForm
      initial={{ verdict: "allow", reach: "workspace", text: "" }}
      toSave={({ text, verdict, reach }) => ({ type: "saveRule", text: text ?? "", verdict, reach, replaces: null })}
      onClose={() => setAdding(false)}
    />
  ) : (
    <div class="controls">
      <Button icon="add" onClick={() => setAdding(true)}>
        Add a rule
      </Button>
    </div>
  );
}
