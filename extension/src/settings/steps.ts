// Ticks the walkthrough's steps, through the context keys that the manifest names.

import * as vscode from "vscode";

type Step = "hermes" | "model" | "mode" | "phone" | "chat";

const done = new Set<Step>();

export function markDone(step: Step): void {
  if (done.has(step)) return;
  done.add(step);
  void vscode.commands.executeCommand("setContext", `hermes.done.${step}`, true);
}
