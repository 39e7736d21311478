// An editor window with a stopwatch inside its webview.

import { chromium, type FrameLocator, type Locator } from "@playwright/test";
import { createVSIX } from "@vscode/vsce";
import { join } from "node:path";
import { target, vsix } from "../../extension/scripts/paths";
import { needConda } from "../../extension/scripts/tools";
import type { Mode } from "../../extension/src/generated/core";
import { launchOptions, webview } from "../support/browser";
import { Editor } from "../support/editor";
import { install } from "../support/install";
import { until } from "../support/net";
import type { World } from "../support/world";
import { staged, type Stage } from "./stage";

export interface Window extends Stage {
  readonly editor: Editor;
}

interface Options {
  /** Opens the bare extension in place of ours. */
  readonly floor?: boolean;
  readonly mode?: Mode;
  readonly prepare?: (world: World) => Promise<void>;
}

/** What observer.js keeps. */
interface Observed {
  readonly appeared: Record<"textarea" | ".card" | ".reply hr", number[]>;
  readonly longestTask: number;
}

let floorVsix: Promise<string> | undefined;

async function packageFloor(): Promise<string> {
  const packagePath = join(target, "floor.vsix");
  const cwd = join(import.meta.dirname, "floor");
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

export async function inEditor<T>(options: Options, body: (window: Window) => Promise<T>): Promise<T> {
  await needConda("code-server");
  const file = options.floor ? await (floorVsix ??= packageFloor()) : vsix;
  await install(file);
  return staged(async (stage) => {
    await options.prepare?.(stage.world);
    const browser = await chromium.launch(launchOptions());
    const settings = { "hermes.permissionMode": options.mode };
    const editor = await Editor.start(browser, stage.world, { vsix: file, settings });
    try {
      editor.context.setDefaultTimeout(90_000);
      await editor.context.addInitScript({ path: join(import.meta.dirname, "observer.js") });
      return await body({ ...stage, editor });
    } finally {
      await editor.close();
      await browser.close();
    }
  });
}

export const icon = ({ editor }: Window): Locator => editor.page.locator('.activitybar a[aria-label^="Hermes"]');

export const shownChat = ({ editor }: Window): Promise<FrameLocator> => webview(editor.page, "textarea");

export async function openChat(window: Window): Promise<FrameLocator> {
  await icon(window).click();
  return shownChat(window);
}

/** Sends a message, and waits for the end of its turn. */
export async function say({ model }: Window, chat: FrameLocator, text: string, reply = {}): Promise<void> {
  model.script(text, [{ text: "Done.", ...reply }]);
  await chat.locator("textarea").fill(text);
  await chat.locator("textarea").press("Enter");
  await model.finished(text, 120_000);
  await chat.getByRole("button", { name: "Stop", exact: true }).waitFor({ state: "hidden" });
}

export const observed = (chat: FrameLocator): Promise<Observed> =>
  chat.locator("html").evaluate(() => (window as unknown as { bench: Observed }).bench);

/** When the first element of a kind appeared. */
export const appearance = (chat: FrameLocator, selector: keyof Observed["appeared"]): Promise<number> =>
  until(selector, async () => (await observed(chat)).appeared[selector][0]);

/** Clicks, and returns when the page saw the click. */
export async function timedClick(element: Locator): Promise<number> {
  const clock = await element.evaluateHandle((element) => {
    const clock = { at: 0 };
    element.ownerDocument.addEventListener("click", () => (clock.at = Date.now()), { capture: true, once: true });
    return clock;
  });
  await element.click();
  return (await clock.jsonValue()).at;
}
