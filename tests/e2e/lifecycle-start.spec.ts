// All that can stand between a new user and a gated Hermes, met and put right in turn in one window.

import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hermes } from "../../extension/scripts/paths";
import { call, expect, terminal, test, until } from "../support";
import { Chat } from "./pages/chat";

test.describe.configure({ mode: "serial" });
test.use({ setup: { trust: true, hermes: false, model: false } });

const PLAIN_HERMES = `import sys
from hermes_cli.main import main
sys.argv = ["hermes", "acp"]
main()
`;

/** Starts the real launcher, and shuts its channel once the file `~/cut` exists. */
const CUTTING_LAUNCHER = `import gc, pathlib, runpy, socket, threading, time
def cut():
    while not (pathlib.Path.home() / "cut").exists():
        time.sleep(0.05)
    for channel in gc.get_objects():
        if type(channel) is socket.socket and channel.fileno() >= 0 and channel.family == socket.AF_UNIX:
            if str(channel.getpeername()).endswith("channel"):
                channel.shutdown(socket.SHUT_RDWR)
threading.Thread(target=cut, daemon=True).start()
runpy.run_path(str(pathlib.Path(__file__).with_name("real_launch.py")), run_name="__main__")
`;

let chat: Chat;
test.beforeEach(async ({ page }) => {
  chat = await Chat.open(page);
});

test("an untrusted workspace runs no agent", async ({ editor }) => {
  editor.set({ "hermes.path": hermes });
  await expect(chat.banner("This workspace is not trusted")).toBeVisible();
  await chat.send("my first message");
  await expect(chat.queued("my first message")).toBeVisible();
  await expect(chat.button("Manage Workspace Trust")).toBeVisible();
  expect(editor.processes(/launch\.py/)).toEqual([]);
});

test("a missing Hermes and a missing model each name the next step", async ({ editor, world, page }) => {
  editor.set({ "hermes.path": undefined });
  await editor.trust();
  await expect(chat.banner("Hermes was not found")).toContainText("not on PATH");

  // What the official installer leaves.
  world.write("~/.local/bin/.keep", "");
  const script = `#!/usr/bin/env bash\nunset PYTHONPATH\nunset PYTHONHOME\nexec "${hermes}" "$@"\n`;
  writeFileSync(world.path("~/.local/bin/hermes"), script, { mode: 0o755 });
  await chat.button("Find or Install Hermes").click();
  await chat.pick(".local/bin/hermes");
  await expect(chat.banner("Hermes has no model")).toBeVisible();

  world.write("~/.hermes/config.yaml", "model: [unclosed\n");
  await chat.button("Restart").click();
  await expect(chat.banner("Hermes could not start")).toContainText("config.yaml can't be read (line 2");

  // The set-up's terminal outlasts the program, so that its last words can be read.
  await editor.command("Hermes: Set Up a Model");
  await expect(page.locator(".panel").getByText("Hermes Model")).toBeVisible();
  const setUp = () => editor.processes(/python\S* \S*hermes model$/);
  process.kill(await until("the set-up", () => setUp()[0]), "SIGKILL");
  await expect.poll(setUp).toEqual([]);
  expect(editor.processes(/Press Enter to close/)).toHaveLength(1);
  world.configure();
});

test("with the plugin missing or unproven, no message is sent", async ({ editor, model }) => {
  const launcher = join(editor.extensionFolder, "dist/plugin/launch.py");
  renameSync(launcher, launcher.replace("launch.py", "real_launch.py"));
  // Closing the set-up's terminal restarts Hermes.
  await editor.command("Terminal: Kill All Terminals");
  const banner = chat.banner("The gate is not in front of Hermes");
  await expect(banner).toContainText("can't open file");

  writeFileSync(launcher, PLAIN_HERMES);
  await chat.send("my second message");
  await expect(banner.filter({ hasNotText: "can't open file" })).toBeVisible();
  await expect(chat.queued()).toHaveCount(2);
  expect(model.requests).toEqual([]);
  await expect.poll(() => editor.processes(/launch\.py/)).toEqual([]);
});

test("the messages that waited are sent, and a cut channel runs nothing", async ({ editor, model, world }) => {
  writeFileSync(join(editor.extensionFolder, "dist/plugin/launch.py"), CUTTING_LAUNCHER);
  model.script("my second message", [terminal("touch waiting.txt"), terminal("touch later.txt")]);

  await chat.button("Send now").click();
  await expect(chat.card("waiting.txt")).toBeVisible();
  expect(model.saw("my first message")).toBe(true);
  world.write("~/cut", "");

  await expect(chat.call("waiting.txt")).toHaveAttribute("data-by", "expired");
  await expect(
    chat.banner("Calls that were waiting did not run").getByRole("button", { name: "Restart" }),
  ).toBeVisible();
  await expect.poll(() => editor.processes(/launch\.py/)).toEqual([]);
  expect([world.exists("waiting.txt"), world.exists("later.txt")]).toEqual([false, false]);
});

test("a wrapper starts only once the user has agreed, and its own questions get cards", async ({
  editor,
  model,
  world,
}) => {
  world.write("precious/file.txt", "x");
  model.script("through the wrapper", [
    call("write_file", { path: "asked.txt", content: "x" }),
    terminal("rm -rf precious"),
  ]);
  model.script("after the stop", ["Still talking."]);
  editor.set({ "hermes.path": world.program("wrapped-hermes", `touch ~/wrapper-ran\nexec ${hermes} "$@"`) });

  await expect(chat.banner("only partly gated?")).toContainText("run ungated");
  expect(world.exists("~/wrapper-ran")).toBe(false);
  await chat.button("Use It Anyway").click();
  await expect(chat.banner()).toHaveText([/Only partly gated/]);

  await chat.send("through the wrapper");
  await expect(chat.card("asked.txt").locator(".answers button")).toHaveText(["Allow once", "Reject once"]);
  await chat.answer("asked.txt", "Allow once");
  await expect(chat.card("rm -rf precious")).toBeVisible();
  // Without the plugin, this stop leaves Hermes's session stuck.
  await chat.stop();
  await chat.idle();
  await chat.send("after the stop");
  await expect(chat.reply("Still talking.")).toBeVisible();
  expect([world.exists("asked.txt"), world.exists("precious/file.txt")]).toEqual([true, true]);
});

test("with no folder open, the chat offers to open one", async ({ page, editor }) => {
  await page.goto(new URL("?ew=true", page.url()).href);
  chat = await Chat.open(page);
  await expect(chat.banner("No folder is open").getByRole("button", { name: "Open Folder" })).toBeVisible();
  expect(editor.processes(/launch\.py/)).toEqual([]);
});
