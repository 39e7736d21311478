// A chat goes on through stops, reloads and the death of Hermes.

import { rmSync } from "node:fs";
import { expect, type Model, terminal, test, until, write } from "../support";
import { family } from "../support/processes";
import { Chat } from "./pages/chat";

const lastRequest = (model: Model) => JSON.stringify(model.requests.at(-1)?.messages);

let chat: Chat;
test.beforeEach(async ({ page }) => {
  chat = await Chat.open(page);
  await chat.newChat();
});

test("Stop withdraws a waiting card, and the chat takes the next message", async ({ model, world }) => {
  model.script("start the work", [[terminal("touch stopped.txt"), terminal("touch also-stopped.txt")]]);
  model.script("something else", [write("instead.txt"), "Did something else."]);
  model.script("and then this", ["Did this too."]);

  await chat.send("start the work");
  await expect(chat.card("stopped.txt")).toBeVisible();
  await chat.send("and then this");
  await chat.stop();
  await expect(chat.call("touch stopped.txt")).toHaveAttribute("data-by", "stop");
  await chat.idle();
  await expect(chat.queued("and then this")).toBeVisible();
  expect(model.saw("and then this")).toBe(false);

  await chat.send("something else");
  await chat.answer("instead.txt", "Allow once");
  await expect(chat.reply("Did something else.")).toBeVisible();
  await chat.idle();
  expect(model.saw("and then this")).toBe(false);
  await chat.button("Send now").click();
  await expect(chat.reply()).toContainText(["Did something else.", "Did this too."]);
  expect(["stopped.txt", "also-stopped.txt", "instead.txt"].filter((file) => world.exists(file))).toEqual([
    "instead.txt",
  ]);
});

test("cards and grants survive reloads, and the conversation keeps its context", async ({
  page,
  editor,
  model,
  world,
}) => {
  world.program("npm", 'echo "$@" >> npm-ran');
  model.script("my cat is Mabel", [write("granted.txt"), terminal("touch denied.txt"), "Noted."]);
  model.script("release it", [terminal("npm publish"), terminal("npm unpublish")]);
  model.script("where were we", [write("still-granted.txt"), terminal("touch still-denied.txt"), "Back again."]);
  const secondsLeft = async () => {
    const [minutes = 0, seconds = 0] = (await chat.card().getByRole("timer").innerText()).split(/\D+/).map(Number);
    return minutes * 60 + seconds;
  };

  await chat.send("my cat is Mabel");
  await chat.answer("granted.txt", "Allow for session");
  await chat.answer("denied.txt", "Always deny");
  await chat.idle();
  await chat.send("release it");
  await expect.poll(secondsLeft).toBeLessThan(118);

  await chat.frame.locator("body").evaluate((body) => (body.dataset.old = ""));
  await editor.command("Developer: Reload Webviews");
  await expect(chat.frame.locator("body:not([data-old]) .card")).toContainText("npm publish");
  expect(await secondsLeft()).toBeLessThan(118);
  await chat.answer("npm publish", "Allow once");
  await expect(chat.card("npm unpublish")).toBeVisible();

  await editor.reload();
  chat = await Chat.open(page);
  await expect(chat.call()).toContainText(["Allowed for session", "Always denied", "Allowed once", "Expired"]);
  await expect(chat.card()).toHaveCount(0);

  await chat.send("where were we");
  await expect(chat.reply()).toHaveText([/Noted/, /Back again/]);
  expect(lastRequest(model)).toContain("my cat is Mabel");
  expect(lastRequest(model)).toContain("release it");
  expect([world.exists("still-granted.txt"), world.exists("still-denied.txt")]).toEqual([true, false]);
  expect(world.read("npm-ran")).toBe("publish\n");
  await expect.poll(() => editor.processes(/launch\.py/)).toHaveLength(1);
});

test("Hermes killed with a card waiting: the card expires, and a restart goes on", async ({ editor, model, world }) => {
  model.script("my dog is Otis", ["Noted."]);
  model.script("never finished", [write("orphan.txt")]);
  model.script("are you back", ["I am back."]);

  await chat.send("my dog is Otis");
  await chat.send("never finished");
  await expect(chat.card("orphan.txt")).toBeVisible();
  for (const pid of editor.processes(/launch\.py/)) process.kill(pid, "SIGKILL");
  await expect(chat.call("orphan.txt")).toHaveAttribute("data-by", "expired");
  await expect(chat.banner("Hermes has stopped")).toContainText("SIGKILL");

  await chat.button("Restart").click();
  await expect(chat.banner()).toHaveCount(0);
  await chat.send("are you back");
  await expect(chat.reply("I am back.")).toBeVisible();
  expect(lastRequest(model)).toContain("my dog is Otis");
  expect(world.exists("orphan.txt")).toBe(false);
});

test("a restart ends the agent's commands, and a session that Hermes has lost starts afresh", async ({
  editor,
  model,
  world,
}) => {
  world.program("slow-job", "echo $$ > job.pid; exec sleep 600");
  model.script("run the slow job", [terminal("slow-job")]);
  model.script("still there", ["Still here."]);

  await chat.send("run the slow job");
  await chat.answer("slow-job", "Allow once");
  const pid = await until("the job", () => (world.exists("job.pid") && Number(world.read("job.pid"))) || undefined);
  for (const file of ["state.db", "state.db-wal", "state.db-shm"])
    rmSync(world.path(`~/.hermes/${file}`), { force: true });
  await editor.command("Hermes: Restart Agent");
  await expect.poll(() => family(pid).filter(({ command }) => command === "sleep 600")).toEqual([]);
  await expect(chat.call("slow-job")).toHaveAttribute("data-progress", "unreported");

  await expect(chat.notice("no longer has this chat's earlier messages")).toBeVisible();
  await chat.send("still there");
  await expect(chat.reply("Still here.")).toBeVisible();
});
