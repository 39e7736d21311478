// Opens the first-run walkthrough.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const RETRY_MS = 100;
const MAX_TRIES = 60;

export async function openWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  const walkthrough = `${extension.id}#start`;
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
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", walkthrough);
}
