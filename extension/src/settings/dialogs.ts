// Shows the core's confirmations, problems and refusals.

import * as vscode from "vscode";
import type { Confirmation, Status } from "../generated/core";
import { pageShowsRefusal } from "../page";
import type { Core } from "../services";

type Attention = Pick<Status, "confirmations" | "problems">;

/** Keeps a notification from turning `[text](command:…)` into a link that runs a command. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

/**
 * A dialog takes the keyboard, so one opens only in answer to the user's own click. A confirmation that comes by itself
 * (a pull has changed the workspace's settings) is a notification, which no stray Enter can agree to.
 */
export class Dialogs {
  private seen: Attention = { confirmations: [], problems: [] };
  private changing = 0;

  constructor(
    context: vscode.ExtensionContext,
    private readonly core: Core,
  ) {
    context.subscriptions.push(
      core.onOutput((output) => {
        if (output.type === "status") this.announce(output.status);
        if (output.type === "refused" && !pageShowsRefusal())
          void vscode.window.showWarningMessage(plain(output.message));
      }),
    );
    this.announce(core.status);
  }

  /** Makes a change that the user asked for, and asks about what it raises in a dialog. False if they decline. */
  async confirm(change: () => Promise<void>): Promise<boolean> {
    const before = this.core.status;
    this.changing++;
    await change().finally(() => this.changing--);
    for (const { id, title, detail, agree } of raised(before, this.core.status)) {
      const agreed = (await vscode.window.showWarningMessage(title, { modal: true, detail }, agree)) === agree;
      this.answer(id, agreed);
      if (!agreed) return false;
    }
    return true;
  }

  private announce(status: Status): void {
    const seen = this.seen;
    this.seen = status;
    for (const problem of status.problems) {
      if (!seen.problems.includes(problem)) void vscode.window.showWarningMessage(plain(problem));
    }
    if (this.changing === 0) for (const confirmation of raised(seen, status)) void this.notify(confirmation);
  }

  private async notify({ id, title, detail, agree }: Confirmation): Promise<void> {
    const choice = await vscode.window.showWarningMessage(plain(`${title} ${detail}`), agree, "Not Now");
    if (choice !== undefined) this.answer(id, choice === agree);
  }

  private answer(id: string, agreed: boolean): void {
    this.core.send({ type: "intent", intent: { type: "confirm", id, agreed } });
  }
}

function raised(before: Attention, now: Attention): Confirmation[] {
  return now.confirmations.filter(({ id }) => !before.confirmations.some((earlier) => earlier.id === id));
}
