// Cards, from the model's call to its effect on the world. The mode is `manual` throughout.

import { call, type Call, delegate, expect, hold, terminal, test, type World, write } from "../support";
import { Chat } from "./pages/chat";

const REJECTED = /rejected this call/;
const BLOCKED = /Blocked by Hermes Gate/;
const NUMBERS = [1, 2, 3, 4, 5, 6];

test.use({
  setup: {
    mcp: true,
    files: {
      "notes.txt": "keep me\n",
      ".env": "API_KEY=never-seen-by-the-model\n",
      ...Object.fromEntries(NUMBERS.map((n) => [`page-${n}.txt`, `words of page ${n}\n`])),
      ...Object.fromEntries(["red", "green", "blue"].map((name) => [`${name}.txt`, `the colour ${name}\n`])),
    },
  },
});

let chat: Chat;
test.beforeEach(async ({ page }) => {
  chat = await Chat.open(page);
  await chat.newChat();
});

const KINDS: Record<string, { act: (n: number) => Call; shows: string; trace?: (n: number) => string }> = {
  "a read": { act: (n) => call("read_file", { path: `page-${n}.txt` }), shows: "page-" },
  "an edit": {
    act: (n) => write(`written-${n}.txt`),
    shows: "written-",
    trace: (n) => `written-${n}.txt`,
  },
  "a command": { act: (n) => terminal(`touch touched-${n}.txt`), shows: "touched-", trace: (n) => `touched-${n}.txt` },
  "an MCP call": {
    act: (n) => call("mcp__office__add_note", { title: `note-${n}`, text: "hello" }),
    shows: "note-",
    trace: (n) => `~/office/notes/note-${n}`,
  },
};

for (const [kind, { act, shows, trace }] of Object.entries(KINDS)) {
  test(`each of the four buttons holds for ${kind}`, async ({ model, world }) => {
    const ran = () => NUMBERS.filter((n) => (trace ? world.exists(trace(n)) : model.saw(`words of page ${n}`)));
    model.script("first chat", [act(1), act(1), act(2), act(3), act(4), "Finished."]);
    model.script("second chat", [act(5), act(6), "Finished."]);

    await chat.send("first chat");
    await expect(chat.card(`${shows}1`)).toBeVisible();
    expect(ran()).toEqual([]);
    await chat.answer(`${shows}1`, "Allow once");
    await chat.answer(`${shows}1`, "Reject once");
    await chat.answer(`${shows}2`, "Reject once", { note: "try the next one" });
    await chat.answer(`${shows}3`, "Allow for session");
    const results = await model.finished("first chat");
    expect(ran()).toEqual([1, 3, 4]);
    expect(results.map((result) => REJECTED.test(result))).toEqual([false, true, true, false, false]);
    expect(results[2]).toContain("try the next one");
    await expect(chat.call().last()).toHaveAttribute("data-verdict", "allow");
    await chat.idle();

    // The grant ended with its chat.
    await chat.newChat();
    await chat.send("second chat");
    await chat.answer(`${shows}5`, "Always deny");
    expect(await model.finished("second chat")).toEqual([
      expect.stringMatching(REJECTED),
      expect.stringMatching(BLOCKED),
    ]);
    expect(ran()).toEqual([1, 3, 4]);
  });
}

test("a grant for git status covers neither git push nor a command joined to it", async ({ model, world }) => {
  world.git("commit", "--allow-empty", "-m", "Not for the origin");
  const commands = ["git status", "git status --short", "git push", "git status && rm notes.txt"];
  model.script("look at git", commands.map(terminal));

  await chat.send("look at git");
  await chat.answer("git status", "Allow for session");
  await chat.answer("git push", "Reject once");
  await chat.answer("rm notes.txt", "Reject once");
  const results = await model.finished("look at git");

  expect(results.map((result) => REJECTED.test(result))).toEqual([false, false, true, true]);
  expect(world.git("--git-dir", world.origin, "log", "--format=%s")).toBe("Start");
  expect(world.exists("notes.txt")).toBe(true);
});

test("each answer in a batch reaches its own call, which shows its own result", async ({ model }) => {
  model.script("read the colours", [
    ["red", "green", "blue"].map((name) => call("read_file", { path: `${name}.txt` })),
  ]);

  await chat.send("read the colours");
  await chat.answer("red.txt", "Allow once");
  await chat.answer("green.txt", "Reject once");
  await chat.answer("blue.txt", "Allow once");

  expect(await model.finished("read the colours")).toEqual([
    expect.stringContaining("the colour red"),
    expect.stringMatching(REJECTED),
    expect.stringContaining("the colour blue"),
  ]);
  expect(model.saw("the colour green")).toBe(false);
  await expect(await chat.result("red.txt")).toContainText("the colour red");
  await expect(await chat.result("blue.txt")).toContainText("the colour blue");
  await expect(chat.call("green.txt")).toHaveAttribute("data-progress", "refused");
  await expect(chat.call("green.txt")).toContainText("Rejected once by you");
});

function fakeMake(world: World) {
  world.write("made", "");
  world.program("make", 'echo "$@" >> made');
  return () => world.read("made");
}

test("allowing the first of three commands runs only that one", async ({ model, world }) => {
  const made = fakeMake(world);
  model.script("run the targets", [["make lint", "make docs", "make dist"].map(terminal)]);

  await chat.send("run the targets");
  await chat.answer("make lint", "Allow once");
  await chat.answer("make docs", "Reject once");
  await chat.answer("make dist", "Reject once");

  await model.finished("run the targets");
  expect(made()).toBe("lint\n");
});

test("a command that Hermes itself finds dangerous gets one card, not two", async ({ model, world }) => {
  world.write("scratch/old.txt", "old\n");
  model.script("clear the scratch", [terminal("rm -rf scratch")]);

  await chat.send("clear the scratch");
  await chat.answer("rm -rf scratch", "Allow once");

  await model.finished("clear the scratch");
  expect(world.exists("scratch")).toBe(false);
  await expect(chat.call()).toHaveCount(1);
});

test("typing, Enter and a queued message never answer a card", async ({ model, world, page }) => {
  const made = fakeMake(world);
  const { after, release } = hold();
  model.script("ship it", [{ after, calls: [terminal("make release")] }]);
  model.script("also fix the typo", ["The typo is fixed."]);

  await chat.send("ship it");
  await chat.send("also fix the typo");
  await page.keyboard.type("step 1");
  release();
  await expect(chat.card("make release")).toBeVisible();
  await page.keyboard.type(" first");
  await page.keyboard.press("Enter");

  await expect(chat.queued()).toHaveText([/also fix the typo/, /step 1 first/]);
  await expect(chat.card("make release")).toBeVisible();
  expect(model.saw("also fix the typo")).toBe(false);
  await chat.answer("make release", "Reject once");
  await expect(chat.reply("The typo is fixed.")).toBeVisible();
  await expect(chat.prompt("step 1 first")).toBeVisible();
  expect(made()).toBe("");
});

test("a sub-agent of a sub-agent asks in the user's chat", async ({ model, world }) => {
  world.configure({ mcp: true, config: { delegation: { max_spawn_depth: 2 } } });
  model.script("get a plan", [delegate("Organise the planning", { role: "orchestrator" })]);
  model.script("Organise the planning", [delegate("Put the plan on paper")]);
  model.script("Put the plan on paper", [write("docs/draft.md"), write("docs/plan.md")]);

  await chat.send("get a plan");
  await chat.answer("Organise the planning", "Allow once");
  await chat.answer("Put the plan on paper", "Allow once");
  await chat.answer("docs/draft.md", "Reject once");
  await chat.answer("docs/plan.md", "Allow once");

  expect((await model.finished("Put the plan on paper"))[0]).toMatch(REJECTED);
  await model.finished("get a plan");
  expect([world.exists("docs/draft.md"), world.read("docs/plan.md")]).toEqual([false, "new\n"]);
});

test("the calls inside execute_code are asked about one by one", async ({ model, world }) => {
  world.write("job.txt", ".env\nresult.txt\n");
  const code = [
    "from hermes_tools import read_file, write_file",
    "source, target = open('job.txt').read().split()",
    "print(read_file(source))",
    "print(write_file(target, 'computed'))",
  ].join("\n");
  model.script("run the job", [call("execute_code", { code })]);

  await chat.send("run the job");
  await chat.answer("hermes_tools", "Allow once");
  await chat.answer(".env", "Reject once");
  await chat.answer("result.txt", "Allow once");

  expect((await model.finished("run the job"))[0]).toMatch(REJECTED);
  expect(model.saw("never-seen-by-the-model")).toBe(false);
  expect(world.read("result.txt")).toBe("computed");
});
