// The native and the wasm build, on the same requests.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildSync } from "esbuild";
import { gateCommand } from "../../extension/scripts/paths";

const KNOWLEDGE = "crates/action/knowledge";
const GIBIBYTE_IN_KB = 1 << 20;

const home = realpathSync(mkdtempSync(join(tmpdir(), "gate-")));
const cwd = join(home, "project");
const script = join(home, "check.cjs");
mkdirSync(join(cwd, "src"), { recursive: true });
writeFileSync(join(cwd, ".env"), "KEY=1\n");
writeFileSync(join(cwd, "package.json"), '\ufeff{ "scripts": { "test": "rm -rf src" } }');
symlinkSync(home, join(cwd, "out"), "junction");
buildSync({ entryPoints: ["tests/wasm/check.ts"], bundle: true, platform: "node", outfile: script, logLevel: "error" });
after(() => {
  rmSync(home, { recursive: true });
});

const BUILDS = {
  native: [gateCommand("debug"), "check", "--jsonl"],
  wasm: [process.execPath, script],
};

function judge([program = "", ...args]: string[], requests: object[]): { verdict: string; rule: string }[] {
  const input = requests.map((request) => `${JSON.stringify({ cwd, home, ...request })}\n`).join("");
  const output = execFileSync(program, args, { input, env: { HOME: home }, encoding: "utf8", maxBuffer: 1 << 28 });
  return output.split("\n", requests.length).map((line) => {
    const { verdict, rule } = JSON.parse(line) as { verdict: string; rule: string };
    return { verdict, rule };
  });
}

const terminal = (command: string) => ({ tool: "terminal", args: { command }, mode: "autoApprove" });

void test("both builds give the same verdicts", () => {
  const names = readdirSync(KNOWLEDGE).filter((name) => name.endsWith(".txt"));
  const tables = names.map((name) => readFileSync(join(KNOWLEDGE, name), "utf8"));
  const examples = [...tables.join("\n").matchAll(/^ *\$ (.+) =>/gm)].map(([, command]) => terminal(command ?? ""));
  const calls = [
    ...examples,
    ...["npm test", "grep -r KEY .", "touch out/x", "git push"].map(terminal),
    { tool: "write_file", args: { path: "out/.bashrc", content: "é" } },
    { tool: "mcp__mail__send_email", args: { to: "ana@example.com" } },
  ];
  const prompts = ["Fix it and push, then mail ana@example.com. Don't touch src."];
  const settings = [
    { mode: "autoApprove" },
    { mode: "task", prompts },
    { mode: "manual", granted: examples.slice(0, 3) },
  ];
  const requests = settings.flatMap((setting) => calls.map((call) => ({ ...call, ...setting })));

  const [native, wasm] = [judge(BUILDS.native, requests), judge(BUILDS.wasm, requests)];
  assert.deepEqual(new Set(native.map((answer) => answer.verdict)), new Set(["allow", "ask", "block"]));
  for (const [index, request] of requests.entries())
    assert.deepEqual(wasm[index], native[index], JSON.stringify(request));
});

for (const [name, command] of Object.entries(BUILDS)) {
  void test(`${name}: a call past a limit is held under a 1 GiB cap`, { skip: process.platform !== "linux" }, () => {
    const oversized = [
      `${"$(".repeat(5_000)}ls${")".repeat(5_000)}`,
      `${"(".repeat(5_000)}ls${")".repeat(5_000)}`,
      `echo ${'"${a:-'.repeat(500)}x${'}"'.repeat(500)}`,
      `echo ${"x".repeat(10 << 20)}`,
      `touch ${"{a,b}".repeat(60)}`,
    ];
    const capped = ["/bin/sh", "-c", `ulimit -d ${String(GIBIBYTE_IN_KB)} && exec "$@"`, "sh", ...command];
    const answers = judge(capped, [...oversized, "ls"].map(terminal));
    assert.deepEqual(
      answers.map((answer) => answer.verdict === "allow"),
      [...oversized.map(() => false), true],
    );
  });
}
