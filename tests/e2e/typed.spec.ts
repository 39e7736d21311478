// Nothing that the user types or attaches is lost, and no secret in it reaches a file.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, terminal, test } from "../support";
import { Center } from "./pages/center";
import { Chat } from "./pages/chat";

const SECRET = `ghp_${"k3Xv9QzT".repeat(4)}w7Lm`;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const NEVER = { after: new Promise(() => {}), text: "Never." };

test.use({ setup: { files: { "menu.txt": "soup\nbread\nplums\n" } } });

let chat: Chat;
test.beforeEach(async ({ page }) => {
  chat = await Chat.open(page);
  await chat.newChat();
});

async function mention(name: string): Promise<void> {
  await chat.input.pressSequentially(`@${name}`);
  await expect(chat.frame.getByRole("option")).toHaveCount(1);
  await chat.input.press("Enter");
  await chat.input.fill("");
}

test("a file alone is a message, and one that isn't text comes back with the reason", async ({ model, world }) => {
  writeFileSync(world.path("tool.bin"), Buffer.from([0, 1, 2, 0, 255, 0, 0, 7]));
  await mention("tool.bin");
  await chat.send("what is this");
  await expect(chat.banner()).toContainText("tool.bin can't be attached: it can't be read as text");
  await expect(chat.input).toHaveValue("what is this");
  await chat.button("Remove tool.bin").click();
  await chat.input.fill("");

  model.script("plums", ["A menu."]);
  await mention("menu");
  await chat.input.press("Enter");
  await expect(chat.reply("A menu.")).toBeVisible();
  await chat.idle();
  await chat.send("and for dessert");
  await expect.poll(() => model.saw("and for dessert")).toBe(true);
  expect(model.requests.some((request) => /plums.*dessert/.test(JSON.stringify(request)))).toBe(true);
  await chat.idle();
});

test("a note goes with an allow, and to the message box if no answer carries it", async ({ model }) => {
  model.script("two steps", [terminal("touch one.txt"), terminal("touch two.txt")]);
  await chat.send("two steps");
  await chat.answer("one.txt", "Allow once", { note: "only this once" });
  await expect(chat.call("one.txt")).toContainText("only this once");
  await chat.card("two.txt").getByRole("button", { name: "Add a note" }).click();
  expect(model.saw("only this once")).toBe(true);
  await chat.card().getByRole("textbox").fill("rather not");
  await chat.stop();
  await expect(chat.input).toHaveValue("rather not");
  await chat.input.fill("");
  await chat.idle();
});

test("a queued message that is taken back takes its prohibition with it", async ({ model }) => {
  model.script("think it over", [NEVER]);
  await chat.send("think it over");
  await expect(chat.button("Stop")).toBeVisible();
  await chat.send("Don't touch menu.txt");
  await expect(chat.taskLine("menu.txt")).toBeVisible();
  await chat.button("Edit the queued message").click();
  await expect(chat.input).toHaveValue("Don't touch menu.txt");
  await expect(chat.taskLine("menu.txt")).toHaveCount(0);
  await chat.input.fill("");
  await chat.stop();
  await chat.idle();
});

test("a slow double click deletes one rule", async ({ page }) => {
  const center = await Center.open(page, "Permissions");
  for (const folder of ["first", "second"]) {
    await center.addRule("Deny", `edit ${folder}`);
    await expect(center.rule(folder)).toBeVisible();
  }
  // In the page, since a second click from outside could come too late on a slow machine.
  await center.group("Saved rules").evaluate(async (group) => {
    const buttons = () => group.querySelectorAll('[aria-label="Delete"]');
    const click = () => buttons()[0].dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
    click();
    while (buttons().length > 1) await new Promise(requestAnimationFrame);
    click();
  });
  await center.addRule("Deny", "edit third");
  await expect(center.rule()).toHaveText([/second/, /third/]);
  await center.close();
});

test("each chat keeps its draft and queue through a switch and a reload", async ({ page, editor, model }) => {
  model.script("log in with", [NEVER]);
  model.script("afterwards", ["Sent at last."]);
  await chat.send(`log in with ${SECRET}`);
  await chat.send("never mind this");
  await chat.send(`afterwards use ${SECRET}`);
  await chat.input.press("ArrowUp");
  await expect(chat.input).toHaveValue(`afterwards use ${SECRET}`);
  await chat.input.press("ArrowUp");
  await expect(chat.input).toHaveValue("never mind this");

  const remove = await chat.button("Remove from the queue").first().boundingBox();
  await page.mouse.dblclick(remove!.x + 8, remove!.y + 8, { delay: 150 });
  await expect(chat.queued()).toHaveText([/afterwards/]);
  await chat.input.fill(`or try ${SECRET}`);
  await chat.paste("shot.png", "image/png", PIXEL);
  await expect(chat.button("Remove shot.png")).toBeVisible();

  await chat.newChat();
  await expect(chat.input).toHaveValue("");
  await chat.input.fill("an idea for later");
  await editor.command("Hermes: Show Chats");
  await chat.button(/^Rename log in with/).click();
  await page.keyboard.type("Login");
  await chat.frame.getByRole("searchbox").click();
  await chat.frame.getByRole("button", { name: /^Login/ }).click();
  await expect(chat.input).toHaveValue(`or try ${SECRET}`);

  await editor.reload();
  chat = await Chat.open(page);
  await expect(chat.input).toHaveValue(`or try ${SECRET}`);
  await expect(chat.button("Remove shot.png")).toBeVisible();
  await expect(chat.queued()).toHaveText([new RegExp(`afterwards use ${SECRET}`)]);
  const data = join(dirname(editor.extensionFolder), "../data");
  const files = readdirSync(data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const texts = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  expect(["or try", SECRET].map((word) => texts.some((text) => text.includes(word)))).toEqual([true, false]);

  await chat.button("Send now").click();
  await expect(chat.reply("Sent at last.")).toBeVisible({ timeout: 60_000 });
  await chat.idle();
  await chat.newChat();
  await expect(chat.input).toHaveValue("an idea for later");
});
