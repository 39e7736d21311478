// Shows the core's confirmations, problems and refusals.

import * as vscode from "vscode";
import type { Confirmation, Status } from "../generated/core";
import type { Core } from "../services";

/** Keeps a notification from turning `[text](command:…)` into a link that runs a command. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

/**
 * A dialog takes the keyboard, so one opens only in answer to the user's own click. A confirmation that comes by itself
 * (a pull has changed the workspace's settings) is a notification, which no stray Enter can agree to.
 */
export class Dialogs {
  private seen: Pick<Status, "confirmations" | "problems"> = { confirmations: [], problems: [] };
  private reviewing = 0;

  constructor(
    context: vscode.ExtensionContext,
    private readonly core: Core,
  ) {
    context.subscriptions.push(
      core.onOutput((output) => {
        if (output.type === "status") this.announce(output.status);
        if (output.type === "refused") void vscode.window.showWarningMessage(plain(output.message));
      }),
    );
    this.announce(core.status);
  }

  /** Runs `change`, which reviews the confirmations that it raises: they get no notification. */
  async reviewAfter(change: () => Promise<void>): Promise<void> {
    this.reviewing++;
    try {
      await change();
    } finally {
      this.reviewing--;
    }
  }

  /** Asks about each waiting confirmation in a dialog. */
  async review(): Promise<void> {
    for (const { id, title, detail, agree } of this.core.status.confirmations) {
      this.answer(id, (await vscode.window.showWarningMessage(title, { modal: true, detail }, agree)) === agree);
    }
  }

  private announce(status: Status): void {
    const seen = this.seen;
    this.seen = status;
    for (const problem of status.problems) {
      if (!seen.problems.includes(problem)) void vscode.window.showWarningMessage(plain(problem));
    }
    if (this.reviewing > 0) return;
    for (const confirmation of status.confirmations) {
      if (!seen.confirmations.some(({ id }) => id === confirmation.id)) void this.notify(confirmation);
    }
  }

  private async notify({ id, title, detail, agree }: Confirmation): Promise<void> {
    const choice = await vscode.window.showWarningMessage(plain(`${title} ${detail}`), agree, "Not Now");
    if (choice !== undefined) this.answer(id, choice === agree);
  }

  private answer(id: string, agreed: boolean): void {
    this.core.send({ type: "intent", intent: { type: "confirm", id, agreed } });
  }
}
