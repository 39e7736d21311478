// Serves the Control Center's page, and does for it what needs the editor.

import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { onChatInView } from "../chat";
import type { ExportFormat, Filter } from "../generated/core";
import { type Page, servePage } from "../page";
import { forgetPhone, onPhoneChange, readCredentials, readOptions, writeOptions } from "../phone/settings";
import type { Services } from "../services";
import type { Destination, FromCenter, ToCenter } from "../shared/center";
import { FORMATS } from "../shared/formats";
import { Dashboard } from "./dashboard";

export class CenterPanel implements vscode.Disposable {
  private readonly page: Page<ToCenter>;
  private readonly dashboard: Dashboard;
  private readonly subscriptions: vscode.Disposable;
  /** Where to go once the page has loaded. */
  private destination: Destination | undefined;
  private ready = false;
  private phoneWatch: { showCode: boolean } | undefined;

  constructor(
    private readonly services: Services,
    private readonly panel: vscode.WebviewPanel,
  ) {
    panel.iconPath = vscode.Uri.joinPath(services.context.extensionUri, "media", "icon.png");
    this.dashboard = new Dashboard(services, (dashboard) => this.page.post({ type: "dashboard", dashboard }));
    this.page = servePage<FromCenter, ToCenter>(services, panel.webview, {
      name: "center",
      title: panel.title,
      // The dashboard's address is known only once the editor has forwarded its port.
      frames: ["http:", "https:"],
      onReady: () => void this.greet(),
      onMessage: (message) => this.receive(message),
      wants: ({ type }) => type === "status" || (type === "stale" && panel.visible),
    });
    this.subscriptions = vscode.Disposable.from(
      this.page,
      this.dashboard,
      onChatInView((chat) => this.page.post({ type: "chatInView", chat })),
      onPhoneChange(services.context, () => void this.postPhone()),
      panel.onDidChangeViewState(() => {
        if (panel.visible) this.page.post({ type: "shown" });
      }),
      panel.onDidDispose(() => this.dispose()),
    );
  }

  show(destination: Destination = {}): void {
    this.panel.reveal();
    if (this.ready) this.page.post({ type: "go", to: destination });
    else this.destination = destination;
  }

  close(): void {
    this.panel.dispose();
  }

  /** Leaves the tab in place, for the editor to restore. */
  dispose(): void {
    this.subscriptions.dispose();
  }

  private async greet(): Promise<void> {
    this.ready = true;
    this.page.post({ type: "dashboard", dashboard: this.dashboard.state });
    if (this.destination) this.page.post({ type: "go", to: this.destination });
    this.destination = undefined;
    const chat = await vscode.commands.executeCommand<string | undefined>("hermes.currentChat");
    this.page.post({ type: "chatInView", chat: chat ?? null });
  }

  private async receive(message: FromCenter): Promise<unknown> {
    const { context, core, setMode } = this.services;
    switch (message.type) {
      case "setMode":
        return setMode(message.mode);
      case "revealCall":
        return vscode.commands.executeCommand("hermes.revealCall", message.chat, message.item);
      case "export":
        return this.export(message.filter, message.format);
      case "watchPhone":
        this.phoneWatch = message;
        return this.postPhone();
      case "setPhone":
        return writeOptions(message.options);
      case "setUpPhone":
        return vscode.commands.executeCommand("hermes.setUpPhone");
      case "testPhone":
        return core.send({ type: "testPhone" });
      case "forgetPhone":
        return (await agreesToForget()) && forgetPhone(context);
      case "copyTopic":
        return vscode.env.clipboard.writeText((await readCredentials(context))?.topic ?? "");
      case "startDashboard":
        this.dashboard.start();
        return;
      case "stopDashboard":
        this.dashboard.stop();
        return;
      case "dashboardLoaded":
        this.dashboard.checkArrival();
        return;
      case "browseDashboard":
        return this.dashboard.browse();
    }
  }

  private async postPhone(): Promise<void> {
    if (!this.phoneWatch) return;
    // Where secret storage fails, the phone's own start-up has said so, and setting up again is the way out.
    const credentials = await readCredentials(this.services.context).catch(() => undefined);
    const phone = {
      options: readOptions(),
      hasTopic: credentials !== undefined,
      hasToken: Boolean(credentials?.token),
      topic: (this.phoneWatch.showCode ? credentials?.topic : undefined) ?? null,
    };
    this.page.post({ type: "phone", phone });
  }

  private async export(filter: Filter, format: ExportFormat): Promise<void> {
    const file = await vscode.window.showSaveDialog({
      title: "Export Activity",
      defaultUri: vscode.Uri.file(join(homedir(), `hermes-activity.${format}`)),
      filters: { [FORMATS[format]]: [format] },
    });
    if (!file) return;
    const { text } = await this.services.core.request({ type: "export", filter, format });
    await vscode.workspace.fs.writeFile(file, Buffer.from(text));
    void vscode.window.showInformationMessage(`Exported the activity to ${file.fsPath}.`);
  }
}

async function agreesToForget(): Promise<boolean> {
  const detail = "Its topic and access token are deleted. To use the phone again, you set it up and subscribe anew.";
  return (
    (await vscode.window.showWarningMessage("Forget this phone?", { modal: true, detail }, "Forget")) !== undefined
  );
}
