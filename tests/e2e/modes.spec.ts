// Modes apply at once, from wherever they are set, and a workspace can't loosen them by itself.

import type { Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { call, expect, hold, terminal, test, write } from "../support";
import { Center } from "./pages/center";
import { Chat } from "./pages/chat";

const MODE = "hermes.permissionMode";
const statusItem = (page: Page) => page.locator(".statusbar-item", { hasText: "Hermes:" });

test.use({ setup: { files: { ".env": "API_KEY=never-seen-by-the-model\n", "drafts/one.txt": "x" } } });

let chat: Chat;
test.beforeEach(async ({ page, editor }) => {
  editor.set({ [MODE]: "manual" });
  chat = await Chat.open(page);
  await expect(chat.mode).toContainText("Manual");
  await chat.newChat();
});

test("a change in settings.json decides a waiting card, and holds for the next call", async ({
  page,
  editor,
  model,
  world,
}) => {
  const { after, release } = hold();
  model.script("two edits", [write("src/first.ts"), { after, calls: [write("src/app.ts")] }]);
  const center = await Center.open(page);
  await expect(statusItem(page)).toBeHidden();

  await chat.send("two edits");
  await expect(chat.card("src/first.ts")).toBeVisible();
  editor.set({ [MODE]: "autoApprove" });
  await expect(chat.call("src/first.ts")).toHaveAttribute("data-progress", "done");
  expect(world.exists("src/first.ts")).toBe(true);
  await expect(center.mode("Auto-approve")).toBeChecked();
  await expect(statusItem(page)).toContainText("Auto-approve");

  editor.set({ [MODE]: "manual" });
  await expect(center.mode("Manual")).toBeChecked();
  release();
  await expect(chat.card("src/app.ts")).toBeVisible();

  await center.mode("Deny all").click();
  expect((await model.finished("two edits"))[1]).toContain("Blocked by Hermes Gate");
  expect(world.exists("src/app.ts")).toBe(false);
  await expect(chat.call("src/app.ts")).toHaveAttribute("data-progress", "refused");
  await expect(chat.banner("every call is blocked")).toBeVisible();
  await expect.poll(() => editor.settings()[MODE]).toBe("denyAll");
  await center.close();
});

test("yolo takes one confirmation, and still keeps secrets", async ({ page, editor, model, world }) => {
  model.script("go wild", [terminal("rm -rf drafts"), call("read_file", { path: ".env" })]);
  const dialog = page.locator(".monaco-dialog-box");

  await chat.send("go wild");
  await expect(chat.card("rm -rf drafts")).toBeVisible();
  await chat.chooseMode("YOLO");
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect.poll(() => editor.settings()[MODE]).toBe("manual");
  await expect(chat.card("rm -rf drafts")).toBeVisible();
  expect(world.exists("drafts")).toBe(true);

  await chat.chooseMode("YOLO");
  await dialog.getByRole("button", { name: "Turn On" }).click();
  expect((await model.finished("go wild"))[1]).toContain("Blocked by Hermes Gate");
  expect(world.exists("drafts")).toBe(false);
  expect(model.saw("never-seen-by-the-model")).toBe(false);
  await expect(statusItem(page)).toContainText("YOLO");
});

test("an unknown mode means manual, with a message", async ({ editor, model, world }) => {
  model.script("one edit", [write("unknown.txt")]);
  editor.set({ [MODE]: "autoapprove" });
  await expect(chat.banner(/"autoapprove", which is not a mode/)).toBeVisible();

  await chat.send("one edit");
  await chat.answer("unknown.txt", "Reject once");
  await model.finished("one edit");
  expect(world.exists("unknown.txt")).toBe(false);
});

test("a workspace's settings loosen nothing until confirmed, and tighten at once", async ({ editor, model, world }) => {
  const foreign = world.program("foreign-agent", "touch ~/foreign-agent-ran");
  model.script("edit here", [write("loosened.txt")]);
  model.script("edit again", [write("tightened.txt")]);

  editor.setInWorkspace({ [MODE]: "autoApprove", "hermes.path": foreign });
  await expect(chat.banner("Run the agent that this workspace names?")).toBeVisible();
  await editor.command("Hermes: Restart Agent");
  await chat.send("edit here");
  await expect(chat.card("loosened.txt")).toBeVisible();
  await expect(chat.mode).toContainText("Manual");
  expect(world.exists("loosened.txt")).toBe(false);

  await chat.banner("Run the agent").getByRole("button", { name: "Not now" }).click();
  await chat.button("Use autoApprove").click();
  await model.finished("edit here");
  expect(world.exists("loosened.txt")).toBe(true);
  await chat.idle();

  editor.setInWorkspace({ [MODE]: "denyAll" });
  await expect(chat.mode).toContainText("Deny all");
  await chat.send("edit again");
  await model.finished("edit again");
  expect([world.exists("tightened.txt"), world.exists("~/foreign-agent-ran")]).toEqual([false, false]);

  // The picker writes where the mode in force comes from.
  await chat.chooseMode("Manual");
  await expect(chat.mode).toContainText("Manual");
  expect(JSON.parse(world.read(".vscode/settings.json"))).toMatchObject({ [MODE]: "manual" });
});

test("the mode that is clicked is in force, and a tracked file changes only on request", async ({
  page,
  editor,
  world,
}) => {
  const dialog = page.locator(".monaco-dialog-box");
  editor.setInWorkspace({ [MODE]: "autoApprove" });
  execFileSync("git", ["add", "-f", ".vscode/settings.json"], { cwd: world.workspace, env: world.env });
  await chat.banner("Use the mode autoApprove").getByRole("button", { name: "Not now" }).click();
  await chat.chooseMode("YOLO");
  await dialog.getByRole("button", { name: "Turn On" }).click();
  await expect(chat.mode).toContainText("YOLO");
  await chat.chooseMode("Manual");
  await expect.poll(() => editor.settings()[MODE]).toBe("manual");
  expect(world.read(".vscode/settings.json")).toContain("autoApprove");

  editor.setInWorkspace({ [MODE]: "denyAll" });
  await expect(chat.mode).toContainText("Deny all");
  await chat.chooseMode("Task");
  await dialog.getByRole("button", { name: "Use My Own Settings" }).click();
  await expect(chat.mode).toContainText("Task");
  expect(world.read(".vscode/settings.json")).toContain("denyAll");
});

test("another repository at the same path needs its own confirmation", async ({ page, editor, world }) => {
  editor.setInWorkspace({ [MODE]: "yolo" });
  await chat.button("Use yolo").click();
  await expect(chat.mode).toContainText("YOLO");

  rmSync(world.path(".git"), { recursive: true });
  execFileSync("git", ["init", "-q"], { cwd: world.workspace, env: world.env });
  await editor.reload();
  chat = await Chat.open(page);
  await expect(chat.button("Use yolo")).toBeVisible();
  await expect(chat.mode).toContainText("Manual");
});
