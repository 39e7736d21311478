// The wasm core in its real wrapper, on a real disk.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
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
let trapped = false;
const engine = new Engine({
  module: readFileSync("extension/wasm/core_bg.wasm"),
  // Looking at this one file, or at any while `trapped`, overflows the stack under the core's own frames.
  machine: {
    ...machine,
    entry: (path) => (path.endsWith("trap") ? String(overflow()) : machine.entry(path)),
    stamp(path) {
      if (!trapped) return machine.stamp(path);
      trapped = false;
      return void overflow();
    },
  },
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
    undo: false,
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
  checkout: null,
});
engine.send({ type: "agentStarted", nonce: "n" });
plugin({ type: "hello", protocol: 1, nonce: "n", hermesHome });
plugin({ type: "proof", message: verdicts.get(call("hermes_gate_sentinel", {}))?.message });
engine.send({ type: "attach", chat: "c", session: "s" });

void test("without undo, only a file that git or the agent could bring back is replaced unasked", () => {
  const make =
    "git init -q && echo 1 > staged && echo 1 > edited && git add . && echo 22 > edited && echo 1 > untracked";
  execSync(make, { cwd: workspace, env: { PATH: process.env.PATH, HOME: home } });
  const replaces = (path: string): boolean => {
    const id = call("write_file", { path, content: "" });
    const allowed = verdicts.get(id)?.allow ?? false;
    if (allowed) writeFileSync(join(workspace, path), `written by call ${id}`);
    plugin(allowed ? { type: "done", id, failed: false, result: "" } : { type: "cancel", id });
    return allowed;
  };
  assert.deepEqual(["edited", "untracked", "staged", "staged"].map(replaces), [false, false, true, true]);
  writeFileSync(join(workspace, "staged"), "mine");
  assert.equal(replaces("staged"), false);
});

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

async function until(holds: () => boolean): Promise<void> {
  while (!holds()) await sleep(5);
}

void test("the core's own timer ends a card, and a trap under it refuses all", { timeout: 30_000 }, async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  for (const traps of [false, true]) {
    crashes.length = 0;
    const first = call("terminal", { command: "git push" });
    t.mock.timers.tick(119_990);
    const second = call("terminal", { command: "npm publish" });
    // An early tick, so that the timer is set for the last 10 ms.
    engine.send({ type: "tick" });
    assert.equal(verdicts.get(first), undefined);
    t.mock.timers.tick(10);
    trapped = traps;
    await until(() => verdicts.has(first));
    assert.match(verdicts.get(first)?.message ?? "", traps ? /crashed/ : /timed out/);
    assert.deepEqual([verdicts.get(second)?.allow, crashes.length], traps ? [false, 1] : [undefined, 0]);
    plugin({ type: "cancel", id: second });
  }
  assert.equal(verdicts.get(call("read_file", { path: "README.md" }))?.allow, true);
});

void test("the core's own fetch carries a tap, and a trap under it refuses all", { timeout: 30_000 }, async (t) => {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => {
    server.close().closeAllConnections();
  });
  await once(server, "listening");
  async function next(method: string): Promise<[IncomingMessage, ServerResponse]> {
    const [request, response] = (await once(server, "request")) as [IncomingMessage, ServerResponse];
    if (request.method === method) return [request, response];
    response.end();
    return next(method);
  }
  const url = `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`;
  const settings = { server: url, topic: "a-topic-of-sixteen", token: "tk_a", priority: "high", sendCommand: true };
  engine.send({ type: "phone", settings });
  engine.send({ type: "focus", focused: false });

  for (const traps of [false, true]) {
    crashes.length = 0;
    const id = call("terminal", { command: "git push" });
    const [, replies] = await next("GET");
    replies.write(`${JSON.stringify({ event: "open", time: 1 })}\n`);
    const [request, response] = await next("POST");
    assert.equal(request.headers.authorization, "Bearer tk_a");
    const { actions } = (await json(request)) as { actions: [{ body: string }] };
    response.end();
    await until(() =>
      JSON.stringify(engine.ask({ type: "timeline", chat: "c", before: null, limit: 1 })).includes("phone"),
    );

    trapped = traps;
    const tap = JSON.stringify({ event: "message", time: 2, message: actions[0].body });
    replies.write(tap.slice(0, 9));
    replies.write(`${tap.slice(9)}\r\n`);
    await once(replies, "close");
    assert.deepEqual([verdicts.get(id)?.allow, crashes.length], traps ? [false, 1] : [true, 0]);
  }
  assert.equal(verdicts.get(call("read_file", { path: "README.md" }))?.allow, true);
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
