// A later Hermes as its own installer leaves it, with a provider that fails, two windows and a daemon.

import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call, expect, hold, terminal, test, write } from "../support";
import { World } from "../support/world";
import { Chat } from "./pages/chat";

test.describe.configure({ mode: "serial" });
test.use({
  setup: {
    hermes: "0.22.2",
    config: { plugins: { enabled: ["viewer"] }, agent: { api_max_retries: 2 } },
    files: {
      "~/.hermes/plugins/viewer/plugin.yaml": "name: viewer\n",
      "~/.hermes/plugins/viewer/__init__.py": readFileSync(join(import.meta.dirname, "../support/viewer.py"), "utf8"),
    },
  },
});

/** Hermes's own code writes the launcher, and the script on PATH that hands over to it. */
const PUBLISH_LAUNCHER = `import pathlib, sys
from hermes_cli import _launchers as launchers
code, home = pathlib.Path(launchers.__file__).parents[1], pathlib.Path.home()
own, public = home / "it's here/.hermes/bin", home / ".local/bin"
own.mkdir(parents=True), public.mkdir(parents=True)
launchers._write_shell(public / "hermes", [str(launchers.mint_launcher("hermes", code, own, sys.executable, None))])
`;

let chat: Chat;

test("it is found behind its installer's launcher, and its tools run behind the gate", async ({
  page,
  editor,
  model,
  world,
}) => {
  rmSync(join(world.bin, "hermes"));
  execFileSync(world.hermesProgram("python"), ["-c", PUBLISH_LAUNCHER], { env: world.env });
  model.script("make two files", [write("allowed.txt"), terminal("touch refused.txt"), "That's all."]);

  chat = await Chat.open(page);
  await chat.send("make two files");
  await chat.answer("allowed.txt", "Allow once");
  await chat.answer("refused.txt", "Reject once");
  await expect(chat.reply("That's all.")).toBeVisible();
  expect([world.exists("allowed.txt"), world.exists("refused.txt")]).toEqual([true, false]);
  expect(editor.processes(/hermes_bootstrap/)).toHaveLength(1);
});

test("a provider's failure is an error with its next step, and a corrected key works at once", async ({
  page,
  model,
  world,
}) => {
  const { after, release } = hold();
  const spoken = { text: "I begin.", calls: [call("skills_list")] };
  model.script("be limited", [spoken, { fail: 429, retried: { fail: 429, after } }]);
  await chat.send("be limited");
  await chat.answer("skills", "Allow once");
  await expect(chat.notice("Hermes tries again")).toHaveClass(/warning/);
  await chat.send("this one waits");
  release();
  await expect(chat.notice("limiting requests. Wait")).toHaveClass(/error/);
  await chat.idle();
  await expect(chat.queued("this one waits")).toBeVisible();

  model.script("be cut off", [{ text: "The first half", fail: "drop" }]);
  model.script("cut off by a network error", ["The first half, and the second."]);
  await chat.send("be cut off");
  await expect(chat.reply("and the second.")).toBeVisible();
  await expect(chat.reply("The first half")).toHaveCount(1);

  model.key = "the-right-key";
  await chat.send("with a wrong key");
  await expect(chat.notice("refused the API key")).toContainText("Set Up a Model");
  await page.screenshot({ path: test.info().outputPath("failures.png") });
  const config = world.read("~/.hermes/config.yaml");
  const corrected = JSON.stringify({ ...World.modelConfig(model.url), api_key: model.key });
  world.write("~/.hermes/config.yaml", config.replace(/^model: .*/m, `model: ${corrected}`));
  model.script("with the right key", ["Let in."]);
  await chat.send("with the right key");
  await expect(chat.reply("Let in.")).toBeVisible();
});

test("a second window waits for the first one's turn, and both agents know the whole chat", async ({
  editor,
  model,
}) => {
  const { after, release } = hold();
  model.script("from the first window", [{ text: "First answered.", after }]);
  model.script("from the second window", ["Second answered."]);
  await chat.send("from the first window");

  const second = await Chat.open(await editor.newWindow());
  await expect(second.prompt("from the first window")).toBeVisible();
  await second.submit("from the second window");
  await expect(second.notice("open in two windows")).toBeVisible({ timeout: 60_000 });
  expect(model.saw("from the second window")).toBe(false);
  release();
  await expect(second.reply("Second answered.")).toBeVisible();
  await second.idle();
  await second.page.close();

  model.script("once more", ["All known."]);
  await chat.send("once more");
  await expect(chat.reply("All known.")).toBeVisible();
  expect(JSON.stringify(model.requests.findLast(({ tools }) => tools)?.messages)).toMatch(/First answ.*Second answ/);
});

test("a deleted chat is gone from Hermes's own store", async ({ editor, world }) => {
  const search = "from hermes_state import SessionDB; print(len(SessionDB().search_messages('answered')))";
  const found = () => Number(execFileSync(world.hermesProgram("python"), ["-c", search], { env: world.env }));
  expect(found()).toBe(2);
  await editor.command("Hermes: Show Chats");
  await chat.button("Delete make two files").click();
  await chat.button("Delete").click();
  await expect.poll(found).toBe(0);
  await editor.command("Hermes: New Chat");
});

test("a viewer of a daemon gets no message, and a turn that runs elsewhere is stopped", async ({
  editor,
  model,
  world,
}) => {
  const banner = chat.banner("The gate is not in front of Hermes");
  model.script("work elsewhere", [{ after: hold().after }]);
  world.write("~/view", "all");
  await editor.command("Hermes: Restart Agent");
  await chat.send("work elsewhere");
  await expect(banner).toBeVisible({ timeout: 60_000 });
  await expect(chat.queued("work elsewhere")).toBeVisible();
  expect(model.saw("work elsewhere")).toBe(false);

  world.write("~/view", "turns");
  await chat.button("Send now").click();
  await expect(banner).toContainText("the gate was not told of", { timeout: 60_000 });
  await expect(chat.reply("I am elsewhere")).toHaveCount(0);
  await expect.poll(() => editor.processes(/import main; main\(\)/)).toEqual([]);
});
