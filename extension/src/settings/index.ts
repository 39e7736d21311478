// Keeps the core told of the editor's settings, folders and focus, and writes the mode back.

import * as vscode from "vscode";
import type { Layered, Mode } from "../generated/core";
import type { Core, Services } from "../services";
import { markDone } from "../walkthrough";
import { checkout, isTracked, settingsFile } from "./checkout";
import { Dialogs } from "./dialogs";
import { chooseMode, showModeInStatusBar } from "./mode";
import { showSandboxInStatusBar } from "./sandbox";

const MODE = "hermes.permissionMode";
const PATH = "hermes.path";

export function registerSettings(context: vscode.ExtensionContext, core: Core): Services["setMode"] {
  const dialogs = new Dialogs(context, core);
  const sendSettings = () =>
    core.send({ type: "settings", mode: layers(MODE), agentPath: layers(PATH), checkout: checkout() });
  const sendFocus = () => core.send({ type: "focus", focused: vscode.window.state.focused });

  const setMode = async (mode: Mode) => {
    if (core.status.modeInWorkspace && mode === core.status.mode) return;
    const layer = core.status.modeInWorkspace ? await askWhichLayer() : "user";
    if (!layer) return;
    const written = () => layers(MODE)[layer] ?? undefined;
    const write = async (value: unknown) => {
      await vscode.workspace.getConfiguration().update(MODE, value, layer === "user");
      sendSettings();
    };
    // Only a change raises a confirmation that was declined or put off before.
    if (written() === mode && core.status.mode !== mode) await write(core.status.mode);
    const before = written();
    // A mode that the user declined must not stay in the file as if it held.
    if (!(await dialogs.confirm(() => write(mode)))) await write(before);
    else if (layer === "user") core.send({ type: "intent", intent: { type: "useOwnMode" } });
    if (core.status.mode === mode) markDone("mode");
  };

  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(MODE) || change.affectsConfiguration(PATH)) sendSettings();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(sendSettings),
    vscode.workspace.onDidChangeWorkspaceFolders(() => core.send({ type: "roots", roots: workspaceRoots() })),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      sendFocus();
      // Another repository may have taken the folder's place meanwhile.
      if (focused && core.status.modeInWorkspace) sendSettings();
    }),
    core.onReset(sendFocus),
    vscode.commands.registerCommand("hermes.chooseMode", () => chooseMode(core.status, setMode)),
  );
  sendSettings();
  sendFocus();
  showModeInStatusBar(context, core);
  showSandboxInStatusBar(context, core);
  return setMode;
}

export function workspaceRoots(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

/** A file that is shared through git is changed only if the user says so. Undefined if they give up. */
async function askWhichLayer(): Promise<keyof Layered | undefined> {
  const file = settingsFile();
  if (file === undefined || !(await isTracked(file))) return "workspace";
  const own = { title: "Use My Own Settings", layer: "user" } as const;
  const shared = { title: "Change the File", layer: "workspace" } as const;
  const title = `The mode is set in ${vscode.workspace.asRelativePath(file)}, which git tracks.`;
  const detail = "Your own settings hold in your other workspaces too. The file's mode is then set aside here.";
  return (
    await vscode.window.showInformationMessage<typeof own | typeof shared>(title, { modal: true, detail }, own, shared)
  )?.layer;
}

function layers(key: string): Layered {
  const values = vscode.workspace.getConfiguration().inspect(key);
  const workspace = vscode.workspace.isTrusted ? values?.workspaceValue : undefined;
  return { user: values?.globalValue ?? null, workspace: workspace ?? null };
}
