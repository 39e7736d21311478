// Activation: builds the services and hands them to each page. Nothing here waits for Hermes.

import * as vscode from "vscode";
import { HermesAgent } from "./agent";
import { registerAgentCommands } from "./agent/commands";
import { registerCenter } from "./center";
import { registerChat } from "./chat";
import { createCore } from "./core";
import { registerPhone } from "./phone";
import type { Services } from "./services";
import { registerSettings } from "./settings";
import { registerTerminalSetUp } from "./terminal";
import { createUndo } from "./undo";

let shutDown: (() => Promise<unknown>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Hermes Gate", { log: true });
  const core = createCore(context, log);
  const undo = createUndo(context, core);
  const setMode = registerSettings(context, core);
  const agent = new HermesAgent(context, core, log);
  shutDown = () => Promise.all([core.dispose(), agent.end()]);
  registerAgentCommands(context, agent);
  context.subscriptions.push(
    vscode.commands.registerCommand("hermes.showLog", () => {
      log.show();
    }),
  );

  const services: Services = { context, core, agent, undo, setMode };
  registerChat(services);
  registerCenter(services);
  registerPhone(services);
  registerTerminalSetUp(services);
}

/** VS Code waits for this, so Hermes, what it started and the notifications on the phone end with the window. */
export async function deactivate(): Promise<void> {
  await shutDown?.();
}
