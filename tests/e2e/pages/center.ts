// The Control Center, as a user sees it.

import { expect, type FrameLocator, type Locator, type Page } from "@playwright/test";
import { type Editor, runCommand, webview } from "../../support";

export const SECTIONS = ["Permissions", "Suggestions", "Task", "Activity", "Phone", "Hermes"] as const;
type SectionName = (typeof SECTIONS)[number];
type ModeName = "Manual" | "Task" | "Auto-approve" | "YOLO" | "Deny all";

export class Center {
  private constructor(
    readonly page: Page,
    readonly frame: FrameLocator,
  ) {}

  static async open(page: Page, section?: SectionName): Promise<Center> {
    await runCommand(page, "Hermes: Open Control Center");
    const center = await Center.find(page);
    if (section) await center.go(section);
    return center;
  }

  /** Waits for a Control Center that something else has opened. */
  static async find(page: Page): Promise<Center> {
    return new Center(page, await webview(page, ".center"));
  }

  async go(section: SectionName): Promise<void> {
    await this.frame.getByRole("tab", { name: section }).click();
  }

  async close(): Promise<void> {
    await this.page.getByRole("tab", { name: "Hermes Control Center" }).click({ button: "middle" });
  }

  /** The part of a section under the heading `title`. */
  group(title: string): Locator {
    return this.frame.getByRole("region", { name: title, exact: true });
  }

  button(name: string): Locator {
    return this.frame.getByRole("button", { name, exact: true });
  }

  /** A mode's radio button, checked while the mode is in force. */
  mode(name: ModeName): Locator {
    return this.frame.getByRole("radio", { name, exact: true });
  }

  /** A grant or a denial of the chat that is shown. */
  grant(text?: string): Locator {
    return this.group("Grants and denials").getByRole("listitem").filter({ hasText: text });
  }

  rule(text?: string): Locator {
    return this.group("Saved rules").getByRole("listitem").filter({ hasText: text });
  }

  async addRule(verdict: "Allow" | "Ask" | "Deny", text: string): Promise<void> {
    await this.button("Add a rule").click();
    await this.frame.getByLabel("Verdict").selectOption(verdict);
    await this.frame.getByLabel("What the rule covers").fill(text);
    await this.button("Save").click();
  }

  /** Types a command into "Try a command", and gives the place of the verdict. */
  async tryCommand(command: string): Promise<Locator> {
    await this.frame.getByLabel("Command to try").fill(command);
    return this.group("Try a command").getByRole("status");
  }

  /** Starts Hermes's dashboard, and gives its frame once the dashboard has drawn itself. */
  async startDashboard(): Promise<Locator> {
    await this.go("Hermes");
    await this.button("Start").click();
    const frame = this.frame.getByTitle("Hermes dashboard");
    const failure = this.frame.getByRole("alert");
    await expect(frame.or(failure)).toBeVisible({ timeout: 90_000 });
    expect(await failure.allInnerTexts()).toEqual([]);
    await expect(frame.contentFrame().locator('a[href$="/sessions"]').first()).toBeAttached();
    return frame;
  }

  /** The rows of the activity list that are drawn. */
  call(text?: string): Locator {
    return this.frame.getByRole("listbox", { name: "Calls" }).getByRole("option").filter({ hasText: text });
  }
}

/** Answers the questions of `Hermes: Set Up Phone Approvals` for a new topic on `server`, and gives the topic. */
export async function setUpPhone(editor: Editor, server: string, token = ""): Promise<string> {
  await editor.command("Hermes: Set Up Phone Approvals");
  await answerInput(editor.page, "The ntfy server", server);
  await answerInput(editor.page, "The access token", token);
  return (await Center.find(editor.page)).frame.locator(".topic").innerText();
}

/** Types into the editor's input box once it shows `prompt`. */
export async function answerInput(page: Page, prompt: string, text: string): Promise<void> {
  await expect(page.locator(".quick-input-widget")).toContainText(prompt);
  await page.locator(".quick-input-box input").fill(text);
  await page.locator(".quick-input-box input").press("Enter");
}

/** Tells the editor that its window has lost or regained the focus, which a driven browser's never does. */
export async function setWindowFocus(page: Page, focused: boolean): Promise<void> {
  await page.evaluate(`document.hasFocus = () => ${focused}; document.dispatchEvent(new Event("visibilitychange"))`);
}
