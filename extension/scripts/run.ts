// Running other programs from a script.

import { execFileSync, spawn, spawnSync, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { inspect } from "node:util";
import { root } from "./paths";

/** A failure whose message says all that the user needs. */
export class Failure extends Error {}

const describe = (error: unknown) => (error instanceof Failure ? error.message : inspect(error));

/** Runs a program in the checkout, on our terminal. */
export async function run(program: string, args: string[], options: SpawnOptions = {}): Promise<void> {
  const child = spawn(program, args, { cwd: root, stdio: "inherit", ...options });
  await once(child, "close");
  if (child.exitCode !== 0) throw new Failure(`Failed: ${[basename(program), ...args].join(" ").slice(0, 160)}`);
}

export function output(program: string, args: string[], env = process.env): string {
  return execFileSync(program, args, { cwd: root, env, encoding: "utf8", maxBuffer: Infinity }).trim();
}

export function succeeds(program: string, args: string[]): boolean {
  return spawnSync(program, args, { cwd: root, stdio: "ignore", timeout: 300_000 }).status === 0;
}

/** Runs a script's body, and reports a `Failure` without a stack trace. */
export async function main(body: () => Promise<unknown>): Promise<void> {
  try {
    await body();
  } catch (error) {
    console.error(`\n${describe(error)}`);
    process.exit(1);
  }
}

/** Runs all checks, so that one failure does not hide the next. */
export async function every(checks: (false | (() => Promise<void>))[]): Promise<void> {
  const failures: string[] = [];
  for (const check of checks) {
    if (!check) continue;
    await check().catch((error: unknown) => {
      failures.push(describe(error));
    });
  }
  if (failures.length > 0) throw new Failure(failures.join("\n"));
}

/** The entries that `names` pick, or all when none is named. */
export function chosen<T>(entries: Record<string, T>, names: string[]): [string, T][] {
  const unknown = names.find((name) => !Object.hasOwn(entries, name));
  if (unknown !== undefined) throw new Failure(`"${unknown}" is not one of ${Object.keys(entries).join(", ")}.`);
  return Object.entries(entries).filter(([name]) => names.length === 0 || names.includes(name));
}

export async function timed(name: string, part: () => Promise<void>): Promise<void> {
  console.log(`\n== ${name}`);
  const start = performance.now();
  await part().finally(() => console.log(`== ${name} took ${Math.round((performance.now() - start) / 1000)} s`));
}
