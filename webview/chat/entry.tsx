// One item of the timeline.

import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import type { CallView, Level, PlanStep } from "../../extension/src/generated/core";
import { Button, Icon, IconButton } from "../shared/controls";
import { Prose } from "../shared/prose";
import { CallLine } from "./call";
import { Card } from "./card";
import { Fold } from "./fold";
import { type Entry, isLatest, lastTask, lastUndoable, tree } from "./items";
import { Markdown } from "./markdown";
import { running } from "./state";
import { Task } from "./task";
import { TurnChanges, UndoneLine } from "./undo/changes";
import { beginUndo } from "./undo/state";

const STEPS: Readonly<Record<string, { name: string; label: string }>> = {
  completed: { name: "pass-filled", label: "Done" },
  in_progress: { name: "arrow-circle-right", label: "In progress" },
};

/** A notice that names this command gets a button for it. */
const SET_UP_MODEL = "Set Up a Model";

export function Entries({ parent }: { parent: number | null }): VNode {
  return (
    <>
      {tree.value.get(parent)?.map((entry) => (
        <EntryView key={entry.id} entry={entry} />
      ))}
    </>
  );
}

function EntryView({ entry: { id, item } }: { entry: Entry }): VNode | null {
  const { body } = item.value;
  switch (body.type) {
    case "user":
      return <Prompt id={id} {...body} />;
    case "agent":
      return (
        <div class="reply">
          <span class="visually-hidden">Hermes: </span>
          <Markdown text={body.text} />
        </div>
      );
    case "thought":
      return (
        <div class="thought">
          <Fold summary={[<Icon name="lightbulb" />, "Thoughts"]}>
            <Markdown text={body.text} />
          </Fold>
        </div>
      );
    case "notice":
      return <Notice {...body} />;
    case "plan":
      return <Plan steps={body.steps} />;
    case "task":
      return lastTask.value?.id === id ? <Task /> : null;
    case "changes":
      return <TurnChanges item={id} changes={body} />;
    case "undone":
      return <UndoneLine item={id} undone={body} />;
    case "call":
      return <Call id={id} call={body.call} />;
  }
}

function Prompt({ id, text, attachments }: { id: number; text: string; attachments: readonly string[] }): VNode {
  // Beyond the stretch that the page holds, only the core knows.
  const undoable = useComputed(() => !isLatest.value || (lastUndoable.value ?? -1) > id);
  return (
    <div class="prompt" data-prompt={id}>
      {undoable.value && (
        <IconButton icon="discard" label="Undo all since this message" onClick={() => beginUndo(id)} />
      )}
      <p class={text ? undefined : "visually-hidden"}>
        <span class="visually-hidden">You: </span>
        {text}
      </p>
      {attachments.length > 0 && (
        <ul class="chips" aria-label="Attached">
          {attachments.map((label, index) => (
            <li key={index} class="chip">
              <Icon name="attach" />
              <span>{label}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Notice({ level, text }: { level: Level; text: string }): VNode {
  return (
    <div class={`notice with-icon ${level}`}>
      <Icon name={level} label={level} />
      <div class="stack">
        <Prose text={text} />
        {text.includes(`Hermes: ${SET_UP_MODEL}`) && (
          <div class="steps">
            <Button onClick={running("hermes.setUpModel")}>{SET_UP_MODEL}</Button>
          </div>
        )}
      </div>
    </div>
  );
}

function Call({ id, call }: { id: number; call: CallView }): VNode {
  const hasChildren = useComputed(() => Boolean(tree.value.get(id)?.length));
  return (
    <>
      <div
        class="call"
        tabIndex={-1}
        data-item={id}
        data-progress={call.progress}
        data-verdict={call.verdict}
        data-by={call.outcome?.by}
      >
        {call.card ? <Card item={id} call={call} card={call.card} /> : <CallLine item={id} call={call} />}
      </div>
      {hasChildren.value && (
        <div class="nested" role="group" aria-label={`Calls made by: ${call.title}`}>
          <Entries parent={id} />
        </div>
      )}
    </>
  );
}

function Plan({ steps }: { steps: readonly PlanStep[] }): VNode {
  const done = steps.filter(({ status }) => status === "completed").length;
  return (
    <div class="panel plan">
      <h2>
        Plan <span class="muted">{`${done} of ${steps.length}`}</span>
      </h2>
      <ol>
        {steps.map(({ text, status }, index) => (
          <li key={index} class="with-icon" data-status={status}>
            <Icon {...(STEPS[status] ?? { name: "circle-large-outline", label: "To do" })} />
            {text}
          </li>
        ))}
      </ol>
    </div>
  );
}
