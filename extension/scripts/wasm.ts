// Builds the Rust core into `extension/wasm`.

import { homedir } from "node:os";
import { join } from "node:path";
import { extension, root, target } from "./paths";
import { run } from "./run";
import { cargo, WASM_TARGET, wasmRust } from "./tools";

/** The shell parser's nesting limits assume more than wasm's default of 1 MiB. */
const STACK_BYTES = 4 << 20;

/** The VSIX has a size limit, so only the crates on a decision's path are optimised for speed. */
const FAST_CRATES = ["hermes-gate-action", "hermes-gate-policy"];
const PROFILE = [
  'opt-level="s"',
  ...FAST_CRATES.map((name) => `package.${name}.opt-level=3`),
  // wasm-bindgen reads sections that a full strip removes, and drops the names itself.
  'strip="debuginfo"',
].map((setting) => `--config=profile.release.${setting}`);

export async function buildWasm(profile: "dev" | "release"): Promise<void> {
  const rust = await wasmRust();
  // Apart from the native build, whose compiler may differ.
  const folder = join(target, "wasm");
  const flags = [
    `-Clink-arg=-zstack-size=${STACK_BYTES}`,
    // Panic messages name source files; keep the builder's folders out of them.
    `--remap-path-prefix=${root}=.`,
    `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
  ];
  const env = { ...rust.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
  const args = ["-p", "hermes-gate-wasm", "--profile", profile, "--target", WASM_TARGET, "--target-dir", folder];
  await run(rust.cargo, ["build", ...args, ...PROFILE], { env });

  const module = join(folder, WASM_TARGET, profile === "dev" ? "debug" : profile, "hermes_gate_wasm.wasm");
  await cargo("run", "-q", "-p", "xtask", "--", module, join(extension, "wasm"), profile);
}
