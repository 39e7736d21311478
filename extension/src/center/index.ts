// The Control Center's editor tab: at most one, which comes back after a reload.

import * as vscode from "vscode";
import type { Services } from "../services";
import type { Destination } from "../shared/center";
import { CenterPanel } from "./panel";

const VIEW_TYPE = "hermes.controlCenter";

export function registerCenter(services: Services): void {
  let open: CenterPanel | undefined;

  function adopt(panel: vscode.WebviewPanel): CenterPanel {
    // A restored tab wakes only when it is first shown, and another may have been opened by then.
    open?.close();
    open = new CenterPanel(services, panel);
    panel.onDidDispose(() => (open = undefined));
    return open;
  }

  function create(): vscode.WebviewPanel {
    // The embedded dashboard would lose its place each time that the tab is hidden.
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    return vscode.window.createWebviewPanel(VIEW_TYPE, "Hermes Control Center", vscode.ViewColumn.Active, options);
  }

  services.context.subscriptions.push(
    vscode.commands.registerCommand("hermes.openControlCenter", (destination?: Destination) => {
      (open ?? adopt(create())).show(destination);
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel(panel) {
        adopt(panel);
        return Promise.resolve();
      },
    }),
    { dispose: () => open?.dispose() },
  );
}
