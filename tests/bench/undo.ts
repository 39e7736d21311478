// What undo adds to a call, beside Hermes's own checkpoints.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gateCommand } from "../../extension/scripts/paths";
import type { World } from "../support/world";
import { median, repeat, type Row } from "./report";
import { fillWithHermes, runIn, staged } from "./stage";

const ROUNDS = 41;
const FIRST_ROUNDS = 3;
const LARGE_FILES = 100_000;
const CHECKPOINTS = "Hermes's checkpoints";

type Way = "confined" | "unconfined";

export function undo(): Promise<Row[]> {
  return staged(async ({ world }) => {
    const files = await fillWithHermes(world);
    const theirs = await checkpoints(world);
    const rows: Row[] = [];
    const row = (what: string, ours: number, baseline: number, factor: number): void =>
      void rows.push({ what, unit: "ms", ours, baseline: [CHECKPOINTS, baseline], goal: baseline / factor });

    const tree = `${files.toLocaleString("en")} files`;
    row(`Undo: the first call, confined, ${tree}`, await first(world, "confined", ROUNDS), theirs.first, 100);
    const kept = megabytes(world, store(world));
    row(`Undo: a call that changes one file, confined, ${tree}`, await later(world, "confined"), theirs.later, 100);
    row(`Undo: the first call, unconfined, ${tree}`, await first(world, "unconfined", FIRST_ROUNDS), theirs.first, 4);
    const copied = megabytes(world, store(world));
    row(`Undo: a call that changes one file, unconfined, ${tree}`, await later(world, "unconfined"), theirs.later, 8);

    addFiles(world, LARGE_FILES - files);
    const large = `${LARGE_FILES.toLocaleString("en")} files`;
    const goal = theirs.later / 100;
    const what = "Undo: a call that changes one file";
    rows.push({ what: `${what}, confined, ${large}`, unit: "ms", ours: await later(world, "confined"), goal });
    rows.push({ what: `${what}, unconfined, ${large}`, unit: "ms", ours: await later(world, "unconfined", 5) });
    const baseline = [CHECKPOINTS, theirs.megabytes] as const;
    rows.push({ what: "Undo: disk after one call, confined", unit: "MB", ours: kept, baseline });
    rows.push({ what: "Undo: disk after one call, unconfined", unit: "MB", ours: copied, baseline });
    return rows;
  });
}

function addFiles(world: World, more: number): void {
  for (let file = 0; file < more; file++) {
    const folder = join(world.workspace, "many", String(Math.floor(file / 50)));
    if (file % 50 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.txt`), `${file}\n`);
  }
}

async function checkpoints(world: World): Promise<{ first: number; later: number; megabytes: number }> {
  const script = join(import.meta.dirname, "checkpoints.py");
  const [first = NaN, ...rest] = JSON.parse(
    await runIn(world, world.hermesProgram("python"), "-P", script, "8"),
  ) as number[];
  return { first, later: median(rest), megabytes: megabytes(world, join(world.hermesHome, "checkpoints")) };
}

const store = (world: World): string => join(world.hermesHome, "agentsfence", "undo");

function megabytes({ env }: World, folder: string): number {
  return Number.parseInt(execFileSync("du", ["-s", "--block-size=1", folder], { env, encoding: "utf8" })) / 1e6;
}

/** How much longer `hermes-gate run` takes when its command changes a file than when it doesn't. */
function added(world: World, way: Way, round: number): number {
  const time = (command: string): number => {
    const args = ["run", "--mode", "autoApprove", way === "confined" ? "--sandbox" : "--unconfined", command];
    const start = performance.now();
    execFileSync(gateCommand("release"), args, { cwd: world.workspace, env: world.env, stdio: "ignore" });
    return performance.now() - start;
  };
  return time(`echo ${way} ${round} > changed.txt`) - time("echo");
}

async function first(world: World, way: Way, rounds: number): Promise<number> {
  const times = await repeat(rounds, (round) => {
    rmSync(store(world), { recursive: true, force: true });
    return added(world, way, round);
  });
  return median(times);
}

async function later(world: World, way: Way, rounds = ROUNDS): Promise<number> {
  return median(await repeat(rounds, (round) => added(world, way, round)));
}
