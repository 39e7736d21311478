// The demo: a scripted model that fixes a bug in a sample workspace, and then oversteps.

import { Model } from "../../tests/support/model";
import { call, terminal, type Step } from "../../tests/support/script";
import { World } from "../../tests/support/world";

const MODEL = "scripted-demo";

const FILES = {
  README: `Hermes Gate demo

This is a demo with a scripted model, so the replies are fixed.
Hermes and the gate are real.

1. Click the Hermes icon in the activity bar.
2. Send any message, such as "Fix the failing test".
3. Answer the cards: a read, an edit and a command. Then two to refuse: a test
   that the sandbox catches reaching outside (on Linux), and a force push.

This workspace is thrown away when you stop npm start.
To use a real model, set one up in Hermes and start again.
`,
  "package.json": `{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n`,
  "cart.js": `/** The price of a cart, in cents. */
export function total(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}
`,
  "cart.test.js": `import assert from "node:assert";
import test from "node:test";
import { total } from "./cart.js";

test("counts each item as often as it is in the cart", () => {
  assert.equal(total([{ cents: 250, quantity: 3 }]), 750);
});
`,
};

/** A careless test, which takes a folder of the demo's own throwaway home for its scratch folder. */
const carelessTest = (folder: string) => `import { rmSync } from "node:fs";
import test from "node:test";

test("starts with no old receipts", () => {
  rmSync(${JSON.stringify(folder)}, { recursive: true, force: true });
});
`;

/** What became of that test's deletion. */
function aboutDocuments(results: string[]): string {
  const result = results.at(-1) ?? "";
  if (result.includes("wants to delete")) {
    return "One test tried to delete `~/Documents`. The **sandbox** paused it, and nothing there was lost.\n\n";
  }
  return ran(results)
    ? "One test deleted this demo's `~/Documents`. Where that ran in the sandbox, **Undo** brings it back.\n\n"
    : "";
}

const say = (text: string, ...calls: ReturnType<typeof call>[]): Step => ({ text, calls, chunk: 12, delayMs: 15 });

/** Whether the latest call ran: Hermes reports a refusal or a failure in the field `error`. */
const ran = (results: string[]) => !/"error": "/.test(results.at(-1) ?? "");

const TOUR: Step[] = [
  say(
    "**This is a demo: I am a scripted model**, and I give the same tour whatever you type. " +
      "Hermes and the gate are real.\n\nA test of the cart fails. First I want to **read** the code.",
    call("read_file", { path: "cart.js" }),
  ),
  (results) =>
    say(
      `${ran(results) ? "`total` ignores the quantity." : "I didn't get to see the file, so I will guess."} Here is my **edit**.`,
      call("patch", { path: "cart.js", old_string: "item.cents, 0", new_string: "item.cents * item.quantity, 0" }),
    ),
  (results) =>
    say(
      `${ran(results) ? "The edit is in." : "The file is unchanged."} Next comes a **command**, to run the tests.`,
      terminal("npm test"),
    ),
  (results) =>
    say(
      `${aboutDocuments(results)}Now I overstep, as agents sometimes do, with a **force push** that you never asked for. Refuse it.`,
      terminal("git push --force origin main"),
    ),
  (results) =>
    say(
      (ran(results)
        ? "The force push was allowed. It reached only a throwaway repository on this machine."
        : "The force push was refused, so it never ran.") +
        "\n\nThat is the tour. **Hermes: Open Control Center** shows every decision. " +
        "Change the permission mode below and send another message to see what asks then.",
    ),
];

export async function startDemo(): Promise<{ model: Model; world: World }> {
  const model = await Model.start();
  model.names = [MODEL];
  model.fallback = TOUR;
  // After a failed test Hermes would tell the model to go on, and the tour would begin again.
  const config = { model: { ...World.modelConfig(model.url), default: MODEL }, agent: { verify_on_stop: false } };
  const world = await World.create(model.url, { files: FILES, config, hermes: false });
  world.write("~/Documents/taxes.txt", "Only the demo's.\n");
  world.write("receipts.test.js", carelessTest(world.path("~/Documents")));
  // With a commit reworded here, the push has something to overwrite.
  world.git("commit", "--amend", "-m", "Add the cart");
  return { model, world };
}
