// The task policy of one chat, and the configuration behind it.

import type { VNode } from "preact";
import type { LineKind, TaskLine, Verdict } from "../../extension/src/generated/core";
import { MODES } from "../../extension/src/shared/words";
import { Button } from "../shared/controls";
import { Prose } from "../shared/prose";
import { ChatPicker } from "./chat-picker";
import { useIntent, useQuery } from "./requests";
import { bridge, chat } from "./state";
import { Empty, focusGroup, Group, Mark, Problem } from "./widgets";

const KINDS: Readonly<Record<LineKind, { verdict: Verdict; name: string; undo: string }>> = {
  permit: { verdict: "allow", name: "Allow", undo: "Remove" },
  suspended: { verdict: "ask", name: "On hold", undo: "Remove" },
  prohibition: { verdict: "block", name: "Block", undo: "Lift" },
  caution: { verdict: "ask", name: "Ask", undo: "Lift" },
};

export function Task(): VNode {
  const { query, reply, error } = useQuery({ type: "task", chat: chat.value }, "task");
  const mode = MODES[bridge.status.value?.mode ?? "manual"].name;
  return (
    <>
      <Group
        title="Task policy"
        about={`Drawn from your own words. Prohibitions hold in every mode, permits in ${MODES.task.name} and ${MODES.autoApprove.name}. The mode is now ${mode}.`}
        aside={<ChatPicker />}
      >
        <Problem text={error} />
        {reply?.lines.length === 0 && <Empty>No permit or prohibition is in force in this chat.</Empty>}
        <ul class="rows">
          {reply?.lines.map((line) => (
            <Line key={line.id} chat={query?.chat ?? ""} line={line} />
          ))}
        </ul>
      </Group>
      <Group title="Configuration" about="Each value in force, and where it came from.">
        <table class="values">
          <thead>
            <tr>
              <th scope="col">Key</th>
              <th scope="col">Value</th>
              <th scope="col">From</th>
            </tr>
          </thead>
          <tbody>
            {reply?.config.map(({ key, value, origin }) => (
              <tr key={key} class={origin === "default" ? undefined : "changed"}>
                <th scope="row">{key}</th>
                <td>
                  <code>{value}</code>
                </td>
                <td class="muted">{origin}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Group>
    </>
  );
}

function Line({ chat, line: { id, kind, text, quote } }: { chat: string; line: TaskLine }): VNode {
  const [intend, refusal] = useIntent();
  const { verdict, name, undo } = KINDS[kind];
  return (
    <li>
      <div class="row">
        <Mark verdict={verdict}>{name}</Mark>
        <span class="row-text">
          <Prose text={text} />
          {quote && <q class="muted">{quote}</q>}
        </span>
        <Button
          kind="link"
          removes
          onClick={(event) => {
            focusGroup(event.currentTarget);
            intend({ type: "removeTaskLine", chat, line: id });
          }}
        >
          {undo}
        </Button>
      </div>
      <Problem text={refusal} />
    </li>
  );
}
