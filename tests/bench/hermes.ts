// What the gate and AgentsFence each add inside real Hermes.

import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gateCommand, hermes, hermesPython, venvProgram } from "../../extension/scripts/paths";
import { output } from "../../extension/scripts/run";
import { needPip } from "../../extension/scripts/tools";
import type { Model } from "../support/model";
import { terminal } from "../support/script";
import type { World } from "../support/world";
import { harmless, readJsonLines } from "./corpus";
import { NativeGate } from "./gates";
import { median, percentile, repeat, type Row } from "./report";
import { fillWithHermes, probe, runIn, staged, type Timing } from "./stage";
import { inEditor, openChat, say } from "./window";

const CALLS = Array.from({ length: 1000 }, (_, n) => harmless(n));

async function withPeer<T>(body: (world: World, model: Model) => Promise<T>): Promise<T> {
  await needPip("agentsfence");
  const packages = output(venvProgram("agentsfence", "python"), [
    "-c",
    "import site; print(site.getsitepackages()[0])",
  ]);
  return staged(
    ({ world, model }) => {
      // Only the plugin itself: for its dependencies it uses Hermes's, as it does once installed there.
      world.env.PYTHONPATH = world.path("~/peer");
      world.env.AGENTSFENCE_COMPILER_PROVIDER = "rules";
      mkdirSync(world.env.PYTHONPATH);
      for (const name of readdirSync(packages).filter((name) => name.startsWith("agentsfence"))) {
        symlinkSync(join(packages, name), join(world.env.PYTHONPATH, name));
      }
      return body(world, model);
    },
    ["agentsfence"],
  );
}

const withGate = <T>(body: (world: World, model: Model) => Promise<T>) =>
  staged(
    async ({ world, model }) => {
      await runIn(world, gateCommand("release"), "install");
      return body(world, model);
    },
    ["hermes-gate"],
  );

export async function hook(): Promise<Row[]> {
  const inTerminal = (world: World) =>
    probe(world, CALLS, () => runIn(world, hermes, "chat", "-q", "Fix the failing test."));
  const peer = await withPeer(async (world) => {
    const timings = await inTerminal(world);
    const records = world.read("~/.hermes/agentsfence/audit.jsonl").split("\n").length;
    if (records < CALLS.length) throw new Error("AgentsFence did not record the calls");
    return timings;
  });
  const hosts = {
    terminal: await withGate(inTerminal),
    editor: await inEditor({ mode: "autoApprove" }, async (window) => {
      const chat = await openChat(window);
      return probe(window.world, CALLS, () => say(window, chat, "Fix the failing test."));
    }),
  };
  const spans = {
    "before an unasked call": ({ asked, allowed }: Timing) => allowed - asked,
    "after it": ({ allowed, ended }: Timing) => ended - allowed,
  };
  return Object.entries(hosts).flatMap(([host, timings]) =>
    Object.entries(spans).flatMap(([when, span]) =>
      [50, 99].map((percent): Row => {
        const [ours, theirs] = [percentile(timings.map(span), percent), percentile(peer.map(span), percent)];
        const what = `Hooks ${when}, ${host}, p${percent}`;
        return { what, unit: "ms", ours, baseline: ["AgentsFence", theirs], goal: theirs / 2 };
      }),
    ),
  );
}

/** From the model's reply to its next request, for a command that overwrites one file in a large checkout. */
export async function wholeCall(): Promise<Row[]> {
  const rounds = 15;
  const measure = async (world: World, model: Model, ...flags: string[]) => {
    await fillWithHermes(world);
    const calls = Array.from({ length: rounds }, (_, round) => terminal(`echo ${round} > changed.txt`));
    model.script("failing test", [...calls, "Done."]);
    await runIn(world, hermes, "chat", ...flags, "-q", "Fix the failing test.");
    if (world.read("changed.txt") !== `${rounds - 1}\n`) throw new Error("The commands did not run");
    return median(readJsonLines<number>(world.path("~/.hermes/gaps.jsonl")));
  };
  // AgentsFence would ask about each of these. With --yolo it still judges and records them.
  const peer = await withPeer((world, model) => measure(world, model, "--checkpoints", "--yolo"));
  const what = "A whole `terminal` call in terminal Hermes, confined and undoable";
  const baseline = ["AgentsFence and checkpoints", peer] as const;
  return [{ what, unit: "ms", ours: await withGate(measure), baseline, goal: peer / 2 }];
}

export async function start(): Promise<Row[]> {
  const load = async (world: World, plugin: string) => {
    const once = async () => parseFloat(await runIn(world, hermesPython, join(import.meta.dirname, "load.py"), plugin));
    return median(await repeat(5, once));
  };
  const greet = async (world: World) => {
    const begun = performance.now();
    const gate = await NativeGate.start(world);
    const took = performance.now() - begun;
    await gate.close();
    return took;
  };
  const peer = await withPeer((world) => load(world, "agentsfence"));
  const ours = await withGate(
    async (world) => (await load(world, "hermes-gate")) + median(await repeat(5, () => greet(world))),
  );
  return [{ what: "Added to Hermes's start", unit: "ms", ours, baseline: ["AgentsFence", peer], goal: peer / 4 }];
}
