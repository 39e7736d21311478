// Keeps the core told of the editor's settings, folders and focus, and writes the mode back.

import * as vscode from "vscode";
import type { Layered, Mode } from "../generated/core";
import type { Core, Services } from "../services";
import { Dialogs } from "./dialogs";
import { chooseMode, showModeInStatusBar } from "./mode";

const MODE = "hermes.permissionMode";
const PATH = "hermes.path";

export function registerSettings(context: vscode.ExtensionContext, core: Core): Services["setMode"] {
  const dialogs = new Dialogs(context, core);
  const sendSettings = () => core.send({ type: "settings", mode: layers(MODE), agentPath: layers(PATH) });
  const sendFocus = () => core.send({ type: "focus", focused: vscode.window.state.focused });

  const setMode = async (mode: Mode) => {
    const inWorkspace = core.status.modeInWorkspace;
    const written = () => layers(MODE)[inWorkspace ? "workspace" : "user"] ?? undefined;
    const write = async (value: unknown) => {
      await vscode.workspace.getConfiguration().update(MODE, value, !inWorkspace);
      sendSettings();
    };
    // Only a change raises a confirmation that was declined or put off before.
    if (written() === mode && core.status.mode !== mode) await write(core.status.mode);
    const before = written();
    // A mode that the user declined must not stay in the file as if it held.
    if (!(await dialogs.confirm(() => write(mode)))) await write(before);
  };

  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(MODE) || change.affectsConfiguration(PATH)) sendSettings();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(sendSettings),
    vscode.workspace.onDidChangeWorkspaceFolders(() => core.send({ type: "roots", roots: workspaceRoots() })),
    vscode.window.onDidChangeWindowState(sendFocus),
    core.onReset(sendFocus),
    vscode.commands.registerCommand("hermes.chooseMode", () => chooseMode(core.status.mode, setMode)),
  );
  sendSettings();
  sendFocus();
  showModeInStatusBar(context, core);
  return setMode;
}

export function workspaceRoots(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

function layers(key: string): Layered {
  const values = vscode.workspace.getConfiguration().inspect(key);
  const workspace = vscode.workspace.isTrusted ? values?.workspaceValue : undefined;
  return { user: values?.globalValue ?? null, workspace: workspace ?? null };
}
