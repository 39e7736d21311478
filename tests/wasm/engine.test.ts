// The wasm core in its real wrapper, on a real disk.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Engine } from "../../extension/src/core/engine";
import { machine } from "../../extension/src/core/machine";
import { Watch } from "../../extension/src/core/watch";

const home = realpathSync(mkdtempSync(join(tmpdir(), "gate-")));
const workspace = join(home, "project");
const hermesHome = join(home, ".hermes");
mkdirSync(workspace);
after(() => {
  rmSync(home, { recursive: true });
});

interface Verdict {
  type: string;
  id: number;
  allow: boolean;
  message: string;
}

function overflow(): number {
  return overflow() + 1;
}

const verdicts = new Map<number, Verdict>();
const crashes: string[] = [];
const engine = new Engine({
  module: readFileSync("extension/wasm/core_bg.wasm"),
  // Looking at this one file overflows the stack under the core's own frames.
  machine: { ...machine, entry: (path) => (path.endsWith("trap") ? String(overflow()) : machine.entry(path)) },
  setup: () => ({
    host: "editor",
    roots: [workspace],
    home,
    temp: [],
    hermesHome,
    env: {},
    storage: join(home, "storage"),
    workspace,
    ownPaths: [],
    process: process.pid,
  }),
  output(output) {
    const told = output.type === "plugin" ? (JSON.parse(output.line) as Verdict) : undefined;
    if (told?.type === "verdict") verdicts.set(told.id, told);
  },
  recovered: (cause) => crashes.push(cause),
});
after(() => engine.shutDown());

let lastId = 0;
const plugin = (message: object) => engine.send({ type: "plugin", line: JSON.stringify(message) });
function call(tool: string, args: object): number {
  plugin({ type: "call", id: ++lastId, session: "s", tool, args });
  return lastId;
}

engine.send({
  type: "settings",
  mode: { user: "autoApprove", workspace: null },
  agentPath: { user: null, workspace: null },
});
engine.send({ type: "agentStarted", nonce: "n" });
plugin({ type: "hello", protocol: 1, nonce: "n", hermesHome });
plugin({ type: "proof", message: verdicts.get(call("hermes_gate_sentinel", {}))?.message });
engine.send({ type: "attach", chat: "c", session: "s" });

void test("after a trap the call is denied and the gate goes on", () => {
  for (const round of [1, 2]) {
    const waiting = call("terminal", { command: "git push" });
    assert.equal(verdicts.get(waiting), undefined);
    const calls = [waiting, call("read_file", { path: "trap" }), call("read_file", { path: "README.md" })];
    assert.deepEqual(
      calls.map((id) => verdicts.get(id)?.allow),
      [false, false, true],
    );
    assert.equal(crashes.length, round);
  }
});

void test("text with half a surrogate pair is kept, and a malformed intent is refused", () => {
  crashes.length = 0;
  engine.send({ type: "prompt", chat: "c", text: "half \ud83d", attachments: [] });
  assert.match(JSON.stringify(engine.ask({ type: "timeline", chat: "c", before: null, limit: 5 })), /half \ufffd/);
  assert.equal(engine.send({ type: "intent", intent: { type: "answer" } as never })[0]?.type, "refused");
  assert.deepEqual(crashes, []);
});

void test("records are for their owner alone", { skip: process.platform === "win32" }, () => {
  call("read_file", { path: "README.md" });
  assert.equal(statSync(join(hermesHome, "agentsfence/audit.jsonl")).mode & 0o777, 0o600);
  assert.equal(statSync(join(home, "storage")).mode & 0o777, 0o700);
});

void test("a watched file is noticed though its folder didn't exist", { timeout: 30_000 }, async () => {
  const file = join(home, "new/folder/config.yaml");
  const alive = setInterval(() => undefined, 1_000);
  let noticed = (): void => undefined;
  const watch = new Watch(() => {
    noticed();
  });
  watch.set([file]);
  for (const text of ["a", "b"]) {
    const next = new Promise<void>((resolve) => (noticed = resolve));
    mkdirSync(join(file, ".."), { recursive: true });
    writeFileSync(file, text);
    await next;
  }
  watch.dispose();
  clearInterval(alive);
});
