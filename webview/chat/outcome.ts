// The words under a call's line: what it has changed, and who or what let it run.

import type { Answerer, CallView, Choice, Outcome } from "../../extension/src/generated/core";
import { counted } from "../shared/more";
import { formatTime } from "../shared/time";
import { isFromProcess } from "./sandbox";
import { isUndone, summaryOf } from "./undo/changes";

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

/** `refusals` counts what the sandbox has refused its processes. */
export function outcomeOf(call: CallView, refusals: number): string {
  const refused = refusals > 0 && `The sandbox refused ${counted(refusals, "operation")}`;
  return [refused, effectOf(call), describe(call)].filter(Boolean).join(" · ");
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
