// What the screens say of a call, a chat and the gate's records is what happened.

import { readFileSync, writeFileSync } from "node:fs";
import { expect, terminal, test } from "../support";
import { Center } from "./pages/center";
import { Chat } from "./pages/chat";

test.use({ setup: { settings: { "hermes.permissionMode": "autoApprove" }, files: { "docs/a.md": "a" } } });
test.describe.configure({ mode: "serial" });

let chat: Chat;

test("a failed command shows its status, and a stopped one says so", async ({ page, model }) => {
  model.script("look around", [terminal("cd docs"), terminal("ls nowhere"), terminal("sleep 60")]);
  chat = await Chat.open(page);
  await chat.send("look around");
  await expect(chat.call("ls nowhere")).toContainText("Exit 2");
  await expect(chat.call("sleep 60")).toHaveAttribute("data-progress", "running");
  await chat.stop();
  await expect(chat.call("sleep 60")).toContainText("Stopped");
  await expect(chat.notice("stopped")).toBeVisible();
  await chat.idle();
});

test("a command is tried where the agent's shell stands", async ({ page, world }) => {
  const center = await Center.open(page, "Permissions");
  await expect(await center.tryCommand("rm a.md")).toContainText(world.path("docs"));
});

test("a damaged chat is repaired in one step", async ({ page, editor }) => {
  const journal = editor.journal("look around");
  writeFileSync(journal, readFileSync(journal, "utf8").replace('"ls nowhere"', '"ls nowhere'));
  await editor.reload();
  chat = await Chat.open(page);
  await expect(chat.banner(/line \d+/i)).toBeVisible();
  await chat.button("Repair").click();
  await expect(chat.banner()).toHaveCount(0);
  await expect(chat.prompt("look around")).toBeVisible();
});

test("a chat is found by a command, and its filter goes with it", async ({ page, editor }) => {
  const center = await Center.open(page, "Activity");
  const filter = center.frame.getByLabel("Chat", { exact: true });
  await filter.selectOption({ index: 1 });
  await editor.command("Hermes: Show Chats");
  await chat.frame.getByRole("searchbox").fill("60 around");
  await chat.button(/^Delete look around/).click();
  await chat.button("Delete").click();
  await expect(center.group("Activity")).toContainText("The agent has made no call yet.");
  await expect(filter.locator("option:checked")).toHaveText("Any chat");
});
