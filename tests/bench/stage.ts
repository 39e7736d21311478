// What the benchmarks run in.

import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Model } from "../support/model";
import { World, type WorldSetup } from "../support/world";

export interface Stage {
  readonly model: Model;
  readonly world: World;
}

/** Runs `body` in a world whose Hermes has the probe and the `plugins` enabled. */
export async function staged<T>(body: (stage: Stage) => Promise<T>, plugins: string[] = []): Promise<T> {
  const settings = { mode: "autoApprove" };
  const setup: WorldSetup = {
    files: { "src/core.py": "" },
    config: { plugins: { enabled: ["probe", ...plugins], entries: { "hermes-gate": { settings } } } },
  };
  const model = await Model.start();
  const world = await World.create(model.url, setup);
  cpSync(join(import.meta.dirname, "probe"), join(world.hermesHome, "plugins", "probe"), { recursive: true });
  try {
    return await body({ model, world });
  } finally {
    model.close();
    world.close();
  }
}

/** Runs a program in the world's workspace, and returns what it printed. */
export async function runIn(world: World, program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd: world.workspace, env: world.env })).stdout;
}

/** Makes the workspace a committed copy of Hermes's installed packages. Gives the number of files. */
export async function fillWithHermes(world: World): Promise<number> {
  const python = world.hermesProgram("python");
  const packages = await runIn(world, python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'), end='')");
  const filter = (path: string): boolean => !path.endsWith("__pycache__");
  cpSync(packages, world.workspace, { recursive: true, filter });
  await runIn(world, "bash", "-c", "git add -Af && git -c user.name=Bench -c user.email=b@example.com commit -qm all");
  return Number(await runIn(world, "bash", "-c", "git ls-files | wc -l"));
}

/** When a call entered the first hook, reached its tool, and left the last hook. */
export interface Timing {
  readonly asked: number;
  readonly allowed: number;
  readonly ended: number;
}

/** Has the probe take `commands` through the hooks, during the turn that `turn` runs to its end. */
export async function probe(
  world: World,
  commands: string[],
  turn: () => Promise<unknown>,
  pauseMs = 5,
): Promise<Timing[]> {
  world.write("~/.hermes/job.json", JSON.stringify([commands, pauseMs]));
  await turn();
  const { calls, error } = JSON.parse(world.read("~/.hermes/timings.json")) as { calls?: Timing[]; error?: string };
  if (!calls) throw new Error(`The probe failed: ${error ?? ""}`);
  return calls;
}
