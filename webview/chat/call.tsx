// A call that needs no answer, or has one: a compact line that unfolds.

import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import type { Answerer, CallView, Choice, Outcome, Progress } from "../../extension/src/generated/core";
import { Button, Icon, IconButton } from "../shared/controls";
import { counted } from "../shared/more";
import { Prose } from "../shared/prose";
import { formatTime } from "../shared/time";
import { Verbatim } from "./code";
import { DiffStat } from "./diff";
import { focusComposer } from "./draft";
import { Fold } from "./fold";
import { lastTask, tree } from "./items";
import { iconOf, Request } from "./request";
import { askToRunAgain, isFromProcess, liftKey, RunUnconfined, Unconfined } from "./sandbox";
import { chat, intend } from "./state";
import { ChangedFiles, isUndone, summaryOf } from "./undo/changes";
import { beginUndo } from "./undo/state";

const SUMMARY_CHARACTERS = 200;

const PROGRESS: Readonly<Record<Progress, { icon: string; label: string }>> = {
  waiting: { icon: "clock", label: "Waiting" },
  refused: { icon: "circle-slash", label: "Not run" },
  running: { icon: "loading", label: "Running" },
  done: { icon: "check", label: "Done" },
  failed: { icon: "error", label: "Failed" },
  stopped: { icon: "debug-stop", label: "Stopped" },
  unreported: { icon: "question", label: "Its end was never reported" },
};

const PAUSED = { icon: "debug-pause", label: "Paused" };

const ANSWERS: Readonly<Record<Choice, string>> = {
  allowOnce: "Allowed once",
  allowSession: "Allowed for session",
  rejectOnce: "Rejected once",
  alwaysDeny: "Always denied",
};

const ENDINGS: Readonly<Record<Answerer, (answer: string) => string>> = {
  user: (answer) => `${answer} by you`,
  phone: (answer) => `${answer} from your phone`,
  rule: (answer) => `${answer} by a rule`,
  timeout: () => "Denied: no answer in time",
  stop: () => "Denied: the turn was stopped",
  expired: () => "Expired: the agent was gone",
  fault: () => "Denied: the gate had a fault",
};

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
  // A secret is simply unreadable in the sandbox, so that shows only in the output.
  const wasHindered = refusals > 0 || /permission denied|EACCES|EPERM|not permitted/i.test(call.result ?? "");
  const refused = refusals > 0 && `The sandbox refused ${counted(refusals, "operation")}`;
  return (
    <>
      <Fold summary={<Summary call={call} />} aside={[undo, <Status call={call} paused={paused} />]}>
        <Request call={call} item={item} />
        {changes && call.diffs.length === 0 && <ChangedFiles item={item} changes={changes} />}
        <p class="muted">
          <Prose text={call.reason} /> <span class="rule">Rule: {call.rule}</span>
        </p>
        {call.result && !isPlainEdit && <Verbatim name="result" text={call.result} />}
        {!wasHindered && wayOut}
      </Fold>
      <p class="outcome">
        <Prose text={[refused, effectOf(call), describe(call)].filter(Boolean).join(" · ")} />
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

function Status({ call, paused }: { call: CallView; paused: boolean }): VNode {
  const { icon, label } = paused ? PAUSED : progressOf(call);
  const words = paused ? label : endingOf(call);
  return (
    <span class="progress">
      {words && <span aria-hidden="true">{words}</span>}
      <Icon
        name={icon}
        label={call.exitCode ? `${label}, with exit code ${call.exitCode}` : label}
        spin={icon === "loading"}
      />
    </span>
  );
}

/** What a process was let through with has no end of its own. */
function progressOf(call: CallView): { icon: string; label: string } {
  return isFromProcess(call) && call.outcome?.allowed
    ? { icon: "check", label: "Let through" }
    : PROGRESS[call.progress];
}

/** Words beside the icon, for a call that began and didn't end well. */
function endingOf({ progress, exitCode }: CallView): string | undefined {
  if (progress === "failed" && exitCode) return `Exit ${exitCode}`;
  return progress === "failed" || progress === "stopped" ? PROGRESS[progress].label : undefined;
}

/** An edit's line counts already stand beside its path. */
function effectOf({ changes, diffs }: CallView): string | undefined {
  if (!changes) return undefined;
  if (isUndone(changes)) return "Undone";
  return diffs.length === 0 ? summaryOf(changes) : undefined;
}

function describe(call: CallView): string {
  const { verdict, reason, outcome } = call;
  if (!outcome || (verdict !== "ask" && outcome.by === "rule")) {
    return verdict === "block" ? `Blocked. ${reason}` : reason;
  }
  const note = outcome.note ? ` · “${outcome.note}”` : "";
  const hasGone = outcome.by === "stop" && isFromProcess(call);
  const ending = hasGone ? "The command ended before an answer" : ENDINGS[outcome.by](answerOf(outcome));
  return `${ending} · ${formatTime(outcome.at)}${note}`;
}

function answerOf({ choice, allowed }: Outcome): string {
  if (choice) return ANSWERS[choice];
  return allowed ? "Allowed" : "Blocked";
}

export function removing(line: number): () => void {
  return () => {
    intend({ type: "removeTaskLine", chat: chat.value, line });
    focusComposer();
  };
}

function Lift({ line }: { line: number }): VNode {
  const holds = lastTask.value?.body.lines.some(({ id }) => id === line) ?? true;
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
