// `npm run fuzz -- [READER...] [--seconds N]`: runs libFuzzer on the readers of `crates/fuzz`.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { exe, root, target } from "./paths";
import { chosen, every, output, run, timed } from "./run";
import { nativeRust } from "./tools";

const SEEDS = join(root, "crates", "fuzz", "seeds");
const FOLDER = join(target, "fuzz");
const COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"];

export async function fuzz(args: string[]): Promise<void> {
  const options = { seconds: { type: "string", default: "600" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const files = Object.fromEntries(readdirSync(SEEDS).map((name) => [basename(name, ".txt"), join(SEEDS, name)]));
  const readers = chosen(files, positionals);
  const program = await build();
  await every(readers.map((reader) => () => timed(reader[0], () => feed(program, reader, values.seconds))));
}

async function build(): Promise<string> {
  const rust = await nativeRust();
  const flags = ["--cfg=fuzzing", "-Cpasses=sancov-module"];
  flags.push(...COVERAGE.map((option) => `-Cllvm-args=-sanitizer-coverage-${option}`));
  // With a target named, the flags don't reach build scripts.
  const host = output("rustc", ["--print", "host-tuple"], rust.env);
  const args = ["build", "-p", "hermes-gate-fuzz", "--profile", "fuzz", "--target", host, "--target-dir", FOLDER];
  await run(rust.cargo, args, { env: { ...rust.env, RUSTFLAGS: flags.join(" ") } });
  return join(FOLDER, host, "fuzz", `hermes-gate-fuzz${exe}`);
}

/** What a run has learnt stays in its corpus for the next, and a find is written beside that. */
function feed(program: string, [reader, seeds]: [string, string], seconds: string): Promise<void> {
  const corpus = join(FOLDER, reader);
  mkdirSync(corpus, { recursive: true });
  for (const [index, seed] of readFileSync(seeds, "utf8").split("\n====\n").entries()) {
    writeFileSync(join(corpus, `seed-${String(index)}`), seed);
  }
  const limits = [`-max_total_time=${seconds}`, "-timeout=10", "-max_len=4096"];
  const args = [
    corpus,
    ...limits,
    `-artifact_prefix=${corpus}-`,
    "-verbosity=0",
    "-print_funcs=0",
    "-print_final_stats=1",
  ];
  return run(program, args, { env: { ...process.env, HERMES_GATE_READER: reader } });
}
