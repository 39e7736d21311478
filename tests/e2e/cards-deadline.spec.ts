// The two minutes of a card, in real time. Two chats wait side by side.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, terminal, test } from "../support";
import { setUpPhone } from "./pages/center";
import { Chat } from "./pages/chat";

test.use({ setup: { files: { "late/file.txt": "x", "ignored/file.txt": "x" } } });

test("an answer after 100 s still runs, and no answer denies at 120 s with the chat hidden", async ({
  page,
  editor,
  ntfy,
  model,
  world,
}) => {
  test.setTimeout(300_000);
  const askedAt = new Map<string, number>();
  // Hermes would ask about these itself, and give up after 60 s.
  const remove = (folder: string) => () => {
    askedAt.set(folder, Date.now());
    return terminal(`rm -rf ${folder}`);
  };
  model.script("nobody answers", [remove("ignored"), "Gave up."]);
  model.script("answer late", [remove("late")]);

  const phone = ntfy.phone(await setUpPhone(editor, ntfy.url));
  await phone.tap(await phone.next(), "Deny");
  const chat = await Chat.open(page);
  await chat.send("nobody answers");
  await expect(chat.card("rm -rf ignored")).toBeVisible();
  await chat.newChat();
  await chat.send("answer late");
  await expect(chat.card("rm -rf late")).toBeVisible();

  const [notification] = await Promise.all([phone.next(), sleep(100_000)]);
  expect(world.exists("late")).toBe(true);
  await chat.answer("rm -rf late", "Allow once");
  await chat.hide();
  await model.finished("answer late");
  expect(world.exists("late")).toBe(false);

  const [result] = await model.finished("nobody answers");
  expect(Date.now() - (askedAt.get("ignored") ?? Infinity)).toBeGreaterThanOrEqual(120_000);
  expect(result).toMatch(/timed out: nobody answered within 120 seconds/);
  expect(result).not.toMatch(/user (denied|rejected)/i);
  await phone.waitForDelete(notification);
  await phone.tap(notification, "Approve once");

  await chat.show();
  await editor.command("Hermes: Show Chats");
  await chat.frame.getByRole("button", { name: /^nobody answers/ }).click();
  await expect(chat.call("rm -rf ignored")).toContainText("Denied: no answer in time");
  await expect(chat.reply("Gave up.")).toBeVisible();
  const audit = world.read("~/.hermes/agentsfence/audit.jsonl").trim().split("\n");
  const answers = audit.map((line) => JSON.parse(line)).filter(({ event }) => event === "answer");
  // On a slow machine the first card runs out before the second has waited 100 s.
  expect(answers.map(({ decision, by }) => `${decision} ${by}`).sort()).toEqual(["ALLOW user", "BLOCK timeout"]);
  expect(world.exists("ignored/file.txt")).toBe(true);
});
