// The commands that get Hermes going: restart it, find or install it, give it a model.

import { homedir } from "node:os";
import * as vscode from "vscode";
import { currentSearch, type HermesAgent } from ".";
import { findAll } from "./locate";

const INSTALL =
  process.platform === "win32"
    ? "iex (irm https://hermes-agent.nousresearch.com/install.ps1)"
    : "curl -fsSL https://hermes-agent.nousresearch.com/install.sh | bash";

/** Runs a program in a terminal that stays until its last words have been read. */
function thenWait(program: string, argument: string): vscode.TerminalOptions {
  if (process.platform === "win32") {
    return { shellPath: "cmd.exe", shellArgs: `/d /s /c ""%HERMES%" ${argument} & pause"`, env: { HERMES: program } };
  }
  const script = `"$0" ${argument}; printf '\\nPress Enter to close this terminal.'; read -r _`;
  return { shellPath: "/bin/sh", shellArgs: ["-c", script, program] };
}

export function registerAgentCommands(context: vscode.ExtensionContext, agent: HermesAgent): void {
  const setUpTerminals = new WeakSet<vscode.Terminal>();
  const openTerminal = (options: vscode.TerminalOptions) => {
    const terminal = vscode.window.createTerminal({ cwd: homedir(), isTransient: true, ...options });
    setUpTerminals.add(terminal);
    terminal.show();
    return terminal;
  };

  const use = async (executable: string | undefined) => {
    if (executable === undefined) return;
    await vscode.workspace.getConfiguration("hermes").update("path", executable, vscode.ConfigurationTarget.Global);
    agent.revive();
  };
  const browse = async () => use((await vscode.window.showOpenDialog({ openLabel: "Use This Hermes" }))?.[0]?.fsPath);
  const install = () => {
    const shellPath = process.platform === "win32" ? "powershell.exe" : undefined;
    openTerminal({ name: "Install Hermes", shellPath }).sendText(INSTALL, false);
  };

  const locate = async () => {
    const found = await findAll(currentSearch());
    const picked = await vscode.window.showQuickPick(
      [
        ...found.map((executable) => ({ label: executable, description: "found", act: () => use(executable) })),
        { label: "$(folder-opened) Choose the executable…", act: browse },
        {
          label: "$(cloud-download) Install Hermes",
          detail: "Types the official installer's command into a terminal, for you to run.",
          act: install,
        },
      ],
      { placeHolder: "Which Hermes should this window use?" },
    );
    await picked?.act();
  };

  const setUpModel = async () => {
    const hermes = await agent.find();
    if (hermes) openTerminal({ name: "Hermes Model", ...thenWait(hermes.executable, "model") });
    else await locate();
  };

  context.subscriptions.push(
    vscode.commands.registerCommand("hermes.restart", () => {
      agent.restart();
    }),
    vscode.commands.registerCommand("hermes.locate", locate),
    vscode.commands.registerCommand("hermes.setUpModel", setUpModel),
    vscode.window.onDidCloseTerminal((terminal) => {
      if (setUpTerminals.has(terminal)) agent.followSetUp();
    }),
  );
}
