// The notification for cards that wait out of sight.

import * as vscode from "vscode";
import type { WaitingCard } from "../generated/core";
import { plain } from "../settings/dialogs";

const MAX_SUBJECT = 120;

/** It is a progress notification, the only kind that can be taken back once the card is answered. */
export class CardNotification implements vscode.Disposable {
  #shown: { readonly text: string; readonly close: () => void } | undefined;

  show(cards: readonly WaitingCard[]): void {
    const text = describe(cards);
    if (text === this.#shown?.text) return;
    this.dispose();
    if (!text) return;
    const closed = new Promise<void>((close) => (this.#shown = { text, close }));
    void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title: text }, () => closed);
  }

  dispose(): void {
    this.#shown?.close();
    this.#shown = undefined;
  }
}

function describe([first, ...others]: readonly WaitingCard[]): string | undefined {
  if (!first) return undefined;
  const subject = first.subject.length > MAX_SUBJECT ? `${first.subject.slice(0, MAX_SUBJECT)}…` : first.subject;
  const more = others.length > 0 ? ` (and ${others.length} more)` : "";
  const link = `command:hermes.revealCall?${encodeURIComponent(JSON.stringify([first.chat, first.item]))}`;
  return `Hermes needs permission. [Show the card](${link}) · ${plain(`${first.title}: ${subject}`)}${more}`;
}
