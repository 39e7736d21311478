// Each state of the chat, in each theme, in a narrow and a wide side bar. The screenshots stay in test-results.

import type { Page, TestInfo } from "@playwright/test";
import { accessibilityViolations, call, type Editor, expect, terminal, test } from "../support";
import { Chat } from "./pages/chat";

const CONFIG = "~/.hermes/agentsfence/config.yaml";
const SCHEMA = "create table orders (\n  id integer primary key,\n  total integer\n);\n";

test.use({
  setup: {
    mcp: true,
    settings: { "hermes.permissionMode": "autoApprove" },
    files: { "db/schema.sql": SCHEMA, "migrations/001.sql": "-- one\n" },
  },
});

async function setWidth(page: Page, width: number): Promise<void> {
  const box = await page.locator(".part.sidebar").boundingBox();
  if (!box) throw new Error("The side bar is hidden");
  await page.mouse.move(box.x + box.width, box.y + 20);
  await page.mouse.down();
  await page.mouse.move(box.x + width, box.y + 20);
  await page.mouse.up();
  await expect.poll(async () => (await page.locator(".part.sidebar").boundingBox())?.width).toBeCloseTo(width, -1);
}

async function inEveryLook(name: string, chat: Chat, editor: Editor, info: TestInfo): Promise<void> {
  for (const theme of ["light", "contrast", "dark"] as const) {
    await editor.theme(theme, chat.frame);
    for (const width of [640, 300]) {
      await setWidth(chat.page, width);
      const look = `${name}-${theme}-${String(width)}`;
      expect.soft(await accessibilityViolations(chat.frame), look).toEqual([]);
      const overflow = chat.frame.locator("main, .scroller, .banners");
      expect
        .soft(await overflow.evaluateAll((all) => all.some((it) => it.scrollWidth > it.clientWidth)), look)
        .toBe(false);
      await chat.page.locator(".part.sidebar").screenshot({ path: info.outputPath(`${look}.png`) });
    }
  }
}

test("cards, blocked calls, banners and the list of chats are accessible in every look", async ({
  page,
  editor,
  model,
  world,
}, info) => {
  test.slow();
  const chat = await Chat.open(page);
  model.script("Store totals", [
    terminal("echo '-- two' > migrations/002.sql"),
    call("patch", { path: "db/schema.sql", old_string: "total integer", new_string: "cents integer" }),
    call("mcp__office__add_note", { title: "Totals", text: "They are in cents now." }),
    "Totals are **in cents** now; see `db/schema.sql`.",
  ]);
  await chat.send("Store totals in cents. Don't touch the migrations. Ask me before editing db/schema.sql.");
  await expect(chat.card("schema.sql")).toContainText("may rule that out");
  await inEveryLook("edit", chat, editor, info);

  await chat.answer("schema.sql", "Allow once");
  await expect(chat.card("Totals")).toBeVisible();
  await inEveryLook("tool", chat, editor, info);
  await chat.answer("Totals", "Reject once");
  await chat.idle();
  expect(world.read("db/schema.sql")).toContain("cents");
  expect(world.exists("migrations/002.sql")).toBe(false);

  world.write(CONFIG, "guards: [\n");
  await expect(chat.banner("config.yaml")).toBeVisible();
  await inEveryLook("banner", chat, editor, info);
  world.write(CONFIG, "guards:\n");
  await expect(chat.banner()).toHaveCount(0);

  await editor.command("Hermes: Show Chats");
  await expect(chat.frame.locator(".chat-list")).toBeVisible();
  await inEveryLook("list", chat, editor, info);
});

test("the manual's picture", async ({ page, editor, model, world }, info) => {
  const sum = (term: string) =>
    `/** The price of all that is in the cart, in cents. */\nexport function total(items) {\n  let sum = 0;\n  for (const item of items) {\n    sum += ${term};\n  }\n  return sum;\n}\n`;
  world.write("src/cart.js", sum("item.price"));
  world.write("package.json", JSON.stringify({ type: "module", scripts: { test: "node src/cart.js" } }));
  const request = "Fix the cart total and run the tests. Don't touch migrations/.";
  const push = "git commit -am 'Fix total' && git push --force origin main";
  model.script(request, [
    call("patch", { path: "src/cart.js", old_string: "item.price", new_string: "item.price * item.count" }),
    { text: "The total in `src/cart.js` left out each item's count.", calls: [terminal("npm test")] },
    terminal(push),
    "Fixed, and not pushed.",
  ]);
  await editor.command("Hermes: New Chat");
  const chat = await Chat.open(page);
  await editor.theme("dark", chat.frame);
  await page.setViewportSize({ width: 1200, height: 880 });
  await setWidth(page, 540);
  await chat.send(request);
  await chat.reply().getByText("src/cart.js").click();
  await expect(chat.card(push).getByRole("button", { name: "Reject once" })).toBeEnabled();
  await expect(page.locator(".editor-instance")).toContainText("item.count");
  await page.mouse.move(800, 600);
  await page.screenshot({ path: info.outputPath("chat.png") });
  await chat.answer(push, "Reject once");
  await chat.idle();
  expect(world.read("src/cart.js")).toBe(sum("item.price * item.count"));
});
