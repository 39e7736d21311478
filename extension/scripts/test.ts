// `npm test`: every check and test, or the parts that are named.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { lint, typecheck } from "./checks";
import { packageExtension, packageQuickly } from "./package";
import { nodeScript, root, venvProgram } from "./paths";
import { chosen, every, run, timed } from "./run";
import { cargo, chromium, HERMESES, needConda, needPip } from "./tools";

const PARTS: Record<string, () => Promise<void>> = {
  lint: () => every([() => lint([], false), () => typecheck([])]),
  rust: () => cargo("test", "-q", "--locked", "--workspace", "--all-features", "--no-fail-fast"),
  node: async () => {
    const names = readdirSync(join(root, "tests"), { recursive: true, encoding: "utf8" });
    const files = names.filter((name) => name.endsWith(".test.ts")).map((name) => join("tests", name));
    await run(process.execPath, ["--import", "tsx", "--test", "--test-reporter=spec", ...files]);
  },
  python: () => run(venvProgram("python", "pytest"), ["-q", "-n", "2", "--dist", "loadfile", "tests"]),
  e2e: () => playwright([]),
};

export async function test(names: string[]): Promise<void> {
  const parts = chosen(PARTS, names);
  // A missing browser should stop the run before the builds, not after them.
  if (parts.some(([name]) => name === "e2e")) chromium();

  await timed("set-up", async () => {
    await needRealParts();
    await needPip("python");
    await needConda("go");
    await packageExtension();
    await cargo("build", "--locked", "-p", "hermes-gate");
  });
  await every(
    parts.map(
      ([name, part]) =>
        () =>
          timed(name, part),
    ),
  );
  console.log("\nAll passed.");
}

/** Runs specs on the current TypeScript and Python, with the Rust as it was last built. */
export async function e2e(args: string[]): Promise<void> {
  await needRealParts();
  await packageQuickly();
  await playwright(args);
}

async function needRealParts(): Promise<void> {
  for (const hermes of Object.values(HERMESES)) await needPip(hermes);
  await needConda("code-server");
  await needConda("ntfy");
}

const playwright = (args: string[]) =>
  run(process.execPath, [nodeScript("@playwright/test/cli.js"), "test", "--config=tests", ...args]);
