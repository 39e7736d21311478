// What the sandbox adds to a command, beside other agents' sandboxes.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { condaPrograms, gateCommand, toolFolder } from "../../extension/scripts/paths";
import { needConda, needNpm } from "../../extension/scripts/tools";
import type { World } from "../support/world";
import { median, type Row } from "./report";
import { fillWithHermes, staged } from "./stage";

const START_ROUNDS = 101;
const WORK_ROUNDS = 7;
/** Half of them have a secret to hide. */
const NEIGHBOURS = 50;
const PEERS = join(toolFolder("sandboxes"), "node_modules");

/** Runs a shell command, and gives the milliseconds that it took. */
type Runner = (command: string) => number;

export async function sandbox(): Promise<Row[]> {
  await needConda("bubblewrap");
  await needNpm("sandboxes");
  return staged(async ({ world }) => {
    world.write("~/.ssh/id_ed25519", "a secret to hide");
    const bare = runner(world, "bash", "-c");
    const ours = runner(world, gateCommand("release"), "run", "--mode", "yolo");
    const starts = start(world, bare, ours);

    const files = (await fillWithHermes(world)).toLocaleString("en");
    bare("git archive -o ../all.tar HEAD");
    world.write(
      "test_sum.py",
      "import unittest\nclass Sum(unittest.TestCase):\n  def test(self): sum(range(30_000_000))\n",
    );
    const python = world.hermesProgram("python");
    const work: [what: string, command: string, factor: number][] = [
      ["a build (`compileall`)", `${python} -m compileall -qf tools agent`, 1.15],
      ["a test run", `${python} -m unittest -q test_sum`, 1.15],
      [`\`rg\` over ${files} files, 10 times`, "for _ in {1..10}; do rg -c needle; done; true", 1.15],
      ["`git status`, 10 times", "for _ in {1..10}; do git status; done", 1.15],
      [`unpacking and deleting ${files} files`, "mkdir copy && tar -xf ../all.tar -C copy && rm -r copy", 2],
    ];
    const rows = work.map(([what, command, factor]): Row => {
      const [without = NaN, within = NaN] = inTurns([bare, ours], command, WORK_ROUNDS);
      return {
        what: `Confined: ${what}`,
        unit: "ms",
        ours: within,
        baseline: ["bare", without],
        goal: without * factor,
      };
    });
    return [...starts, ...rows];
  });
}

function start(world: World, bare: Runner, ours: Runner): Row[] {
  const { workspace } = world;
  const mounts = ["--ro-bind", "/", "/", "--bind", workspace, workspace, "--dev", "/dev", "--proc", "/proc"];
  const bubblewrap = runner(world, "bwrap", ...mounts, "--unshare-net", "--unshare-pid", "bash", "-c");
  mkdirSync(join(world.env.HOME ?? "", ".codex"));
  const quiet = ["-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"];
  const codex = runner(world, codexProgram(), ...quiet, "sandbox", "--", "bash", "-c");
  const judged = runner(world, gateCommand("release"), "run", "--mode", "yolo", "--unconfined");
  const [without = NaN, ...all] = inTurns([bare, ours, judged, bubblewrap, codex], "true", START_ROUNDS);
  const [whole = NaN, byJudging = NaN, byBubblewrap = NaN, byCodex = NaN] = all.map((time) => time - without);
  // The peers judge nothing and keep no log. Under Hermes, the gate that does so is running already.
  const added = whole - byJudging;
  const byClaude = claudeCode(world);
  for (let file = 0; file < NEIGHBOURS * 30; file++) {
    const project = `${workspace}-${String(file % NEIGHBOURS)}`;
    mkdirSync(join(project, ".git"), { recursive: true });
    writeFileSync(join(project, file < NEIGHBOURS / 2 ? ".env" : `file-${String(file)}`), "");
  }
  const [crowded = NaN, unconfined = NaN] = inTurns([ours, judged], "true", START_ROUNDS);
  for (let project = 0; project < NEIGHBOURS; project++) rmSync(`${workspace}-${String(project)}`, { recursive: true });
  const row = (peer: string, theirs: number, goal: number): Row => {
    return { what: "Confined: added to a command's start", unit: "ms", ours: added, baseline: [peer, theirs], goal };
  };
  return [
    row("Claude Code's runtime, as a library", byClaude, byClaude / 4),
    row("Codex", byCodex, byCodex / 4),
    row("bubblewrap alone", byBubblewrap, byBubblewrap * 2),
    { what: "Confined: added by all of `hermes-gate run`, with its verdict and audit record", unit: "ms", ours: whole },
    { what: `Confined: added to a start, beside ${NEIGHBOURS} other projects`, unit: "ms", ours: crowded - unconfined },
  ];
}

function options({ workspace, env }: World): { cwd: string; env: NodeJS.ProcessEnv } {
  return { cwd: workspace, env: { ...env, PATH: [env.PATH, condaPrograms("bubblewrap")].join(delimiter) } };
}

function runner(world: World, program: string, ...args: string[]): Runner {
  return (command) => {
    const begun = performance.now();
    execFileSync(program, [...args, command], { ...options(world), stdio: "ignore" });
    return performance.now() - begun;
  };
}

/** The median of each. They take turns, so that a slow moment hits them alike. */
function inTurns(runners: Runner[], command: string, rounds: number): number[] {
  const times = Array.from({ length: rounds }, () => runners.map((run) => run(command)));
  return runners.map((_, index) => median(times.map((round) => round[index] ?? NaN)));
}

/** Its native program, without the Node script in front. */
function codexProgram(): string {
  const folder = join(PEERS, "@openai");
  const names = readdirSync(folder, { recursive: true, withFileTypes: true });
  const program = names.find((entry) => entry.name === "codex" && entry.isFile());
  if (!program) throw new Error(`There is no Codex in ${folder}`);
  return join(program.parentPath, program.name);
}

/** What it adds in a process that has loaded it and started its proxies already, as Claude Code has. */
function claudeCode(world: World): number {
  const script = `
    import { execFileSync } from "node:child_process";
    import { SandboxManager } from ${JSON.stringify(join(PEERS, "@anthropic-ai/sandbox-runtime/dist/index.js"))};
    const filesystem = { denyRead: ["~/.ssh"], allowWrite: ["."], denyWrite: [] };
    await SandboxManager.initialize({ network: { allowedDomains: [], deniedDomains: [] }, filesystem });
    const time = async (wrap) => {
      const begun = performance.now();
      execFileSync("bash", ["-c", await wrap("true")], { stdio: "ignore" });
      return performance.now() - begun;
    };
    const added = [];
    while (added.length < ${START_ROUNDS}) added.push((await time(SandboxManager.wrapWithSandbox)) - (await time(String)));
    await SandboxManager.reset();
    console.log(JSON.stringify(added));`;
  const args = ["--input-type=module", "--eval", script];
  return median(JSON.parse(execFileSync(process.execPath, args, { ...options(world), encoding: "utf8" })) as number[]);
}
