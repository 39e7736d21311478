// The names that the pages, the status bar and the pickers share.

import type { Answerer, Choice, Mode, SandboxStatus } from "../generated/core";

export interface StateWords {
  readonly name: string;
  readonly meaning: string;
  /** A codicon. */
  readonly icon: string;
}

export const MODES: Readonly<Record<Mode, StateWords>> = {
  manual: { name: "Manual", meaning: "Asks about everything that you haven't granted.", icon: "shield" },
  task: { name: "Task", meaning: "Runs what your own words ask for. The rest asks or is blocked.", icon: "target" },
  autoApprove: {
    name: "Auto-approve",
    meaning: "Runs ordinary work inside the workspace, and what you asked for. The rest asks.",
    icon: "check-all",
  },
  yolo: {
    name: "YOLO",
    meaning: "Never asks. Secrets, the gate's own files and what you have refused stay blocked.",
    icon: "flame",
  },
  denyAll: { name: "Deny all", meaning: "Blocks every call.", icon: "circle-slash" },
};

/** The modes, in the order in which a picker lists them. */
export const MODE_ORDER = Object.keys(MODES) as readonly Mode[];

export const CHOICES: Readonly<Record<Choice, string>> = {
  allowOnce: "Allow once",
  allowSession: "Allow for session",
  rejectOnce: "Reject once",
  alwaysDeny: "Always deny",
};

export const ANSWERERS: Readonly<Record<Answerer, string>> = {
  user: "You",
  phone: "Phone",
  rule: "Rule",
  timeout: "Time-out",
  stop: "Stopped",
  expired: "Expired",
  fault: "Fault",
};

/** Undefined until an agent has started, and has found out. */
export function sandboxWords(sandbox: SandboxStatus): StateWords | undefined {
  switch (sandbox.state) {
    case "unknown":
      return undefined;
    case "confined":
      return {
        name: "Confined",
        meaning: "Commands run in the sandbox. What a program does beyond its bounds passes the gate first.",
        icon: "lock",
      };
    case "notConfined":
      return {
        name: "Not confined",
        meaning: `Commands are judged only by their text, and then run with all your rights: ${sandbox.why}.`,
        icon: "unlock",
      };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
