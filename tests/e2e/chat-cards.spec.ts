// What a card shows, and how it can and can't be answered.

import { accessibilityViolations, call, delegate, expect, hold, terminal, test } from "../support";
import { Chat } from "./pages/chat";

const CART = "export function total(prices: number[]) {\n  return prices.length;\n}\n";
const fixCart = call("patch", { path: "src/cart.ts", old_string: "prices.length", new_string: "sum(prices)" });

test.use({ setup: { files: { "src/cart.ts": CART, "notes.txt": "Buy milk.\n", "migrations/001.sql": "-- one\n" } } });

let chat: Chat;
test.beforeEach(async ({ page }) => {
  chat = await Chat.open(page);
  await chat.newChat();
});

test("a card explains itself in every theme, takes no stray key, and carries a note", async ({
  page,
  editor,
  model,
  world,
}) => {
  const { after, release } = hold();
  model.script("ship it", [{ after, calls: [terminal("ls src && git push --force origin main")] }, "I will rebase."]);
  expect(await accessibilityViolations(chat.frame)).toEqual([]);
  await chat.send("ship it");

  await page.keyboard.type("step 1");
  release();
  const card = chat.card("git push --force");
  await expect(card).toBeVisible();
  await page.keyboard.type(" first");
  await page.keyboard.press("Enter");
  await expect(chat.queued("step 1 first")).toBeVisible();
  await chat.button("Remove from the queue").click();
  await expect(chat.queued()).toHaveCount(0);

  await expect(card).toHaveAccessibleName("Permission needed: Run a command");
  await expect(card.locator(".answers button")).toHaveText([
    "Allow once",
    "Allow for session",
    "Reject once",
    "Always deny",
  ]);
  await expect(card.locator(".raised div > code")).toContainText(["git push --force origin main"]);
  await expect(card.getByRole("timer")).toHaveText(/^[012]:\d\d left$/);
  await expect(chat.frame.locator("[aria-live=assertive]")).toContainText("git push --force");
  await expect(chat.button("Allow for session")).toHaveAccessibleDescription(/git push/);
  await card.getByRole("checkbox", { name: "Only this exact request" }).check();
  await expect(chat.button("Allow for session")).toHaveAccessibleDescription(/this exact request/);
  for (const theme of ["light", "contrast", "dark"] as const) {
    await editor.theme(theme, chat.frame);
    expect(await accessibilityViolations(chat.frame), theme).toEqual([]);
  }

  await chat.answer("git push", "Reject once", { note: "rebase instead" });
  expect((await model.finished("ship it"))[0]).toContain("rebase instead");
  await expect(chat.call("git push")).toContainText(/Rejected once by you · \d+:\d\d.* · “rebase instead”/);
  expect(model.saw("step 1 first")).toBe(false);
  expect(world.git("rev-list", "--count", "origin/main")).toBe("1");
});

test("a click on a card that has just appeared or moved does nothing", async ({ model, world }) => {
  model.script("make a file", [terminal("touch made.txt")]);
  // In the page, since a click from outside could come too late on a slow machine.
  await chat.frame.locator("body").evaluate((body) => {
    const observer = new MutationObserver(() => {
      const allow = body.querySelector<HTMLElement>(".answers button");
      if (!allow) return;
      allow.click();
      observer.disconnect();
      body.dataset.clicked = "";
    });
    observer.observe(body, { childList: true, subtree: true });
  });
  await chat.send("make a file");
  await expect(chat.frame.locator("body[data-clicked]")).toBeAttached();
  const allow = chat.button("Allow once");
  await expect(allow).toBeEnabled();

  const heldBack = await allow.evaluate(async (button: HTMLElement) => {
    button.closest<HTMLElement>(".entries")?.prepend(Object.assign(new Image(), { height: 80 }));
    await new Promise(requestAnimationFrame);
    button.click();
    return button.ariaDisabled;
  });
  expect(heldBack).toBe("true");
  await chat.answer("touch", "Reject once");
  await model.finished("make a file");
  expect(world.exists("made.txt")).toBe(false);
});

test("a long request leaves its title and the time left in sight", async ({ model }) => {
  const steps = Array.from({ length: 30 }, (_, index) => `touch ${"long-".repeat(40)}${index}`);
  model.script("many steps", [terminal(steps.join(" && "))]);
  await chat.send("many steps");
  const card = chat.card("long-long");
  for (const part of [card.getByRole("heading"), card.getByRole("timer"), chat.button("Reject once")]) {
    await expect(part).toBeInViewport();
  }
  await chat.answer("long-long", "Reject once");
  await model.finished("many steps");
});

test("an edit shows its diff, follows the disk, and ends in the list of changes", async ({
  page,
  editor,
  model,
  world,
}) => {
  model.script("fix the cart", [fixCart, "Fixed."]);
  await chat.send("fix the cart");
  const card = chat.card("src/cart.ts");
  await expect(card.locator(".line.removed")).toHaveText("-  return prices.length;");
  await expect(card.locator(".line.added .hljs-keyword")).toHaveText("return");
  await chat.button("Open the diff of src/cart.ts").click();
  const diffEditor = page.locator(".monaco-diff-editor");
  await expect(diffEditor).toContainText(/sum\(prices\)/);

  world.write("src/cart.ts", `// Reviewed\n${CART}`);
  await expect(card.getByRole("status")).toContainText(/changed/);
  await expect(card.locator(".hunks")).toContainText("// Reviewed");
  await expect(diffEditor).toContainText("Reviewed");
  expect(await accessibilityViolations(chat.frame)).toEqual([]);
  await editor.command("View: Close All Editors");

  await chat.answer("src/cart.ts", "Allow once");
  const changes = chat.frame.locator(".changes");
  await expect(changes).toContainText("1 file changed");
  expect(world.read("src/cart.ts")).toContain("sum(prices)");
  await changes.getByTitle("Open the diff of src/cart.ts").click();
  await expect(diffEditor).toContainText(/sum\(prices\)/);
  await editor.command("View: Close All Editors");
});

test("a card out of sight raises a badge and a notification, and a shortcut shows it before it answers", async ({
  page,
  model,
  world,
}) => {
  const command = "touch away.txt '[Allow](command:hermes.allowOnce)'";
  model.script("work alone", [terminal(command)]);
  await chat.send("work alone");
  await expect(chat.card("away.txt")).toBeVisible();

  await chat.newChat();
  const toast = page.locator(".notification-toast", { hasText: "Hermes needs permission" });
  await expect(chat.badge).toHaveText("1");
  await expect(chat.frame.getByRole("heading", { level: 1 })).toContainText("1 waiting");
  await expect(toast.getByRole("link")).toHaveText(["Show the card"]);
  await toast.getByRole("link").click();
  await expect(chat.card("away.txt")).toBeFocused();
  await expect(toast).toBeHidden();

  await chat.hide();
  await expect(toast).toBeVisible();
  await page.keyboard.press("Control+Alt+Enter");
  await expect(chat.card("away.txt")).toBeFocused();
  await chat.answer("away.txt", "Reject once");
  await model.finished("work alone");
  expect(world.exists("away.txt")).toBe(false);
  await expect(chat.badge).toHaveCount(0);
});

test("a whole task can be done by keyboard alone", async ({ page, model, world }) => {
  const keys = {
    "touch one": ["Control+Alt+Enter", "Allowed once"],
    "mkdir two": ["Control+Alt+Shift+Enter", "Allowed for session"],
    "cp notes.txt three": ["Control+Alt+N", "Rejected once"],
    "rm notes.txt": ["Control+Alt+Shift+N", "Always denied"],
  } as const;
  const commit = "git add one && git commit -m 'Add one'";
  model.script("by keyboard", [
    ...Object.keys(keys).map((command) => terminal(command)),
    terminal(commit),
    "All done.",
  ]);
  await chat.hide();
  await page.keyboard.press("Control+Alt+H");
  await expect(chat.input).toBeFocused();
  await page.keyboard.type("by keyboard\n");

  for (const [command, [shortcut, outcome]] of Object.entries(keys)) {
    await expect(chat.card(command).getByRole("button", { name: "Allow once" })).toBeEnabled();
    // Presses in quick succession count as one key that is held down.
    await expect(async () => {
      if (await chat.card(command).isVisible()) await page.keyboard.press(shortcut);
      await expect(chat.call(command)).toContainText(outcome, { timeout: 3000 });
    }).toPass();
  }

  await expect(chat.card("git commit")).toBeVisible();
  await page.keyboard.press("Control+Alt+J");
  await expect(chat.card("git commit")).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(chat.button("Allow once")).toBeFocused();
  await expect(chat.button("Allow once")).toBeEnabled();
  await page.keyboard.press("Enter");
  await expect(chat.reply("All done.")).toBeVisible();
  await expect(chat.input).toBeFocused();
  expect(world.git("log", "-1", "--format=%s")).toBe("Add one");
  expect(["two", "three", "notes.txt"].map((path) => world.exists(path))).toEqual([true, false, true]);
});

test("a sub-agent's card and calls are nested under its call", async ({ model }) => {
  model.script("get help", [delegate("look at the notes"), "The helper is done."]);
  model.script("look at the notes", [call("read_file", { path: "notes.txt" }), "Milk."]);
  await chat.send("get help");
  await chat.answer("look at the notes", "Allow once");
  const nested = chat.frame.getByRole("group", { name: /^Calls made by/ });
  await expect(nested.locator(".card")).toContainText("notes.txt");
  await chat.answer("notes.txt", "Allow once");
  await expect(nested.locator(".call")).toHaveAttribute("data-progress", "done");
  await chat.idle();
});

test("the mode is picked in the chat, where a permit can be removed and a prohibition lifted", async ({
  model,
  world,
}) => {
  await chat.chooseMode("Auto-approve");
  await expect(chat.mode).toHaveText("Auto-approve");
  const migrate = call("write_file", { path: "migrations/002.sql", content: "-- two\n" });
  model.script("the migrations", [migrate]);
  await chat.send("Push the branch, but don't touch the migrations.");
  const blocked = chat.call("migrations/002.sql");
  await expect(blocked).toContainText(/Blocked.*don't touch the migrations/i);
  await chat.idle();
  expect(await accessibilityViolations(chat.frame)).toEqual([]);

  await chat.taskLine(/push/i).getByRole("button", { name: "Remove" }).click();
  await expect(chat.taskLine(/push/i)).toHaveCount(0);
  await chat.button("Lift this prohibition").click();
  await expect(blocked).toContainText("has been lifted");
  expect(world.exists("migrations/002.sql")).toBe(false);

  model.script("go on", [migrate, terminal("git push")]);
  await chat.send("go on");
  await chat.answer("git push", "Reject once");
  expect(world.exists("migrations/002.sql")).toBe(true);
  await chat.idle();
  await chat.chooseMode("Manual");
});
