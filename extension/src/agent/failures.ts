// Every way in which the agent can be out of service, with what the user can do about it.

import type { AgentState, Step } from "../shared/agent";

export type Failure = Extract<AgentState, { type: "failed" }>;

const RESTART = { label: "Restart", command: "hermes.restart" };
const LOG = { label: "Show Log", command: "hermes.showLog" };
const LOCATE = { label: "Find or Install Hermes", command: "hermes.locate" };

function failure(title: string, detail: string, ...steps: Step[]): Failure {
  return { type: "failed", title, detail: detail.trim(), steps };
}

export const untrusted = failure(
  "This workspace is not trusted",
  "Hermes runs commands and edits files, so it starts only in a workspace that you trust.",
  { label: "Manage Workspace Trust", command: "workbench.trust.manage" },
);

export const noFolder = failure("No folder is open", "Open the folder that Hermes should work in.", {
  label: "Open Folder",
  command: "vscode.openFolder",
});

export const noModel = failure(
  "Hermes has no model",
  "Choose a provider and a model. Hermes restarts when the set-up ends.",
  { label: "Set Up a Model", command: "hermes.setUpModel" },
  RESTART,
);

export function missing(setting: string): Failure {
  const detail =
    setting === ""
      ? "It is not on PATH or in the usual install folders."
      : `hermes.path is "${setting}", which is not the full path or the name of a program.`;
  return failure("Hermes was not found", detail, LOCATE, RESTART);
}

export function unagreed(executable: string): Failure {
  return failure(
    "This agent can't be fully gated",
    `${executable} is a wrapper or another agent, so the gate's plugin can't be loaded into it. It starts only if you ` +
      "agree. To gate every call, choose the hermes executable inside its Python environment.",
    LOCATE,
    RESTART,
  );
}

export function notStarted(cause: string): Failure {
  return failure("Hermes could not start", cause, RESTART, LOG, LOCATE);
}

export function unproven(cause: string): Failure {
  return failure(
    "The gate is not in front of Hermes",
    `No message is sent until the gate's plugin has proved that it sees every tool call.\n\n${cause}`,
    RESTART,
    LOG,
    LOCATE,
  );
}

export function crashed(cause: string): Failure {
  return failure(
    "Hermes has stopped",
    `Calls that were waiting did not run. Restart it to go on with this chat.\n\n${cause}`,
    RESTART,
    LOG,
  );
}

export function cut(cause: string): Failure {
  return failure(
    "The gate lost its connection to Hermes",
    `Hermes was ended, and calls that were waiting did not run. Restart it to go on with this chat.\n\n${cause}`,
    RESTART,
    LOG,
  );
}
