// Keeps the core supplied with the phone's settings, and offers the command that makes them.

import * as vscode from "vscode";
import type { PhoneSettings } from "../generated/core";
import type { Services } from "../services";
import { plain } from "../settings/dialogs";
import type { Destination } from "../shared/center";
import { messageOf } from "../shared/words";
import { onPhoneChange, readCredentials, readOptions, writeCredentials, writeOptions } from "./settings";
import { askForSetup } from "./setup";

export function registerPhone({ context, core }: Services): void {
  let supplied = JSON.stringify(null);

  // New settings end what is on the phone, so the same ones are never sent twice.
  function supply(settings: PhoneSettings | null): void {
    const text = JSON.stringify(settings);
    if (text === supplied) return;
    supplied = text;
    core.send({ type: "phone", settings });
  }

  async function sync(): Promise<void> {
    // Opening secret storage can raise the system's keyring prompt, so it waits until the phone is on.
    const credentials = readOptions().enabled ? await readCredentials(context) : undefined;
    const { enabled, ...options } = readOptions();
    supply(enabled && credentials ? { ...options, ...credentials } : null);
    if (enabled && !credentials) void offerSetup("Phone approvals are on, but this editor has no topic yet.");
  }

  function syncOrWarn(): void {
    sync().catch((error: unknown) => {
      supply(null);
      return offerSetup(`The phone's topic can't be read from secret storage: ${messageOf(error)}`);
    });
  }

  async function setUp(): Promise<void> {
    const setup = await askForSetup(core, readOptions().server, await readCredentials(context).catch(() => undefined));
    if (!setup) return;
    const { topic, token, ...options } = setup;
    // Off in between, so that no question goes to one server with another's credentials.
    await writeOptions({ enabled: false, ...options });
    await writeCredentials(context, { topic, token });
    await writeOptions({ enabled: true });
    await sync();
    core.send({ type: "testPhone" });
    const destination: Destination = { section: "phone", showCode: true };
    await vscode.commands.executeCommand("hermes.openControlCenter", destination);
  }

  context.subscriptions.push(
    vscode.commands.registerCommand("hermes.setUpPhone", setUp),
    onPhoneChange(context, syncOrWarn),
    core.onReset(() => {
      supplied = JSON.stringify(null);
      syncOrWarn();
    }),
  );
  syncOrWarn();
}

async function offerSetup(problem: string): Promise<void> {
  if (await vscode.window.showWarningMessage(plain(problem), "Set Up Phone Approvals")) {
    await vscode.commands.executeCommand("hermes.setUpPhone");
  }
}
