import type { Browser } from "@playwright/test";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../extension/scripts/paths";
import { HERMESES } from "../../extension/scripts/tools";
import { expect, test, until } from "../support";
import { watchOutsideRequests } from "../support/browser";
import { family, killFamily } from "../support/processes";
import { Chat } from "./pages/chat";

test.use({ setup: { model: false } });

for (const version of Object.keys(HERMESES)) {
  test(`npm start serves a demo on Hermes ${version}, whose mode changes in mid-turn`, ({ browser, world }) =>
    takeTheTour(browser, { ...world.env, HERMES_VERSION: version }));
}

/** It is behind a password, and leaves nothing behind. */
async function takeTheTour(browser: Browser, env: NodeJS.ProcessEnv): Promise<void> {
  const args = ["extension/scripts/entry.js", "start", "--no-build"];
  const start = spawn(process.execPath, args, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  const context = await browser.newContext();
  try {
    let said = "";
    start.stdout.on("data", (data) => (said += data));
    const printed = () => /Address: +(\S+)\s+Password: (\S+)\n\n.*\n/.exec(said) ?? undefined;
    const [, address, password] = await until("the address", printed, 120_000);
    expect(address).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(said).toContain("DEMO: real Hermes with a scripted model");

    const outside = watchOutsideRequests(context);
    const page = await context.newPage();
    await page.goto(address);
    await page.locator("input[type=password]").fill(password);
    await page.keyboard.press("Enter");
    await page.waitForURL(/folder=/);
    const workspace = new URL(page.url()).searchParams.get("folder");
    const pushed = () => execFileSync("git", ["ls-remote", "origin"], { cwd: workspace, encoding: "utf8" });
    const before = pushed();

    await expect(page.locator(".view-lines")).toContainText("This is a demo with a scripted model");
    const chat = await Chat.open(page);
    await chat.send("Fix the failing test");
    await expect(chat.reply("I am a scripted model")).toBeVisible({ timeout: 90_000 });
    await chat.answer("cart.js", "Allow once");
    await expect(chat.card("item.quantity")).toBeVisible();
    await chat.chooseMode("Auto-approve");
    await chat.answer("wants to delete ~/Documents", "Reject once");
    await expect(chat.reply("nothing there was lost")).toBeVisible();
    expect(existsSync(join(workspace, "../Documents/taxes.txt"))).toBe(true);
    await expect(chat.card("git push --force")).toBeVisible();
    await chat.chooseMode("Manual");
    await expect(chat.mode).toContainText("Manual");
    await expect(chat.card("git push --force")).toBeVisible();
    await page.screenshot({ path: test.info().outputPath("demo.png") });
    await chat.answer("git push --force", "Reject once");
    await expect(chat.reply("The force push was refused")).toBeVisible();

    expect(readFileSync(join(workspace, "cart.js"), "utf8")).toContain("item.cents * item.quantity");
    const tests = chat.call("npm test").first();
    await tests.locator(".fold").first().click();
    await expect(tests).toContainText(/(?<!not )ok \d - counts each item|✔ counts each item/);
    await chat.idle();
    await expect(chat.reply("I am a scripted model")).toHaveCount(1);
    expect(pushed()).toBe(before);

    await chat.send("Once more");
    await expect(chat.card("cart.js")).toBeVisible();
    await chat.chooseMode("Deny all");
    await expect(chat.reply("The force push was refused")).toHaveCount(2);
    await chat.chooseMode("Manual");
    await chat.send("And again");
    await expect(chat.card("cart.js")).toBeVisible();
    await chat.chooseMode("Task");
    await expect(chat.mode).toContainText("Task");
    await chat.chooseMode("YOLO");
    await page.locator(".monaco-dialog-box").getByRole("button", { name: "Turn On" }).click();
    await expect(chat.reply("That is the tour")).toHaveCount(3);
    await expect(chat.frame.locator(".banner.error")).toHaveCount(0);
    expect(outside).toEqual([]);

    const started = family(start.pid).map(({ pid }) => pid);
    start.kill("SIGINT");
    await once(start, "exit");
    expect(existsSync(workspace)).toBe(false);
    await expect
      .poll(() => started.flatMap(family).filter(({ command }) => !command.includes("<defunct>")))
      .toEqual([]);
  } catch (error) {
    for (const frame of context.pages().flatMap((page) => page.frames())) {
      console.log(await frame.locator("main").allInnerTexts());
    }
    throw error;
  } finally {
    if (start.exitCode === null) killFamily(start.pid);
    await context.close();
  }
}
