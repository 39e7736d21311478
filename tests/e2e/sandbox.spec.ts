// A confined command that reaches beyond its bounds, as the chat, the status bar and the Control Center show it.

import { writeFileSync } from "node:fs";
import { accessibilityViolations, expect, terminal, test } from "../support";
import { Center } from "./pages/center";
import { Chat } from "./pages/chat";

const CONFIG = "~/.hermes/agentsfence/config.yaml";
/** It notes each start, and then deletes the folder of the test's own home that `target.txt` names. */
const SCRIPT = `const fs = require("node:fs");
fs.appendFileSync("starts.log", "x");
fs.rmSync(require("node:os").homedir() + "/" + fs.readFileSync("target.txt", "utf8"), { recursive: true });
`;

test.use({
  setup: {
    settings: { "hermes.permissionMode": "autoApprove" },
    files: { "~/Documents/a.txt": "a", "~/Pictures/b.txt": "b", "~/Music/c.txt": "c", "tidy.js": SCRIPT },
  },
});
test.describe.configure({ mode: "serial" });

const TIDY = terminal("./run-tidy");

let chat: Chat;
test.beforeEach(async ({ page, world }) => {
  writeFileSync(world.path("run-tidy"), `#!${process.execPath}\nrequire("./tidy.js");\n`, { mode: 0o755 });
  world.write("starts.log", "");
  chat = await Chat.open(page);
  await chat.newChat();
});

test("a process pauses for its card, and goes on from there", async ({ page, editor, model, world }, info) => {
  world.write("target.txt", "Documents");
  model.script("first errand", [TIDY, "Done."]);
  await chat.send("first errand");
  await expect(chat.card()).toContainText(/wants to delete ~\/Documents/);
  await expect(chat.call("run-tidy").first()).toContainText("Paused");
  await expect(page.locator(".statusbar")).toContainText("Hermes confined");
  expect(world.exists("~/Documents/a.txt")).toBe(true);
  const center = await Center.open(page, "Permissions");
  await expect(center.group("Sandbox and undo")).toContainText(/Confined.*Undo is on/);
  for (const theme of ["light", "dark"] as const) {
    await editor.theme(theme, chat.frame);
    expect(await accessibilityViolations(chat.frame), theme).toEqual([]);
    await page.screenshot({ path: info.outputPath(`${theme}.png`) });
  }

  await chat.answer("Documents", "Allow once");
  await chat.idle();
  expect([world.exists("~/Documents"), world.read("starts.log")]).toEqual([false, "x"]);
  await chat.button("Undo this call").click();
  await chat.frame.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await expect.poll(() => world.exists("~/Documents/a.txt")).toBe(true);
});

test("a refusal shows on the call's line, from where it can run once unconfined", async ({
  page,
  model,
  world,
}, info) => {
  world.write("target.txt", "Pictures");
  model.script("second errand", [TIDY, "It was refused."]);
  model.script("one run of this call", [TIDY, "Done."]);
  await chat.send("second errand");
  await chat.answer("Pictures", "Reject once");
  await expect(chat.call("The sandbox refused 1 operation")).toBeVisible();
  await chat.idle();
  expect(world.exists("~/Pictures/b.txt")).toBe(true);

  await chat.button("Run once unconfined").click();
  await model.finished("one run of this call");
  await expect(chat.call("run-tidy").last()).toContainText("Unconfined");
  expect(world.exists("~/Pictures")).toBe(false);
  await chat.idle();
  await page.screenshot({ path: info.outputPath("lifted.png") });
});

test("a paused process's card leads out of the sandbox too", async ({ model, world }) => {
  world.write("target.txt", "Music");
  model.script("third errand", [TIDY, TIDY, "Done."]);
  await chat.send("third errand");
  await chat.card("Music").getByRole("button", { name: "Run once unconfined" }).click();
  await model.finished("third errand");
  expect(model.saw("I have lifted the sandbox")).toBe(true);
  expect(world.exists("~/Music")).toBe(false);
});

test("on a command's own card, the lift waits for the answer", async ({ model, world }) => {
  model.script("fourth errand", [terminal("touch ~/outside.txt"), "Done."]);
  await chat.send("fourth errand");
  await chat.button("Run once unconfined…").click();
  await expect(chat.card().locator(".tag")).toHaveText("Unconfined");
  await chat.answer("outside.txt", "Reject once");
  await model.finished("fourth errand");
  expect(world.exists("~/outside.txt")).toBe(false);
});

test("without the sandbox, both places say so and why", async ({ page, world }) => {
  world.write(CONFIG, "sandbox:\n  enabled: false\n");
  await page.locator(".statusbar").getByText("Hermes not confined").click();
  const center = await Center.find(page);
  await expect(center.group("Sandbox and undo")).toContainText(/Not confined.*sandbox\.enabled is false/);
});
