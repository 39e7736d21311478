// The chat, as a user drives it.

import { expect, type FrameLocator, type Locator, type Page } from "@playwright/test";
import { webview } from "../../support";

type Text = string | RegExp;
export type Answer = "Allow once" | "Allow for session" | "Reject once" | "Always deny";

export class Chat {
  readonly input: Locator;
  readonly mode: Locator;
  readonly badge: Locator;

  private constructor(
    readonly page: Page,
    readonly frame: FrameLocator,
  ) {
    this.input = frame.getByRole("textbox", { name: "Message to Hermes" });
    this.mode = frame.getByRole("button", { name: /^Permission mode/ });
    this.badge = icon(page).locator(".badge-content").filter({ visible: true });
  }

  /** Call it again after the window has reloaded. */
  static async open(page: Page): Promise<Chat> {
    await setShown(page, true);
    const chat = new Chat(page, await webview(page, ".conversation"));
    await expect(chat.mode).toBeVisible();
    return chat;
  }

  async show(): Promise<void> {
    await setShown(this.page, true);
    await expect(this.input).toBeVisible();
  }

  async hide(): Promise<void> {
    await setShown(this.page, false);
  }

  async newChat(): Promise<void> {
    // In an empty chat nothing shows that the click has arrived, so it could overtake the next message.
    if ((await this.frame.locator(".welcome").isVisible()) && (await this.button("Stop").isHidden())) return;
    await this.page.locator(".sidebar .title-actions").getByRole("button", { name: "New Chat" }).click();
    await expect(this.frame.locator(".welcome")).toBeVisible();
  }

  /** Returns once the message is where it will stay: in the timeline, or in the queue behind a turn or a banner. */
  async send(text: string): Promise<void> {
    const last = this.frame.locator(".prompt").last();
    const before = await this.frame.locator(".prompt").evaluateAll((prompts) => prompts.at(-1)?.dataset.prompt);
    const isBusy = await this.button("Stop").isVisible();
    await this.submit(text);
    const fresh = last.and(this.frame.locator(`:not([data-prompt="${before ?? ""}"])`));
    // Every message passes through the queue, and is there for as long as Hermes takes to open the chat.
    const held = this.queued(text).getByRole("img", { name: "Held" });
    const waiting = isBusy ? this.queued(text) : held;
    await expect(fresh.or(waiting).or(this.frame.locator(".banner.error")).first()).toBeVisible();
  }

  /** As `send`, but it waits for nothing. */
  async submit(text: string): Promise<void> {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  async stop(): Promise<void> {
    await this.button("Stop").click();
  }

  async idle(): Promise<void> {
    await expect(this.button("Stop")).toBeHidden({ timeout: 60_000 });
  }

  async chooseMode(name: string): Promise<void> {
    await this.mode.click();
    await this.pick(name);
  }

  /** Picks from VS Code's own list. */
  async pick(name: Text): Promise<void> {
    const label = this.page.locator(".quick-input-list .label-name").filter({ hasText: name });
    await label.first().click();
  }

  async answer(text: Text, answer: Answer, { note }: { note?: string } = {}): Promise<void> {
    const item = await this.card(text).first().getAttribute("data-card", { timeout: 60_000 });
    const card = this.frame.locator(`[data-card="${item ?? ""}"]`);
    if (note) {
      await card.getByRole("button", { name: "Add a note" }).click();
      await card.getByRole("textbox").fill(note);
    }
    // A card that moves under the pointer lets the click go by, and a user clicks again.
    await expect(async () => {
      if (await card.isVisible()) await card.getByRole("button", { name: answer }).click({ timeout: 5000 });
      await expect(card).toBeHidden({ timeout: 2000 });
    }).toPass({ timeout: 30_000 });
  }

  /** Unfolds the latest call that matches, and gives what its tool returned. */
  async result(text: Text): Promise<Locator> {
    const call = this.call(text).last();
    const fold = call.locator(".fold");
    if ((await fold.getAttribute("aria-expanded")) === "false") await fold.click();
    return call.locator(".result");
  }

  async paste(name: string, type: string, base64: string): Promise<void> {
    await this.input.evaluate(
      (input, { name, type, base64 }) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name, { type }));
        input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      },
      { name, type, base64 },
    );
  }

  button(name: Text): Locator {
    return this.frame.getByRole("button", { name, exact: true });
  }

  /** The cards that wait. */
  card(text?: Text): Locator {
    return this.find(".card", text);
  }

  /** Calls in any state, with `data-progress`, `data-verdict` and `data-by`. */
  call(text?: Text): Locator {
    return this.find(".call", text);
  }

  prompt(text?: Text): Locator {
    return this.find(".prompt", text);
  }

  queued(text?: Text): Locator {
    return this.find(".queue li", text);
  }

  reply(text?: Text): Locator {
    return this.find(".reply", text);
  }

  notice(text?: Text): Locator {
    return this.find(".notice", text);
  }

  banner(text?: Text): Locator {
    return this.find(".banner", text);
  }

  taskLine(text?: Text): Locator {
    return this.find(".task li", text);
  }

  private find(selector: string, hasText?: Text): Locator {
    return this.frame.locator(selector, { hasText });
  }
}

function icon(page: Page): Locator {
  return page.locator(".activitybar .action-item", { has: page.locator('a[aria-label^="Hermes"]') });
}

/** A click on the open view's icon hides the side bar. */
async function setShown(page: Page, shown: boolean): Promise<void> {
  await expect(async () => {
    if ((await icon(page).getAttribute("aria-expanded")) !== String(shown)) await icon(page).click();
    await expect(icon(page)).toHaveAttribute("aria-expanded", String(shown), { timeout: 3000 });
  }).toPass({ timeout: 60_000 });
  // The icon's tooltip would cover the chat.
  await page.mouse.move(0, 0);
}
