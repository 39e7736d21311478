// The permission mode in the status bar, and its picker.

import * as vscode from "vscode";
import type { Mode, Status } from "../generated/core";
import type { Core, Services } from "../services";
import { MODE_ORDER, MODES } from "../shared/words";

const BACKGROUNDS: Partial<Record<Mode, vscode.ThemeColor>> = {
  yolo: new vscode.ThemeColor("statusBarItem.errorBackground"),
  denyAll: new vscode.ThemeColor("statusBarItem.warningBackground"),
};

export async function chooseMode(
  { mode: current, forbiddenModes }: Status,
  setMode: Services["setMode"],
): Promise<void> {
  const items = MODE_ORDER.filter((mode) => !forbiddenModes.includes(mode)).map((mode) => ({
    mode,
    label: `$(${MODES[mode].icon}) ${MODES[mode].name}`,
    description: mode === current ? "in force" : undefined,
    detail: MODES[mode].meaning,
  }));
  const ruledOut = forbiddenModes.map((mode) => MODES[mode].name).join(", ");
  const placeHolder = `What may Hermes do without asking?${ruledOut && ` Your organisation rules out ${ruledOut}.`}`;
  const picked = await vscode.window.showQuickPick(items, { placeHolder });
  if (picked) await setMode(picked.mode);
}

/** Shows any mode but `manual`. */
export function showModeInStatusBar(context: vscode.ExtensionContext, core: Core): void {
  const item = vscode.window.createStatusBarItem("hermes.mode", vscode.StatusBarAlignment.Right);
  item.name = "Hermes Permission Mode";
  item.command = "hermes.chooseMode";

  let drawn: Mode = "manual";
  const draw = () => {
    // The status also changes with every card, which must not cost a round trip to the window.
    if (core.status.mode === drawn) return;
    drawn = core.status.mode;
    const { name, icon, meaning } = MODES[drawn];
    item.text = `$(${icon}) Hermes: ${name}`;
    item.tooltip = meaning;
    item.backgroundColor = BACKGROUNDS[drawn];
    if (drawn === "manual") item.hide();
    else item.show();
  };
  draw();
  context.subscriptions.push(
    item,
    core.onOutput((output) => {
      if (output.type === "status") draw();
    }),
  );
}
