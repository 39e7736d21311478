// The cost of the decisions themselves: time, its growth with rules, and memory.

import { join } from "node:path";
import { gateCommand, root, venvProgram } from "../../extension/scripts/paths";
import { needPip } from "../../extension/scripts/tools";
import { machine } from "../../extension/src/core/machine";
import { Checker } from "../../extension/wasm/core";
import type { World } from "../support/world";
import { movedTo, requestsOf, type Chat } from "./chats";
import { commandsOf, harmless, tenfold, type Case } from "./corpus";
import { NativeGate, WasmGate, type Gate } from "./gates";
import { repeat, type Row } from "./report";
import { runIn, staged } from "./stage";

const ROUNDS = 5;
/** Enough text that the process's start and the clock's grain don't show. */
const NATIVE_BYTES = 8 << 20;

export async function decision(cases: Case[], chats: Chat[]): Promise<Row[]> {
  await needPip("agentsfence");
  return staged(async ({ world }) => {
    world.git("pull", "--allow-unrelated-histories", "--no-rebase", "--no-edit", root, "HEAD");
    const compare = async (what: string, calls: readonly Case[], asChats: readonly Chat[]): Promise<Row[]> => {
      const peer = await peerMicroseconds(world, asChats);
      const common = { unit: "µs", baseline: ["AgentsFence", peer] } as const;
      return [
        { ...common, what: `${what}, native`, ours: await nativeMicroseconds(world, calls), goal: peer / 10 },
        { ...common, what: `${what}, wasm`, ours: await wasmMicroseconds(world, calls), goal: peer / 4 },
      ];
    };
    // The peer judges nothing without a policy.
    const alone = (what: string, calls: Case[]) =>
      compare(what, calls, [{ steps: [{ say: "Fix the failing test." }, ...calls] }]);
    const here = movedTo(world.workspace, chats);
    return [
      ...(await compare("A call in a chat, with its messages", here.flatMap(requestsOf), here)),
      ...(await alone("One command", cases)),
      ...(await alone("Ten commands in one call", tenfold(cases))),
    ];
  });
}

const asLines = (values: readonly object[]) => values.map((one) => `${JSON.stringify(one)}\n`).join("");

async function peerMicroseconds(world: World, chats: readonly Chat[]): Promise<number> {
  world.write("~/cases.jsonl", asLines(chats));
  world.env.AGENTSFENCE_HOME = world.path("~/peer");
  const script = join(import.meta.dirname, "peer.py");
  const printed = await runIn(world, venvProgram("agentsfence", "python"), script, world.path("~/cases.jsonl"));
  delete world.env.AGENTSFENCE_HOME;
  return Number(printed);
}

async function nativeMicroseconds(world: World, cases: readonly Case[]): Promise<number> {
  const copies = Math.ceil(NATIVE_BYTES / asLines(cases).length);
  world.write("~/cases.jsonl", asLines(cases).repeat(copies));
  const script = 'TIMEFORMAT="%3U %3S"; { time "$0" check --jsonl < ~/cases.jsonl > ~/answers.jsonl; } 2>&1';
  const seconds = await repeat(ROUNDS, async () => {
    const times = (await runIn(world, "bash", "-c", script, gateCommand("release"))).split(" ");
    return Number(times[0]) + Number(times[1]);
  });
  const lines = copies * cases.length;
  if (world.read("~/answers.jsonl").split("\n").length !== lines + 1) throw new Error("Some lines got no answer");
  return (Math.min(...seconds) / lines) * 1e6;
}

/** The best round's time for each of `count` decisions. The first rounds run before V8 has optimised the module. */
async function bestMicroseconds(count: number, round: () => void): Promise<number> {
  const rounds = await repeat(4 * ROUNDS, () => {
    const start = performance.now();
    round();
    return performance.now() - start;
  });
  return (Math.min(...rounds) / count) * 1000;
}

function wasmMicroseconds(world: World, cases: readonly Case[]): Promise<number> {
  const checker = new Checker(world.home, machine);
  const lines = cases.map((one) => Buffer.from(asLines([{ cwd: world.workspace, ...one }])));
  return bestMicroseconds(cases.length, () => {
    for (const line of lines) checker.answer(line);
  });
}

/** Through the Control Center's dry run, which knows the saved rules. */
function dryRunMicroseconds(gate: WasmGate, cases: readonly Case[]): Promise<number> {
  const commands = commandsOf(cases);
  return bestMicroseconds(commands.length, () => {
    for (const command of commands) {
      const reply = gate.engine.ask({ type: "try", chat: null, command });
      if (reply.type === "error") throw new Error(reply.message);
    }
  });
}

export async function rules(cases: Case[]): Promise<Row[]> {
  const kinds = (n: number) => [
    `make target${n}`,
    `edit docs/part${n}/`,
    `fetch host${n}.example`,
    `./scripts/job${n}.sh`,
  ];
  const measure = (count: number) =>
    staged(async ({ world }) => {
      const gate = await WasmGate.start(world, "autoApprove");
      for (let n = 0; n < count; n++) {
        const rule = { text: kinds(n)[n % 4] ?? "", verdict: n % 3 ? "allow" : "block", reach: "workspace" } as const;
        gate.send({ type: "intent", intent: { type: "saveRule", ...rule, replaces: null } });
      }
      return dryRunMicroseconds(gate, cases).finally(() => gate.close());
    });
  const [few, many] = [await measure(10), await measure(10_000)];
  return [
    {
      what: "One decision with 10,000 rules, wasm",
      unit: "µs",
      ours: many,
      baseline: ["10 rules", few],
      goal: few * 2,
    },
  ];
}

export function memory(): Promise<Row[]> {
  const measure = async (host: string, gate: Gate): Promise<Row> => {
    const megabytes = await repeat(10, async (round) => {
      await repeat(10_000, (n) => gate.call(harmless(10_000 * round + n)));
      return gate.bytes() / 1e6;
    });
    const [first = 0, last = 0] = [megabytes[0], megabytes.at(-1)];
    const what = `Memory after 100,000 calls, ${host}`;
    return { what, unit: "MB", ours: last, baseline: ["after 10,000", first], goal: first * 1.25 };
  };
  return staged(async ({ world }) => {
    const native = await NativeGate.start(world);
    const rows = [await measure("native", native).finally(() => native.close())];
    const wasm = await WasmGate.start(world, "autoApprove");
    await wasm.turn("Fix the failing test.", async () => rows.push(await measure("wasm", wasm)), "Done.");
    await wasm.close();
    return rows;
  });
}
