// Where the phone's settings are kept: `hermes.phone.*` in the user's settings, topic and token in secret storage.

import * as vscode from "vscode";
import type { PhoneOptions } from "../shared/phone";

const SECTION = "hermes.phone";
const SECRET = "phone.v1";

export interface Credentials {
  readonly topic: string;
  readonly token: string | null;
}

/** The manifest gives these settings machine scope, so a workspace has no say. The core checks their values. */
export function readOptions(): PhoneOptions {
  const settings = vscode.workspace.getConfiguration(SECTION);
  return {
    enabled: settings.get<unknown>("enabled") === true,
    server: String(settings.get<unknown>("server")),
    priority: String(settings.get<unknown>("priority")),
    sendCommand: settings.get<unknown>("sendCommand") === true,
  };
}

export async function writeOptions(options: Partial<PhoneOptions>): Promise<void> {
  for (const [key, value] of Object.entries(options)) {
    await vscode.workspace.getConfiguration(SECTION).update(key, value, vscode.ConfigurationTarget.Global);
  }
}

export async function readCredentials({ secrets }: vscode.ExtensionContext): Promise<Credentials | undefined> {
  const stored = await secrets.get(SECRET);
  return stored === undefined ? undefined : (JSON.parse(stored) as Credentials);
}

export async function writeCredentials({ secrets }: vscode.ExtensionContext, credentials: Credentials): Promise<void> {
  await secrets.store(SECRET, JSON.stringify(credentials));
}

/** Turns the phone off and deletes its topic and token. */
export async function forgetPhone({ secrets }: vscode.ExtensionContext): Promise<void> {
  await writeOptions({ enabled: false });
  await secrets.delete(SECRET);
}

/** Calls `listener` after a change to the options or the credentials, in this window or another. */
export function onPhoneChange({ secrets }: vscode.ExtensionContext, listener: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(SECTION)) listener();
    }),
    secrets.onDidChange(({ key }) => {
      if (key === SECRET) listener();
    }),
  );
}
