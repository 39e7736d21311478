// The Control Center's sections, over what one real chat has done.

import { appendFileSync, readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { accessibilityViolations, type Editor, expect, terminal, test } from "../support";
import { answerInput, Center, SECTIONS } from "./pages/center";
import { Chat } from "./pages/chat";

test.use({
  setup: {
    files: { "~/.hermes/agentsfence/config.yaml": "compiler:\n  provider: rules\n" },
    env: { AGENTSFENCE_COMPILER_MODEL: "local-model" },
  },
});
test.describe.configure({ mode: "serial" });

const FIRST_MESSAGE = "Run the checks. Don't push.";

let chat: Chat;
let center: Center;

test("grants and denials are listed for their chat, and can be revoked or kept", async ({ page, model, world }) => {
  for (const name of ["cargo", "make"]) world.program(name, `echo "${name} $@" >> ${world.path("ran.log")}`);
  const tests = ["cargo test", "cargo test --lib", "cargo test parser"];
  model.script(FIRST_MESSAGE, [...[...tests, "make build", "git stash", "git push"].map(terminal), "Done."]);
  chat = await Chat.open(page);
  await chat.send(FIRST_MESSAGE);
  await page.locator(".sidebar .title-actions").getByRole("button", { name: "Open Control Center" }).click();
  center = await Center.find(page);

  for (const command of tests) await chat.answer(command, "Allow once");
  await chat.answer("make build", "Allow for session");
  await chat.answer("git stash", "Always deny");
  await model.finished(FIRST_MESSAGE);
  await expect(center.grant()).toHaveText([/^Allow.*make/, /^Deny.*git stash/]);
  await expect(await center.tryCommand("make build")).toContainText("Would run");

  const shown = center.frame.getByRole("combobox", { name: "Chat" });
  await expect(shown.locator(":checked")).toContainText("Run the checks");
  await chat.newChat();
  await expect(center.grant()).toHaveCount(0);
  await expect(await center.tryCommand("make build")).toContainText("Would ask");
  await shown.selectOption({ index: 1 });

  await center.grant("git stash").getByRole("button", { name: "Save as a rule" }).click();
  await center.frame.getByLabel("Where").selectOption("All workspaces");
  await center.button("Save").click();
  await expect(center.rule()).toHaveText([/^Deny.*git stash.*All workspaces/]);
  await center.grant("make").getByRole("button", { name: "Revoke" }).click();
  await expect(center.grant("make")).toHaveCount(0);
  await expect(await center.tryCommand("make build")).toContainText("Would ask");
});

test("the task policy and the configuration are shown with their sources", async () => {
  await center.go("Task");
  const prohibition = center.group("Task policy").getByRole("listitem").filter({ hasText: "Don't push" });
  await expect(prohibition).toContainText("Block");
  const value = (key: string) => center.group("Configuration").getByRole("row").filter({ hasText: key });
  await expect(value("compiler.provider")).toContainText(/rules.*config\.yaml/);
  await expect(value("compiler.model")).toContainText(/local-model.*AGENTSFENCE_COMPILER_MODEL/);
  await expect(value("policy.ttl_hours")).toContainText("default");
});

test("every section is accessible in each theme, wide and narrow", async ({ page, editor }, info) => {
  test.slow();
  const themes = ["light", "contrast", "dark"] as const;
  const looks = themes.flatMap((theme) => [348, 1280].map((width) => [theme, width] as const));
  await chat.hide();
  for (const [theme, width] of looks) {
    await editor.theme(theme, center.frame);
    await page.setViewportSize({ width, height: 800 });
    for (const section of SECTIONS) {
      await center.go(section);
      if (section === "Permissions") await center.rule().getByRole("button", { name: "Edit" }).click();
      if (section === "Permissions") await expect(await center.tryCommand("ls && git push")).toContainText("blocked");
      if (section === "Activity") await center.call("make build").click();
      expect.soft(await accessibilityViolations(center.frame), `${section}, ${theme}`).toEqual([]);
      const overflow = await center.frame.getByRole("tabpanel").evaluate((view) => view.scrollWidth - view.clientWidth);
      expect.soft(overflow, `${section} at ${width} px`).toBe(0);
      await page.screenshot({ path: info.outputPath(`${theme}-${String(width)}-${section}.png`) });
    }
  }
  await chat.show();
});

test("a prohibition can be lifted", async () => {
  await center.go("Task");
  await center.button("Lift").click();
  await center.go("Permissions");
  await expect(await center.tryCommand("git push")).toContainText("Would ask");
});

test("a suggestion becomes a rule only when it is taken", async ({ model, world }) => {
  await expect(await center.tryCommand("cargo test")).toContainText("Would ask");
  await center.go("Suggestions");
  const suggestions = center.group("Suggestions").getByRole("listitem");
  await expect(suggestions).toHaveText([/You allowed cargo test 3 times.*spared you 3 questions.*cargo test parser/]);
  await center.button("Allow in this workspace").click();
  await expect(suggestions).toHaveCount(0);

  model.script("once more", [terminal("cargo test again"), "Done."]);
  await chat.send("once more");
  await model.finished("once more");
  expect(world.read("ran.log")).toContain("cargo test again");
});

test("rules are added, edited and deleted by keyboard, and bind the agent", async ({ page, model, world }) => {
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await center.frame.getByRole("tab", { name: "Suggestions" }).focus();
  await press("ArrowUp", "Enter", "Tab", "Tab", "ArrowDown", "ArrowDown");
  await expect(center.mode("Auto-approve")).toBeFocused();
  await expect(center.mode("Manual")).toBeChecked();
  await press("Space");
  await expect(center.mode("Auto-approve")).toBeChecked();

  await center.button("Add a rule").press("Enter");
  const text = center.frame.getByLabel("What the rule covers");
  await expect(text).toBeFocused();
  await press("Enter");
  await expect(center.frame.getByRole("alert")).toContainText("Type a command");
  await page.keyboard.type("edit drafts");
  await press("Shift+Tab", "d", "Tab", "Enter");
  await expect(center.rule("drafts")).toContainText("Deny");

  await center.rule("drafts").getByRole("button", { name: "Edit" }).press("Enter");
  await text.fill("edit final");
  await press("Enter");
  await expect(center.rule("drafts")).toHaveCount(0);
  const verdict = await center.tryCommand("mkdir final");
  await expect(verdict).toContainText(/Would be blocked.*Rule: saved-deny/);

  model.script("make folders", [terminal("mkdir drafts"), terminal("mkdir final"), "Done."]);
  await chat.send("make folders");
  await model.finished("make folders");
  expect([world.exists("drafts"), world.exists("final")]).toEqual([true, false]);

  await center.rule("final").getByRole("button", { name: "Delete" }).press("Enter");
  await expect(verdict).toContainText("Would run");
  await expect(center.frame.getByRole("heading", { name: "Saved rules" })).toBeFocused();
  await center.mode("Manual").press("Enter");
  await expect(center.mode("Manual")).toBeChecked();
});

test("activity lists each call, filters, exports and leads to the card", async ({ page, world }) => {
  await center.go("Activity");
  await expect(center.call()).toHaveCount(9);
  await expect(center.frame.getByRole("figure")).toContainText(/2 allowed\s*5 asked\s*2 blocked/);
  await center.frame.getByLabel("Verdict").selectOption("Blocked");
  await expect(center.call()).toHaveText([/mkdir final.*Blocked by rule/, /git push.*Blocked by rule.*push/]);
  await center.frame.getByLabel("Verdict").selectOption("Any verdict");
  await center.frame.getByLabel("Outcome").selectOption("Refused");
  await expect(center.call()).toHaveText([/Blocked|denied/, /Blocked|denied/, /Blocked|denied/]);
  await center.frame.getByLabel("Answered by").selectOption("You");
  await center.frame.getByLabel("Period").selectOption("Last hour");
  await center.frame.getByLabel("Search calls").fill("STASH");
  await expect(center.call()).toHaveText([/git stash.*Asked, denied by you/]);

  for (const [name, file] of Object.entries({ "Export JSON Lines": "~/calls.jsonl", "Export CSV": "~/calls.csv" })) {
    await center.button(name).click();
    await expect(page.locator(".quick-input-box input")).toHaveValue(/hermes-activity/);
    await answerInput(page, "Export Activity", world.path(file));
    await expect.poll(() => world.exists(file) && world.read(file)).toContain("git stash");
  }
  expect(JSON.parse(world.read("~/calls.jsonl"))).toMatchObject({ subject: "git stash", allowed: false, by: "user" });
  expect(world.read("~/calls.csv").trim().split("\r\n")).toHaveLength(2);

  await expect(chat.call("git stash")).toHaveCount(0);
  await center.call().click();
  await center.button("Show in the chat").click();
  await expect(chat.call("git stash")).toBeInViewport();
});

test("the dashboard is reached directly where the editor's proxy is off, and can be stopped", async ({ editor }) => {
  const frame = await center.startDashboard();
  await center.button("Stop").click();
  await expect(frame).toBeHidden();
  await expect.poll(() => editor.processes(/hermes dashboard/)).toEqual([]);
});

test("two windows lose none of each other's cards or rules", async ({ editor, model, world }) => {
  model.script("in the first window", [terminal("touch first.txt"), "Done."]);
  model.script("in the second window", [terminal("touch second.txt"), "Done."]);
  const window = await editor.newWindow();
  const otherChat = await Chat.open(window);
  await otherChat.newChat();
  await otherChat.send("in the second window");
  const otherCenter = await Center.open(window, "Permissions");
  await center.go("Permissions");
  await chat.send("in the first window");
  await expect(otherChat.card("second.txt")).toBeVisible();
  await expect(chat.card("first.txt")).toBeVisible();

  await Promise.all([center.addRule("Ask", "fetch example.com"), otherCenter.addRule("Deny", "tool send_email")]);
  await otherChat.answer("second.txt", "Allow once");
  await chat.answer("first.txt", "Reject once");
  await Promise.all([model.finished("in the first window"), model.finished("in the second window")]);
  expect([world.exists("first.txt"), world.exists("second.txt")]).toEqual([false, true]);

  for (const view of [center, otherCenter]) {
    for (const rule of ["example.com", "send_email", "cargo test"]) await expect(view.rule(rule)).toBeVisible();
    await view.go("Activity");
    await expect(view.call("first.txt")).toContainText("denied by you");
    await expect(view.call("second.txt")).toContainText("allowed by you");
  }
  await window.close();
});

test("100,000 calls can be scrolled and searched, and the tab comes back after a reload", async ({ page, editor }) => {
  appendCalls(editor, "touch second.txt", 100_000);
  await editor.reload();
  center = await Center.find(page);
  await expect(center.group("Activity").getByRole("status")).toHaveText("100,011 calls");

  const list = center.frame.getByRole("listbox", { name: "Calls" });
  await list.evaluate((list) => (list.scrollTop = list.scrollHeight / 2));
  await expect(center.call("echo 50000;")).toBeAttached();
  expect(await center.call().count()).toBeLessThanOrEqual(100);
  await list.press("End");
  await expect(center.call("echo 0;")).toBeInViewport();
  await expect(center.frame.getByRole("group", { name: "Selected call" })).toContainText("echo 0;");
  await center.frame.getByLabel("Search calls").fill("77777;");
  await expect(center.call()).toHaveText([/echo 77777;/]);
});

/** Lengthens the journal that holds `command` by older copies of that call, one a minute. */
function appendCalls(editor: Editor, command: string, count: number): void {
  const journal = editor.journal(command);
  const lines = readFileSync(journal, "utf8").split("\n");
  const record = JSON.parse(lines.findLast((line) => line.includes(`"subject":"${command}"`)));
  const { item } = record.r.item;
  const start = item.at - (count + 1000) * 60_000;
  const copies = Array.from({ length: count }, (_, index) => {
    Object.assign(item, { id: 1000 + index, at: start + index * 60_000 });
    item.body.call.subject = `echo ${index};`;
    record.sum = crc32(JSON.stringify(record.r)).toString(16).padStart(8, "0");
    return `${JSON.stringify(record)}\n`;
  });
  appendFileSync(journal, copies.join(""));
}
