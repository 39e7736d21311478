// What a user waits for in the editor, beside the same step of a bare extension.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { World } from "../support/world";
import { CHAT, WasmGate } from "./gates";
import { median, repeat, type Row } from "./report";
import { probe } from "./stage";
import { appearance, icon, inEditor, observed, openChat, say, shownChat, timedClick, type Window } from "./window";

/** In milliseconds: the best that two existing Hermes extensions did in code-server on two cores. Not measured here. */
const EXISTING = { activation: 198, usable: 1178, card: 24, click: 8, reload: 3000, stream: 1060 };
const ROUNDS = 7;
const CARDS = 15;
/** Time for a window's own start-up work to end. */
const SETTLE_MS = 2000;

/** The goal is half of the best existing figure, or within 20% of the floor where that is higher. */
function row(what: string, ours: number, floor: number, existing: number, name = "floor"): Row {
  return { what, unit: "ms", ours, baseline: [name, floor], goal: Math.max(existing / 2, floor * 1.2) };
}

export async function open(): Promise<Row[]> {
  const measure = async (window: Window) => {
    const { editor } = window;
    const rounds = await repeat(ROUNDS, async () => {
      await sleep(SETTLE_MS);
      const clicked = await timedClick(icon(window));
      const usable = (await appearance(await shownChat(window), "textarea")) - clicked;
      await editor.command("Developer: Show Running Extensions");
      const listed = editor.page.locator(".runtime-extensions-editor .extension", { hasText: /Hermes Gate|floor/ });
      const activation = Number(/(\d+)ms/.exec(await listed.locator(".activation-time").innerText())?.[1]);
      await editor.page.keyboard.press("Escape");
      await editor.command("View: Close All Editors");
      await icon(window).click();
      await editor.reload();
      return { usable, activation };
    });
    return { usable: median(rounds.map((one) => one.usable)), activation: median(rounds.map((one) => one.activation)) };
  };
  const [ours, floor] = [await inEditor({}, measure), await inEditor({ floor: true }, measure)];
  return [
    row("Activation", ours.activation, floor.activation, EXISTING.activation),
    row("Click on the icon to a usable chat", ours.usable, floor.usable, EXISTING.usable),
  ];
}

const medianGap = (from: number[], to: number[]) => median(to.map((time, n) => time - (from[n] ?? NaN)));

export async function card(): Promise<Row[]> {
  const ours = await inEditor({}, async (window) => {
    const chat = await openChat(window);
    let clicks: number[] = [];
    const answer = async (n: number) => {
      const button = chat.locator(".card", { hasText: `step-${n}.txt` }).getByRole("button", { name: "Allow once" });
      // Leave the processor to the card while it is on its way.
      await sleep(300);
      return timedClick(button);
    };
    const commands = Array.from({ length: CARDS }, (_, n) => `touch step-${n}.txt`);
    const turn = async () => ([clicks] = await Promise.all([repeat(CARDS, answer), say(window, chat, "Go on.")]));
    const calls = await probe(window.world, commands, turn, 100);
    const [asked, allowed] = [calls.map((call) => call.asked), calls.map((call) => call.allowed)];
    return { card: medianGap(asked, (await observed(chat)).appeared[".card"]), click: medianGap(clicks, allowed) };
  });
  const floor = await inEditor({ floor: true }, async (window) => {
    const page = await openChat(window);
    const clicks = await repeat(CARDS, () => sleep(300).then(() => timedClick(page.getByRole("button"))));
    await sleep(300);
    const heard = (await page.locator(".card").allInnerTexts()).map(Number);
    return { card: medianGap(heard, (await observed(page)).appeared[".card"]), click: medianGap(clicks, heard) };
  });
  return [
    row("Request to card", ours.card, floor.card, EXISTING.card),
    row("Click to reply", ours.click, floor.click, EXISTING.click),
  ];
}

const PARAGRAPH = "The **parser** reads `input` once, and keeps [the spans](https://example.com) of each token. ";

/** Stores a chat with a card for every five messages. Its last reply ends in a rule, which the stopwatch sees. */
async function seed(world: World, messages: number): Promise<void> {
  const gate = await WasmGate.start(world, "manual");
  for (let turn = messages / 2; turn > 0; turn--) {
    const work = () => (turn % 5 < 2 ? gate.call(`touch step-${turn}.txt`) : Promise.resolve());
    await gate.turn(`Explain step ${turn}.`, work, PARAGRAPH.repeat(3) + (turn === 1 ? "\n\n---\n" : ""));
  }
  await gate.close();
}

async function checkAllAreBack(world: World, messages: number): Promise<void> {
  const gate = await WasmGate.start(world, "manual");
  let count = 0;
  for (let before: number | null | undefined = null; before !== undefined;) {
    const reply = gate.engine.ask({ type: "timeline", chat: CHAT, before, limit: 200 });
    if (reply.type !== "timeline") throw new Error(JSON.stringify(reply));
    count += reply.items.filter(({ body }) => ["user", "agent", "call"].includes(body.type)).length;
    before = reply.more ? reply.items[0]?.id : undefined;
  }
  await gate.close();
  if (count !== messages * 1.2) throw new Error(`Only ${count} entries of ${messages * 1.2} are back`);
}

export async function reload(): Promise<Row[]> {
  const measure = async (window: Window, until: "textarea" | ".reply hr") =>
    median(
      await repeat(ROUNDS, async () => {
        await sleep(SETTLE_MS);
        await window.editor.reload();
        const shown = await appearance(await shownChat(window), until);
        return shown - (await window.editor.page.evaluate(() => performance.timeOrigin));
      }),
    );
  const floor = await inEditor({ floor: true }, (window) => openChat(window).then(() => measure(window, "textarea")));
  const rows: Row[] = [];
  for (const messages of [1000, 10_000]) {
    const ours = await inEditor({ prepare: (world) => seed(world, messages) }, async (window) => {
      const chat = await openChat(window);
      await window.editor.command("Hermes: Show Chats");
      await chat.locator(".chat-list .open", { hasText: "Explain step" }).click();
      const time = await measure(window, ".reply hr");
      await checkAllAreBack(window.world, messages);
      return time;
    });
    const what = `Reload with ${messages.toLocaleString("en")} messages and ${(messages / 5).toLocaleString("en")} cards`;
    rows.push(row(what, ours, floor, EXISTING.reload));
  }
  return rows;
}

export function stream(): Promise<Row[]> {
  const block = `## Step\n\n${PARAGRAPH.repeat(6)}\n\n- one\n- two\n\n\`\`\`python\n${"total = sum(x * 2 for x in items)\n".repeat(10)}\`\`\`\n\n`;
  const text = `${block.repeat(Math.ceil(100_000 / block.length))}---\n\nEnd.`;
  return inEditor({}, async (window) => {
    const chat = await openChat(window);
    await say(window, chat, "Warm up.");
    await sleep(SETTLE_MS);
    await chat
      .locator("html")
      .evaluate(() => void Object.assign(Reflect.get(globalThis, "bench") as object, { longestTask: 0 }));
    const after = sleep(SETTLE_MS).then(() => Date.now());
    await say(window, chat, "Explain it all.", { text, chunk: 100, after });
    const [begun, drawn] = [await after, await appearance(chat, ".reply hr")];
    const received = Number(window.world.read("~/.hermes/answered.json"));
    return [
      row("A 100 KB streamed answer", drawn - begun, received - begun, EXISTING.stream, "Hermes receiving it"),
      { what: "Longest task over 50 ms meanwhile", unit: "ms", ours: (await observed(chat)).longestTask, goal: 50 },
    ];
  });
}

export async function idle(): Promise<Row[]> {
  // The editor collects its garbage every half minute or so, which a short look would catch or miss by chance.
  const SECONDS = 60;
  const hostMs = (pid: number) => Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  const measure = async ({ editor }: Window) => {
    const devtools = await editor.context.newCDPSession(editor.page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    const pids = editor.processes(/--type=extensionHost/);
    const used = async () => {
      const { metrics } = await devtools.send("Performance.getMetrics");
      const page = (metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN) * 1000;
      return pids.reduce((sum, pid) => sum + hostMs(pid), page);
    };
    await sleep(4 * SETTLE_MS);
    const before = await used();
    await sleep(SECONDS * 1000);
    return (((await used()) - before) / (SECONDS * 1000)) * 100;
  };
  const ours = await inEditor({}, async (window) => {
    await say(window, await openChat(window), "Hello.");
    return measure(window);
  });
  const floor = await inEditor({ floor: true }, async (window) => {
    await (await openChat(window)).locator("textarea").click();
    return measure(window);
  });
  return [{ what: "An idle window", unit: "% of a core", ours, baseline: ["floor", floor], goal: floor + 0.1 }];
}
