// How far a call has come, at the end of its line.

import type { VNode } from "preact";
import type { CallView, Progress } from "../../extension/src/generated/core";
import { Icon } from "../shared/controls";
import { isFromProcess } from "./sandbox";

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

export function ProgressMark({ call, paused }: { call: CallView; paused: boolean }): VNode {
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
