// The Control Center, as a user sees it.

import { expect, type FrameLocator, type Locator, type Page } from "@playwright/test";

export type SectionName = "Permissions" | "Suggestions" | "Task" | "Activity" | "Phone" | "Hermes";
export type ModeName = "Manual" | "Task" | "Auto-approve" | "YOLO" | "Deny all";

export class Center {
  readonly frame: FrameLocator;

  private constructor(readonly page: Page) {
    this.frame = page
      .frameLocator('iframe.webview.ready[src*="extensionId=hermes-gate"]:not([src*="purpose=webviewView"])')
      .frameLocator("#active-frame");
  }

  /** Runs `Hermes: Open Control Center`. */
  static async open(page: Page, section?: SectionName): Promise<Center> {
    const command = "Hermes: Open Control Center";
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${command}`);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: command }).first().click();
    const center = await Center.find(page);
    if (section) await center.go(section);
    return center;
  }

  /** Waits for a Control Center that something else has opened. */
  static async find(page: Page): Promise<Center> {
    const center = new Center(page);
    await expect(center.frame.getByRole("tablist")).toBeVisible({ timeout: 60_000 });
    return center;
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

  async addRule(verdict: "Allow" | "Ask" | "Deny", text: string, where = "This workspace"): Promise<void> {
    await this.button("Add a rule").click();
    await this.frame.getByLabel("Verdict").selectOption(verdict);
    await this.frame.getByLabel("What the rule covers").fill(text);
    await this.frame.getByLabel("Where").selectOption(where);
    await this.button("Save").click();
  }

  /** Types a command into "Try a command", and gives the place of the verdict. */
  async tryCommand(command: string): Promise<Locator> {
    await this.frame.getByLabel("Command to try").fill(command);
    return this.group("Try a command").getByRole("status");
  }

  /** The rows of the activity list that are drawn. */
  call(text?: string): Locator {
    return this.frame.getByRole("listbox", { name: "Calls" }).getByRole("option").filter({ hasText: text });
  }
}
