// A call that needs no answer, or has one: a compact line that unfolds.

import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import type { CallView } from "../../extension/src/generated/core";
import { Icon, IconButton } from "../shared/controls";
import { Prose } from "../shared/prose";
import { Verbatim } from "./code";
import { DiffStat } from "./diff";
import { Fold } from "./fold";
import { tree } from "./items";
import { outcomeOf } from "./outcome";
import { ProgressMark } from "./progress";
import { iconOf, Request } from "./request";
import { askToRunAgain, isFromProcess, liftKey, RunUnconfined, Unconfined } from "./sandbox";
import { Lift } from "./task";
import { ChangedFiles } from "./undo/changes";
import { beginUndo } from "./undo/state";

const SUMMARY_CHARACTERS = 200;
/** A secret is simply unreadable in the sandbox, which shows only in a command's output. */
const DENIED = /permission denied|EACCES|EPERM|not permitted/i;

export function CallLine({ item, call }: { item: number; call: CallView }): VNode {
  const { changes } = call;
  const paused = useComputed(() => reachesOf(item).some(({ card }) => card !== null)).value;
  const refusals = useComputed(() => reachesOf(item).filter(({ progress }) => progress === "refused").length).value;
  const undo = changes?.undoable && (
    <IconButton icon="discard" label="Undo this call" onClick={() => beginUndo(item)} />
  );
  // Its result only repeats the diff.
  const isPlainEdit = call.diffs.length > 0 && call.progress === "done";
  const hasEnded = call.outcome?.allowed === true && call.progress !== "running";
  const wayOut = hasEnded && liftKey(call) !== undefined && !isFromProcess(call) && (
    <p class="outcome way-out">
      <RunUnconfined call={call} then={() => askToRunAgain(call)} />
    </p>
  );
  const wasHindered = refusals > 0 || (call.progress === "failed" && DENIED.test(call.result ?? ""));
  return (
    <>
      <Fold summary={<Summary call={call} />} aside={[undo, <ProgressMark call={call} paused={paused} />]}>
        <Request call={call} item={item} />
        {changes && call.diffs.length === 0 && <ChangedFiles item={item} changes={changes} />}
        <p class="muted">
          <Prose text={call.reason} /> <span class="rule">Rule: {call.rule}</span>
        </p>
        {call.result && !isPlainEdit && <Verbatim name="result" text={call.result} />}
        {!wasHindered && wayOut}
      </Fold>
      <p class="outcome">
        <Prose text={outcomeOf(call, refusals)} />
      </p>
      {wasHindered && wayOut}
      {call.prohibition !== null && <Lift line={call.prohibition} />}
    </>
  );
}

/** What the processes of a call have asked for beyond the sandbox. */
function reachesOf(item: number): CallView[] {
  const bodies = tree.value.get(item)?.map((entry) => entry.item.value.body) ?? [];
  return bodies.flatMap((body) => (body.type === "call" && isFromProcess(body.call) ? [body.call] : []));
}

function Summary({ call }: { call: CallView }): VNode {
  const { subject, tool, title, diffs } = call;
  const start = subject.length > SUMMARY_CHARACTERS ? `${subject.slice(0, SUMMARY_CHARACTERS)}…` : subject || tool;
  return (
    <>
      <Icon name={iconOf(call)} label={title} />
      {isFromProcess(call) ? <Prose text={start} /> : <code>{start}</code>}
      {diffs.length > 0 && <DiffStat diffs={diffs} />}
      <Unconfined call={call} />
    </>
  );
}
