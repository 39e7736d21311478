// The longest that one call into the wasm core holds up the extension host, at ten times the usual sizes.

import { mkdirSync, writeFileSync } from "node:fs";
import type { Query } from "../../extension/src/generated/core";
import { Gate as Core } from "../../extension/wasm/core";
import { harmless } from "./corpus";
import { CHAT, WasmGate } from "./gates";
import { repeat, type Row } from "./report";
import { staged } from "./stage";

const GOAL_MS = 50;
const FILTER = { search: "", verdict: null, by: null, chat: null, since: null };

/** A row for the longest call into the core during `work`, beside the time of all of them. */
async function longest(what: string, work: () => Promise<unknown>): Promise<Row> {
  const methods = Core.prototype as unknown as Record<"handle" | "query", (text: string) => unknown>;
  const originals = { handle: methods.handle, query: methods.query };
  let [most, all] = [0, 0];
  for (const name of ["handle", "query"] as const) {
    methods[name] = function (this: Core, text) {
      const start = performance.now();
      const result = originals[name].call(this, text);
      const time = performance.now() - start;
      [most, all] = [Math.max(most, time), all + time];
      return result;
    };
  }
  await work().finally(() => Object.assign(methods, originals));
  return { what: `Longest call: ${what}`, unit: "ms", ours: most, baseline: ["all calls", all], goal: GOAL_MS };
}

/** Each query goes to a core that has just started, as after a reload. */
async function afterReload(start: () => Promise<WasmGate>, queries: Record<string, Query>): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [what, query] of Object.entries(queries)) {
    const gate = await start();
    const ask = async () => {
      const reply = await gate.engine.request(query);
      if (reply.type === "error") throw new Error(reply.message);
    };
    rows.push(await longest(what, ask).finally(() => gate.close()));
  }
  return rows;
}

const files = () =>
  staged(async ({ world }) => {
    for (let folder = 0; folder < 1000; folder++) {
      const path = world.path(`src/part${folder % 30}/module${folder}`);
      mkdirSync(path, { recursive: true });
      for (let file = 0; file < 100; file++) writeFileSync(`${path}/file${file}.py`, "");
    }
    const gate = await WasmGate.start(world, "autoApprove");
    const loop = `for word in ${Array.from({ length: 20 }, (_, n) => `w${n}`).join(" ")}; do grep -r $word .; done`;
    const rows = [
      await longest("`grep -r` in 100,000 files", () => gate.call("grep -r needle .")),
      await longest("a loop of 20 of those", () => gate.call(loop)),
    ];
    await gate.close();
    return rows;
  });

const records = () =>
  staged(async ({ world }) => {
    const start = () => WasmGate.start(world, "autoApprove");
    const gate = await start();
    await gate.turn("Fix the failing test.", () => repeat(100_000, (n) => gate.call(harmless(n))), "Done.");
    await gate.close();
    const search = { ...FILTER, search: "load_99999 allowed" };
    return afterReload(start, {
      "opening a chat of 100,000 calls": { type: "timeline", chat: CHAT, before: null, limit: 40 },
      "a search of 100,000 calls in Activity": { type: "activity", filter: search, offset: 0, limit: 50 },
      "an export of 100,000 calls": { type: "export", filter: FILTER, format: "csv" },
    });
  });

const messages = () =>
  staged(async ({ world }) => {
    const start = () => WasmGate.start(world, "task");
    const gate = await start();
    const turn = (n: number) =>
      gate.turn(`Edit src/new${n}.py, but don't touch lib/old${n}.py.`, () => gate.call(harmless(n)), "Done.");
    const typing = await longest("2,000 messages, each with a permit and a prohibition", () => repeat(2000, turn));
    await gate.close();
    const queries = {
      "opening that chat": { type: "timeline", chat: CHAT, before: null, limit: 40 },
      "searching it": { type: "chats", search: "old1999 edit" },
    } as const;
    return [typing, ...(await afterReload(start, queries))];
  });

export async function growth(): Promise<Row[]> {
  return [...(await files()), ...(await records()), ...(await messages())];
}
