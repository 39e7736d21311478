// The questions of `Hermes: Set Up Phone Approvals`.

import * as vscode from "vscode";
import type { Core } from "../services";
import type { PhoneOptions } from "../shared/phone";
import { messageOf } from "../shared/words";
import type { Credentials } from "./settings";

export type Setup = Credentials &
  Pick<PhoneOptions, "server"> &
  Partial<Pick<PhoneOptions, "priority" | "sendCommand">>;

const PROMPT = { title: "Set Up Phone Approvals", ignoreFocusOut: true };

/** Undefined if the user gives up. `server` and `current` are what is set up now. */
export async function askForSetup(
  core: Core,
  server: string,
  current: Credentials | undefined,
): Promise<Setup | undefined> {
  const ways: (vscode.QuickPickItem & { follow(): Setup | Promise<Setup | undefined> })[] = [];
  const profile = core.ask({ type: "profilePhone" });
  if (profile.topic !== null) {
    const { topic, token, priority, sendCommand } = profile;
    const setup = { server: profile.server ?? server, topic, token, priority, sendCommand };
    ways.push({
      label: "Use the settings of your Hermes profile",
      detail: `Its topic${setup.token === null ? "" : " and token"} on ${setup.server}. Your phone stays subscribed.`,
      follow: () => setup,
    });
  }
  if (current) {
    ways.push({
      label: "Keep the topic",
      detail: "Change the server or the access token.",
      follow: () => askForServer(core, server, current.topic, current.token),
    });
  }
  ways.push({
    label: "Make a new topic",
    detail: "Your phone subscribes to it with a QR code.",
    follow: () => askForServer(core, server, null, current?.token ?? null),
  });
  if (current?.token) {
    ways.push({
      label: "Delete the access token",
      detail: "Keep the server and the topic.",
      follow: () => ({ server, topic: current.topic, token: null }),
    });
  }

  const way =
    ways.length > 1
      ? await vscode.window.showQuickPick(ways, { ...PROMPT, placeHolder: "Which ntfy topic gets the questions?" })
      : ways[0];
  return way?.follow();
}

/** A `topic` of `null` asks the core for a fresh one. `oldToken` is that of the `suggested` server. */
async function askForServer(
  core: Core,
  suggested: string,
  topic: string | null,
  oldToken: string | null,
): Promise<Setup | undefined> {
  const topicOn = (server: string): string => core.ask({ type: "topic", server: server.trim(), topic }).topic;
  const server = await vscode.window.showInputBox({
    ...PROMPT,
    prompt: "The ntfy server. It will see each question's reason and redacted command.",
    value: suggested,
    validateInput(text) {
      try {
        topicOn(text);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  if (server === undefined) return undefined;

  const token = await askForToken(oldToken, server.trim() === suggested ? undefined : server.trim());
  return token === undefined ? undefined : { server: server.trim(), topic: topicOn(server), token };
}

/** An empty box never deletes the old token, and never sends it to a new server, unless the user says so. */
async function askForToken(old: string | null, newServer: string | undefined): Promise<string | null | undefined> {
  const ifEmpty = old === null ? "Otherwise leave it empty." : "Leave it empty to keep the one that is stored.";
  const typed = await vscode.window.showInputBox({
    ...PROMPT,
    prompt: `The access token, if the server has access control. ${ifEmpty}`,
    placeHolder: "tk_…",
    password: true,
  });
  if (typed === undefined) return undefined;
  if (typed.trim()) return typed.trim();
  if (old === null || newServer === undefined) return old;
  const choices = [
    { label: "Use no token", detail: "The stored one is deleted.", token: null },
    { label: "Use the stored token", detail: `It is sent to ${newServer}.`, token: old },
  ];
  const placeHolder = "The stored token was for another server";
  return (await vscode.window.showQuickPick(choices, { ...PROMPT, placeHolder }))?.token;
}
