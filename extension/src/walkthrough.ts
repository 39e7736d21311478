// The first-run walkthrough. A step is ticked once its aim is reached, not when its button is clicked.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Services } from "./services";

const RETRY_MS = 100;
const MAX_TRIES = 60;

type Step = "hermes" | "model" | "mode" | "phone" | "chat";

const done = new Set<Step>();

/** Sets the context key that the manifest names for the step. */
export function markDone(step: Step): void {
  if (done.has(step)) return;
  done.add(step);
  void vscode.commands.executeCommand("setContext", `hermes.done.${step}`, true);
}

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
  // VS Code loads walkthroughs at their first use, and shows its own in place of one that isn't there yet.
  // Resetting the last step starts the loading, and fails until it is done.
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      await vscode.commands.executeCommand("welcome.markStepIncomplete", `${walkthrough}#chat`);
      break;
    } catch {
      await sleep(RETRY_MS);
    }
  }
  if (core.ask({ type: "chats", search: "" }).chats.length > 0) markDone("chat");
  if (await agent.find()) markDone("hermes");
  // It sees only those changes of a context key that come after the loading.
  for (const step of done) await vscode.commands.executeCommand("welcome.markStepComplete", `${walkthrough}#${step}`);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", walkthrough);
}
