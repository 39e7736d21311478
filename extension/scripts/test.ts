// Runs the tests.

import { pack } from "./package";
import { nodeScript } from "./paths";
import { run } from "./run";
import { needConda, needPip } from "./tools";

/** Runs specs on the current TypeScript and Python, around the wasm core as it was last built. */
export async function e2e(args: string[]): Promise<void> {
  await needPip("hermes");
  await needConda("code-server");
  await needConda("ntfy");
  await pack("release");
  await run(process.execPath, [nodeScript("@playwright/test/cli.js"), "test", "--config=tests", ...args]);
}
