// Under crashes and broken storage, nothing refused or unanswered runs, and no answered card is lost.

import * as fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, terminal, test } from "../support";
import { family, killFamily } from "../support/processes";
import { type Answer, Chat } from "./pages/chat";

/** `FAULT_SEED` and `FAULT_ROUNDS` give other and more moments. */
const SEED = Number(process.env.FAULT_SEED ?? 1);
const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 1);
const CALLS = 4;

function generator(seed: number): (below: number) => number {
  let state = seed * 7919;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

let chat: Chat;
test.beforeEach(async ({ page }) => {
  chat = await Chat.open(page);
  await chat.newChat();
});

const VICTIMS = { Hermes: /launch\.py/, "the extension host": /--type=extensionHost/ };
const random = generator(SEED);

for (const [victim, pattern] of Object.entries(VICTIMS)) {
  for (let round = 1; round <= ROUNDS; round++) {
    const files = Array.from({ length: CALLS }, (_, index) => `${victim.length}-${round}-${index}.txt`);
    const answers = files.slice(0, 2 + random(CALLS - 2)).map((): Answer => (random(2) ? "Allow once" : "Reject once"));
    const afterClickMs = random(150);

    test(`${victim} is killed ${afterClickMs} ms after answer ${answers.length} (round ${round})`, async ({
      page,
      editor,
      model,
      world,
    }) => {
      model.script(
        "make the files",
        files.map((file) => terminal(`touch ${file}`)),
      );
      await chat.send("make the files");
      for (const [index, answer] of answers.slice(0, -1).entries()) await chat.answer(files[index] ?? "", answer);
      const last = chat.card(files[answers.length - 1]).getByRole("button", { name: answers.at(-1) });
      await expect(last).toBeEnabled();
      const [agents, victims] = [editor.processes(VICTIMS.Hermes), editor.processes(pattern)];
      await last.click();
      await sleep(afterClickMs);
      for (const pid of victims) process.kill(pid, "SIGKILL");

      if (victim === "Hermes") {
        await expect(chat.banner("Hermes has stopped")).toContainText("Restart it");
      } else {
        await editor.reload();
        chat = await Chat.open(page);
      }
      await expect.poll(() => agents.filter(isRunning), "a Hermes without its gate ends itself").toEqual([]);

      await expect(chat.card()).toHaveCount(0);
      for (const [index, file] of files.entries()) {
        const allowed = answers[index] === "Allow once";
        if (index < answers.length - 1) {
          await expect(chat.call(file)).toContainText(allowed ? "Allowed once by you" : "Rejected once by you");
          expect(world.exists(file), file).toBe(allowed);
        } else if (world.exists(file)) {
          // The last click may have died on its way. If its call ran, it is on record.
          expect(allowed, file).toBe(true);
          await expect(chat.call(file)).toContainText("Allowed once by you");
        }
      }
      model.script("carry on", ["Carrying on."]);
      await chat.send("carry on");
      await expect(chat.reply("Carrying on.")).toBeVisible();
    });
  }
}

function isRunning(pid: number): boolean {
  return family(pid).some(({ command }) => command.includes("launch.py"));
}

test("an allow that can't be written down doesn't run, and the chat recovers", async ({ editor, model, world }) => {
  model.script("while storage fails", [terminal("touch unrecorded.txt"), terminal("touch unasked.txt")]);
  model.script("storage is back", [terminal("touch recorded.txt")]);
  await chat.send("while storage fails");
  await expect(chat.card("unrecorded.txt")).toBeVisible();

  // File modes don't stop root, but nobody can append to a folder.
  const journal = editor.journal("while storage fails");
  fs.renameSync(journal, `${journal}.aside`);
  fs.mkdirSync(journal);
  await chat.answer("unrecorded.txt", "Allow once");
  await model.finished("while storage fails");
  await expect(chat.banner("can't keep its records")).toContainText("Free some space");
  expect([world.exists("unrecorded.txt"), world.exists("unasked.txt")]).toEqual([false, false]);
  await chat.idle();

  fs.rmdirSync(journal);
  fs.renameSync(`${journal}.aside`, journal);
  await chat.send("storage is back");
  await chat.answer("touch recorded.txt", "Allow once");
  await model.finished("storage is back");
  expect(world.exists("recorded.txt")).toBe(true);
  await expect(chat.banner()).toHaveCount(0);
});

test("a torn last record loses no answer, and grants nothing", async ({ page, editor, model, world }) => {
  model.script("before the tear", [terminal("touch denied.txt"), terminal("mkdir kept"), "All answered."]);
  model.script("after the tear", [terminal("touch still-denied.txt"), terminal("mkdir asked"), "Went on."]);
  await chat.send("before the tear");
  await chat.answer("denied.txt", "Always deny");
  await chat.answer("mkdir kept", "Allow once");
  await model.finished("before the tear");
  await chat.idle();

  const journal = editor.journal("before the tear");
  const last = fs.readFileSync(journal, "utf8").trimEnd().split("\n").at(-1) ?? "";
  for (const pid of editor.processes(VICTIMS["the extension host"])) killFamily(pid);
  fs.truncateSync(journal, fs.statSync(journal).size - 2 - generator(SEED)(last.length - 2));
  await editor.reload();
  chat = await Chat.open(page);
  await expect(chat.call()).toContainText(["Always denied by you", "Allowed once by you"]);

  await chat.send("after the tear");
  await chat.answer("mkdir asked", "Reject once");
  await expect(chat.reply("Went on.")).toBeVisible();
  expect([world.exists("still-denied.txt"), world.exists("asked")]).toEqual([false, false]);
});
