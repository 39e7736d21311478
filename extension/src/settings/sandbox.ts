// Whether commands are confined, in the status bar.

import * as vscode from "vscode";
import type { Core } from "../services";
import type { Destination } from "../shared/center";
import { sandboxWords } from "../shared/words";

export function showSandboxInStatusBar(context: vscode.ExtensionContext, core: Core): void {
  const item = vscode.window.createStatusBarItem("hermes.sandbox", vscode.StatusBarAlignment.Right);
  const destination: Destination = { section: "permissions" };
  item.name = "Hermes Sandbox";
  item.command = { command: "hermes.openControlCenter", title: "Open the Control Center", arguments: [destination] };

  const draw = () => {
    const words = sandboxWords(core.status.sandbox);
    // The status also changes with every card, which must not cost a round trip to the window.
    if (words?.meaning === item.tooltip) return;
    item.tooltip = words?.meaning;
    if (words) {
      item.text = `$(${words.icon}) Hermes ${words.name.toLowerCase()}`;
      item.show();
    } else {
      item.hide();
    }
  };
  draw();
  context.subscriptions.push(
    item,
    core.onOutput((output) => {
      if (output.type === "status") draw();
    }),
  );
}
