// The packaged extension in code-server, driven through Chromium.

import { expect, type Browser, type BrowserContext, type FrameLocator, type Page } from "@playwright/test";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { makeProfile, serve, type CodeServer } from "../../extension/scripts/code-server";
import { watchOutsideRequests } from "./browser";
import { installed } from "./install";
import { family, killFamily } from "./processes";
import type { World } from "./world";

type Settings = Record<string, unknown>;

export interface EditorSetup {
  readonly settings?: Settings;
  /** Leaves workspace trust on, so that the window opens in Restricted Mode. */
  readonly trust?: boolean;
  /** Serves the editor as a shared one is: behind a password, with its port proxy on. */
  readonly password?: boolean;
  /** Another VSIX than ours, after `install`. */
  readonly vsix?: string;
}

const THEMES = {
  light: ["Light Modern", "vscode-light"],
  dark: ["Dark Modern", "vscode-dark"],
  contrast: ["Default High Contrast", "vscode-high-contrast"],
} as const;

const TEST_SETTINGS = {
  "security.workspace.trust.startupPrompt": "never",
  "workbench.colorTheme": THEMES.dark[0],
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
};

const PASSWORD = "only-for-this-test";

const profileOf = (world: World) => join(world.root, "editor");
const settingsFile = (world: World, scope: "User" | "Machine") =>
  join(profileOf(world), "data", scope, "settings.json");

export class Editor {
  /** Requests of the browser that tried to leave loopback. */
  readonly outsideRequests: string[];
  private readonly pageErrors: string[] = [];

  private constructor(
    readonly world: World,
    private readonly server: CodeServer,
    private readonly address: string,
    readonly context: BrowserContext,
    /** The first window. */
    readonly page: Page,
  ) {
    this.outsideRequests = watchOutsideRequests(context);
    context.on("weberror", (error) => this.pageErrors.push(error.error().stack ?? error.error().message));
  }

  static async start(browser: Browser, world: World, setup: EditorSetup = {}): Promise<Editor> {
    const [profile, template] = [profileOf(world), installed(setup.vsix)];
    makeProfile(profile, TEST_SETTINGS);
    fs.cpSync(join(template, "extensions"), join(profile, "extensions"), { recursive: true });
    merge(world, settingsFile(world, "Machine"), setup.settings ?? {});

    const query = new URLSearchParams({ folder: world.workspace });
    const flags = [`--builtin-extensions-dir=${join(template, "builtin")}`];
    if (!setup.password) flags.push("--auth=none", "--disable-proxy");
    const env = { ...world.env, ...(setup.password && { PASSWORD }) };
    if (!setup.trust) flags.push("--disable-workspace-trust");
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    const [server, page] = await Promise.all([serve(profile, flags, env), context.newPage()]);
    const editor = new Editor(world, server, `${server.url}?${query.toString()}`, context, page);
    try {
      if (setup.password) await context.request.post(`${server.url}login`, { form: { password: PASSWORD } });
      await page.goto(editor.address);
      await ready(page);
    } catch (error) {
      await editor.close();
      throw error;
    }
    return editor;
  }

  /** This editor's own copy of the installed extension. */
  get extensionFolder(): string {
    const folder = join(profileOf(this.world), "extensions");
    const entry = fs.readdirSync(folder, { withFileTypes: true }).find((entry) => entry.isDirectory());
    return join(folder, entry?.name ?? "");
  }

  private get dataFolder(): string {
    return join(profileOf(this.world), "data");
  }

  /** The journal of the chat that holds `text`. */
  journal(text: string): string {
    const storage = join(this.dataFolder, "User", "globalStorage");
    const files = fs.readdirSync(storage, { recursive: true, encoding: "utf8" }).map((name) => join(storage, name));
    const journal = files.find((file) => /chats.[^/]+\.jsonl$/.test(file) && fs.readFileSync(file).includes(text));
    if (!journal) throw new Error(`No journal holds "${text}"`);
    return journal;
  }

  /** Edits the user's settings.json while the editor runs. `undefined` removes a setting. */
  set(settings: Settings): void {
    // code-server watches the Machine file, and reads the User file only at a reload.
    merge(this.world, settingsFile(this.world, "Machine"), settings);
  }

  setInWorkspace(settings: Settings): void {
    merge(this.world, ".vscode/settings.json", settings);
  }

  /** The user's settings as they stand on disk. */
  settings(): Settings {
    const scopes = (["User", "Machine"] as const).map((scope) => read(this.world, settingsFile(this.world, scope)));
    return Object.assign({}, ...scopes) as Settings;
  }

  command(title: string): Promise<void> {
    return runCommand(this.page, title);
  }

  /** Reloads the window as a user does, which lets the extension shut down. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await ready(this.page);
  }

  /** Waits until the theme has reached `webview`, which is a moment after the window. */
  async theme(name: keyof typeof THEMES, webview: FrameLocator): Promise<void> {
    const [theme, kind] = THEMES[name];
    this.set({ "workbench.colorTheme": theme });
    await expect(webview.locator("body")).toHaveAttribute("data-vscode-theme-kind", kind);
  }

  /** Opens another window on the same workspace. */
  async newWindow(): Promise<Page> {
    const page = await this.context.newPage();
    await page.goto(this.address);
    await ready(page);
    return page;
  }

  /** Leaves Restricted Mode. */
  async trust(): Promise<void> {
    await this.command("Workspaces: Manage Workspace Trust");
    await this.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.page.locator("#status\\.workspaceTrust").waitFor({ state: "hidden" });
    await this.page.locator(".monaco-modal-editor-block").click({ position: { x: 1, y: 1 } });
  }

  /** The ids of this editor's own processes whose command line matches, parents first. */
  processes(pattern: RegExp): number[] {
    const members = this.server.process.pid ? family(this.server.process.pid) : [];
    return members.filter(({ command }) => pattern.test(command)).map(({ pid }) => pid);
  }

  /** The logs of the extension hosts and the extension, and the pages' uncaught errors. */
  logs(): string {
    const folder = join(this.dataFolder, "logs");
    const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
    const logs = names
      .filter((name) => name.endsWith(".log") && /exthost\.log|hermes/i.test(name))
      .map((name) => `--- ${basename(name)}\n${fs.readFileSync(join(folder, name), "utf8")}`);
    return [...logs, ...this.pageErrors.map((error) => `--- page error\n${error}`)].join("\n");
  }

  async close(): Promise<void> {
    if (this.server.process.pid) killFamily(this.server.process.pid);
    await this.context.close();
  }
}

/** Runs a command from the palette. */
export async function runCommand(page: Page, title: string): Promise<void> {
  const input = page.locator(".quick-input-box input");
  const row = page
    .locator(".quick-input-list .monaco-list-row")
    .filter({ has: page.getByText(title, { exact: true }) });
  // The palette closes when a view takes the focus, and lists an extension's commands only once it is known.
  await expect(async () => {
    if (!(await input.isVisible())) await page.locator(".command-center-center").click({ timeout: 5000 });
    await input.fill(`>${title}`, { timeout: 5000 });
    await row.first().click({ timeout: 5000 });
  }).toPass({ timeout: 60_000 });
}

/** The activity bar shows an extension's icon once the window has its extensions. */
async function ready(page: Page): Promise<void> {
  await page.locator('.activitybar a.action-label[aria-label^="Hermes"]').waitFor({ timeout: 120_000 });
}

// The editor empties the file before it writes it.
const read = (world: World, file: string) => JSON.parse((world.exists(file) && world.read(file)) || "{}") as Settings;

function merge(world: World, file: string, settings: Settings): void {
  world.write(file, JSON.stringify({ ...read(world, file), ...settings }, null, 2));
}
