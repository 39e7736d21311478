// Taking back a file, a call, a turn and all since a message, from the chat.

import { accessibilityViolations, call, expect, terminal, test, write } from "../support";
import { Chat } from "./pages/chat";

const FILES = { "a.txt": "red\n", "b.txt": "red\n", "old/one.md": "one\n", "old/two.md": "two\n" };

test.use({ setup: { settings: { "hermes.permissionMode": "autoApprove", "files.autoSave": "off" }, files: FILES } });
test.describe.configure({ mode: "serial" });

let chat: Chat;
const dialog = () => chat.frame.getByRole("dialog");

async function agree(verb: "Undo" | "Redo" = "Undo"): Promise<void> {
  await dialog().getByRole("button", { name: verb, exact: true }).click();
  await expect(dialog()).toBeHidden();
}

test("a turn lists all that it changed, and its diffs open after a reload", async ({ page, editor, model }) => {
  model.script("repaint", [terminal("sed -i s/red/blue/ *.txt"), terminal("rm -r old"), write("new.ts"), "Ok.", "Ok."]);
  chat = await Chat.open(page);
  await chat.send("repaint");
  await expect(chat.card("rm -r old")).not.toContainText("can't be undone");
  await chat.answer("rm -r old", "Allow once");
  const changes = () => chat.frame.locator(".changes");
  await expect(changes().locator("code")).toContainText(["a.txt", "b.txt", "new.ts", "old/one.md", "old/two.md"]);
  await expect(chat.call("sed -i")).toContainText("2 files changed");

  await editor.reload();
  chat = await Chat.open(page);
  await changes().getByTitle("Open the diff of a.txt").click();
  await expect(page.locator(".monaco-diff-editor")).toContainText(/red[^]*blue/);
  await editor.command("View: Close All Editors");
});

test("a call is undone by keyboard after a preview, and redone", async ({ page, world }) => {
  const undo = chat.call("rm -r old").getByRole("button", { name: "Undo this call" });
  await undo.press("Enter");
  await expect(dialog()).toContainText("Bring back old/one.md");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await expect(undo).toBeFocused();
  expect(world.exists("old")).toBe(false);

  await undo.press("Enter");
  await dialog().getByRole("button", { name: "Undo" }).press("Enter");
  await expect(chat.call("rm -r old")).toContainText("Undone");
  expect(world.read("old/two.md")).toBe("two\n");

  await chat.button("Redo").click();
  await agree("Redo");
  await expect(chat.frame.locator(".undo-line")).toContainText("Redone");
  expect(world.exists("old")).toBe(false);
});

test("one file is undone, and the user's edits, saved or not, need a choice", async ({ page, editor, world }, info) => {
  await chat.button("Undo new.ts").click();
  await agree();
  expect([world.exists("new.ts"), world.read("a.txt")]).toEqual([false, "blue\n"]);

  world.write("a.txt", "mine\n");
  await chat.button("Open b.txt").click();
  await page.locator(".monaco-editor .view-line", { hasText: "blue" }).click();
  await page.keyboard.type("ish");
  await expect(page.locator(".tab.dirty")).toBeVisible();
  await chat.button("Undo this turn").click();
  const conflicts = dialog().getByRole("radiogroup");
  await expect(conflicts).toHaveText([/a\.txt/, /b\.txt/]);
  for (const theme of ["light", "dark"] as const) {
    await editor.theme(theme, chat.frame);
    expect(await accessibilityViolations(chat.frame), theme).toEqual([]);
    await page.screenshot({ path: info.outputPath(`${theme}.png`) });
  }
  await conflicts.last().getByLabel("Restore anyway").check();
  await agree();
  expect(["a.txt", "b.txt", "old/one.md"].map((path) => world.read(path))).toEqual(["mine\n", "red\n", "one\n"]);
  await expect(page.locator(".tab.dirty")).toHaveCount(0);
  await editor.command("View: Close All Editors");
});

test("what can't be undone looks different on its card, and is named in the preview", async ({
  page,
  editor,
  model,
  world,
}, info) => {
  const patch = call("patch", { path: "b.txt", old_string: "red", new_string: "green" });
  model.script("go on", [patch, terminal("git commit -qam green"), terminal("git push --force origin main"), "Ok."]);
  const head = world.git("rev-parse", "HEAD");
  await chat.send("go on");
  const card = chat.card("git push");
  await expect(card).toContainText("can't be undone");
  await expect(card.locator(".primary")).toHaveText("Reject once");
  expect(model.saw("undone")).toBe(true);
  for (const theme of ["light", "dark"] as const) {
    await editor.theme(theme, chat.frame);
    expect(await accessibilityViolations(chat.frame), theme).toEqual([]);
    await page.screenshot({ path: info.outputPath(`${theme}.png`) });
  }
  await chat.answer("git push", "Allow once");
  await chat.idle();

  await chat.prompt("go on").getByRole("button", { name: "Undo all since this message" }).click();
  await expect(dialog().locator(".lasting")).toContainText(/push/i);
  await page.screenshot({ path: info.outputPath("lasting.png") });
  await agree();
  expect([world.read("b.txt"), world.git("rev-parse", "HEAD")]).toEqual(["red\n", head]);
  await page.screenshot({ path: info.outputPath("after.png") });
});
