import { execFileSync } from "node:child_process";
import { expect, test } from "../support";

test("the extension gates terminal Hermes with a copy of its own command", async ({ editor, page, world }) => {
  await editor.command("Hermes: Set Up the Gate for Terminal Hermes");
  const dialog = page.locator(".monaco-dialog-box");
  await expect(dialog).toContainText(world.path("~/.local/bin/hermes-gate"));
  await page.screenshot({ path: test.info().outputPath("question.png") });
  await dialog.getByRole("button", { name: "Set Up" }).click();
  await expect(page.locator(".notifications-toasts")).toContainText("Terminal Hermes is gated");

  const { program } = JSON.parse(world.read("~/.hermes/plugins/hermes-gate/install.json"));
  expect(program).toBe(world.path("~/.local/bin/hermes-gate"));
  expect(execFileSync(program, ["--version"], { encoding: "utf8" })).toContain("hermes-gate");
});
