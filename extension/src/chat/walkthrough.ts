// The first-run walkthrough. A step is ticked once its aim is reached, not when its button is clicked.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Services } from "../services";
import { markDone } from "../settings/steps";

const RETRY_MS = 100;
const MAX_TRIES = 60;

export function followWalkthrough({ core, agent }: Services, chatInView: () => string): vscode.Disposable {
  return vscode.Disposable.from(
    agent.onChange(() => {
      if (agent.state.type !== "ready") return;
      markDone("hermes");
      if (agent.chatState(chatInView()).model !== undefined) markDone("model");
    }),
    core.onOutput((output) => {
      if (output.type === "deliver") markDone("chat");
      if (output.type === "status" && output.status.phone.state === "tested") markDone("phone");
    }),
  );
}

export async function openWalkthrough({ context, core, agent }: Services): Promise<void> {
  const walkthrough = `${context.extension.id}#start`;
  const hasChatted = core.ask({ type: "chats", search: "" }).chats.length > 0;
  // VS Code loads walkthroughs at their first use, and shows its own in place of one that isn't there yet.
  // Marking the last step starts the loading, and fails until it is done.
  const mark = hasChatted ? "welcome.markStepComplete" : "welcome.markStepIncomplete";
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      await vscode.commands.executeCommand(mark, `${walkthrough}#chat`);
      break;
    } catch {
      await sleep(RETRY_MS);
    }
  }
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", walkthrough);
  if (await agent.find()) markDone("hermes");
}
