// The names that the pages, the status bar and the pickers share.

import type { Answerer, Choice, Mode } from "../generated/core";

export interface ModeWords {
  readonly name: string;
  readonly meaning: string;
  /** A codicon. */
  readonly icon: string;
}

export const MODES: Readonly<Record<Mode, ModeWords>> = {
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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
