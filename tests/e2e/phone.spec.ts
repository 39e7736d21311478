// Cards answered from a phone, through a real ntfy server.

import { accessibilityViolations, type Editor, expect, Ntfy, type Phone, terminal, test } from "../support";
import { answerInput, Center, setUpPhone, setWindowFocus } from "./pages/center";
import { Chat } from "./pages/chat";

test.use({ setup: { files: { ".vscode/settings.json": '{ "hermes.phone.server": "http://127.0.0.1:1" }' } } });
test.describe.configure({ mode: "serial" });

let topic: string;
let phone: Phone;

/** A new chat in a window that the user has left, so that its cards ring at once. */
async function unattendedChat(editor: Editor): Promise<Chat> {
  const chat = await Chat.open(editor.page);
  await chat.newChat();
  await setWindowFocus(editor.page, false);
  return chat;
}

async function passTest(center: Center, ntfy: Ntfy, topic: string): Promise<Phone> {
  const phone = ntfy.phone(topic);
  const state = center.group("Phone approvals").getByRole("status");
  await expect(state).toContainText("Waiting for a tap");
  await phone.tap(await phone.next(), "Approve once");
  await expect(state).toHaveText("It works: you tapped “Approve once”.");
  return phone;
}

test("set-up makes a topic, shows its code and waits for a tap", async ({ page, editor, ntfy }) => {
  topic = await setUpPhone(editor, ntfy.url);
  expect(topic).toMatch(/^hermes-[\w-]{32}$/);
  const center = await Center.find(page);
  await expect(center.frame.getByRole("img", { name: "QR code" })).toBeVisible();
  phone = await passTest(center, ntfy, topic);
  expect(await accessibilityViolations(center.frame)).toEqual([]);

  expect(editor.settings()).toMatchObject({ "hermes.phone.enabled": true, "hermes.phone.server": ntfy.url });
  expect(JSON.stringify(editor.settings())).not.toContain(topic);
  await center.button("Hide the QR code").click();
  await expect(center.frame.locator("body")).not.toContainText(topic);
});

test("each button has its effect, and only the first tap counts", async ({ editor, world, model }) => {
  world.program("make", `echo "$@" >> ${world.path("made.log")}`);
  model.script("press each button", [
    terminal("make build"),
    terminal("make build"),
    terminal("make build"),
    terminal("touch denied.txt"),
    "Done.",
  ]);
  const chat = await unattendedChat(editor);
  await chat.send("press each button");

  const once = await phone.next();
  expect(once.message).toContain("make build");
  await expect(chat.card("make build")).toBeVisible();
  await phone.tap(once, "Approve once");

  const forSession = await phone.next();
  expect(world.read("made.log")).toBe("build\n");
  await phone.tap(once, "Approve once");
  await phone.tap(once, "Deny");
  await phone.tap(forSession, "Approve for session");

  const denied = await phone.next();
  expect(denied.message).toContain("touch denied.txt");
  await phone.tap(denied, "Deny");
  await phone.tap(denied, "Approve once");

  expect((await model.finished("press each button"))[3]).toMatch(/denied|rejected|refused/i);
  expect(world.read("made.log")).toBe("build\nbuild\nbuild\n");
  expect(world.exists("denied.txt")).toBe(false);
  const answerers = () => chat.call().evaluateAll((calls) => calls.map((call) => call.dataset.by));
  await expect.poll(answerers).toEqual(["phone", "phone", "rule", "phone"]);
  await expect(chat.call("denied.txt")).toContainText(/phone/i);
  await phone.waitForDelete(once);
});

test("an answer on the card or a stop withdraws the notification", async ({ editor, world, model, ntfy }) => {
  model.script("answer here", [terminal("touch rejected.txt"), terminal("touch stopped.txt"), "Done."]);
  model.script("carry on", [terminal("touch last.txt"), "Done."]);
  const chat = await unattendedChat(editor);
  await chat.send("answer here");

  const rejected = await phone.next();
  await chat.answer("rejected.txt", "Reject once");
  await phone.waitForDelete(rejected);
  const stopped = await phone.next();
  await phone.tap(rejected, "Approve once");
  await chat.stop();
  await phone.waitForDelete(stopped);
  await chat.idle();

  // Replies are read in order, so the late taps have been heard once a later one has had its effect.
  await chat.send("carry on");
  const last = await phone.next();
  await phone.tap(stopped, "Approve for session");
  await phone.tap(last, "Approve once");
  await model.finished("carry on");
  expect(["rejected.txt", "stopped.txt", "last.txt"].map((name) => world.exists(name))).toEqual([false, false, true]);
  await expect(chat.call("rejected.txt")).toHaveAttribute("data-by", "user");
  await expect(chat.call("stopped.txt")).toHaveAttribute("data-by", "stop");
  await phone.waitForDelete(last);
  expect(editor.logs()).not.toContain(topic);
  await expect.poll(() => ntfy.connections).toBe(0);
});

test("with ntfy down the card says so and still works", async ({ editor, world, model, ntfy }) => {
  model.script("while it is down", [terminal("touch offline.txt"), "Done."]);
  const chat = await unattendedChat(editor);
  ntfy.cut();
  await chat.send("while it is down");
  await expect(chat.card("offline.txt")).toContainText(/can't be reached/);
  await chat.answer("offline.txt", "Allow once");
  await model.finished("while it is down");
  expect(world.exists("offline.txt")).toBe(true);
  ntfy.mend();
});

test("the settings apply at once, and outlast a reload with the topic", async ({ page, editor, world, model }) => {
  const center = await Center.open(page, "Phone");
  await center.frame.getByLabel("Include the redacted command").click();
  await expect.poll(() => editor.settings()["hermes.phone.sendCommand"]).toBe(false);
  editor.set({ "hermes.phone.priority": "urgent" });
  await expect(center.frame.getByRole("combobox", { name: "Priority" })).toHaveValue("urgent");

  await editor.reload();
  model.script("keep it private", [terminal("touch private.txt"), "Done."]);
  const chat = await unattendedChat(editor);
  await chat.send("keep it private");
  const notification = await phone.next();
  expect(notification.priority).toBe(5);
  expect(JSON.stringify(notification)).not.toMatch(/touch|private/);
  await phone.tap(notification, "Approve once");
  await model.finished("keep it private");
  expect(world.exists("private.txt")).toBe(true);
});

test("set-up takes over a profile's topic and token, and they can be forgotten", async ({ page, editor, world }) => {
  const guarded = await Ntfy.start("approvals");
  try {
    world.write("~/.hermes/.env", `NTFY_APPROVAL_TOPIC=approvals\nNTFY_APPROVAL_TOKEN=${guarded.token}\n`);
    const settings = { server: guarded.url, priority: "min", send_command: false };
    world.configure({ config: { plugins: { entries: { "ntfy-approval": { settings } } } } });
    await editor.command("Hermes: Set Up Phone Approvals");
    await answerInput(page, "Make a new topic", "Hermes profile");
    const center = await Center.find(page);
    await expect(center.group("Settings")).toContainText(`${guarded.url}, with an access token`);
    expect(editor.settings()).toMatchObject({ "hermes.phone.priority": "min", "hermes.phone.sendCommand": false });
    const events = await (await passTest(center, guarded, "approvals")).events();
    expect(JSON.stringify([events, editor.settings(), editor.logs()])).not.toContain(guarded.token);

    await center.button("Change server, token or topic").click();
    await answerInput(page, "Make a new topic", "Keep the topic");
    await answerInput(page, "The ntfy server", guarded.url);
    await answerInput(page, "Leave it empty to keep", "");
    await expect(center.group("Phone approvals")).toContainText("Waiting for a tap");
    await expect(center.group("Settings")).toContainText("with an access token");

    await center.button("Forget this phone").click();
    await page.locator(".monaco-dialog-box").getByRole("button", { name: "Forget" }).click();
    await expect(center.group("Phone approvals")).toContainText("Not set up.");
    expect(editor.settings()["hermes.phone.enabled"]).not.toBe(true);
  } finally {
    guarded.close();
  }
});
