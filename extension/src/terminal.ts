// Puts the gate in front of Hermes outside the editor, with the command that the extension carries.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, rename } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { carriedProgram, PROGRAM_NAME } from "./program";
import type { Services } from "./services";

const SET_UP = "Set Up";

export function registerTerminalSetUp(services: Services): void {
  services.context.subscriptions.push(vscode.commands.registerCommand("hermes.setUpTerminal", () => setUp(services)));
}

async function setUp({ context, agent }: Services): Promise<void> {
  const carried = carriedProgram(context);
  if (carried === undefined) {
    void vscode.window.showErrorMessage(
      "This build of Hermes Gate doesn't carry the hermes-gate command. Install the build for your platform.",
    );
    return;
  }
  const hermes = await agent.find();
  if (!hermes) return vscode.commands.executeCommand("hermes.locate");

  // The extension's own folder goes at each update, and a plugin without its program blocks every call.
  const program = join(homedir(), ".local", "bin", PROGRAM_NAME);
  const copying = existsSync(program) ? "replaces" : "copies the command to";
  const detail = `This ${copying} ${program}, and turns the plugin on in Hermes's active profile. "hermes-gate uninstall" turns it off again.`;
  const choice = await vscode.window.showInformationMessage(
    "Gate Hermes in the terminal too?",
    { modal: true, detail },
    SET_UP,
  );
  if (choice !== SET_UP) return;

  const progress = { location: vscode.ProgressLocation.Notification, title: "Setting up terminal Hermes" };
  const run = (...args: string[]) => promisify(execFile)(program, args, { cwd: homedir(), windowsHide: true });
  try {
    await vscode.window.withProgress(progress, async () => {
      // A program that is running can be replaced, but not written to.
      await cp(carried, `${program}.new`);
      await rename(`${program}.new`, program);
      await run("install");
      await run("doctor", "--hermes", hermes.executable);
    });
    void vscode.window.showInformationMessage("Terminal Hermes is gated. Restart any Hermes that is running.");
  } catch (error) {
    const { message, stdout = "" } = error as Error & { stdout?: string };
    const options = { modal: true, detail: `${message}\n${stdout}`.trim() };
    void vscode.window.showErrorMessage("The set-up of terminal Hermes did not finish.", options);
  }
}
