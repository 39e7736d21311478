// Builds the Rust core into `extension/wasm`.

import { homedir } from "node:os";
import { join } from "node:path";
import { extension, root, target } from "./paths";
import { run } from "./run";
import { cargo, WASM_TARGET, wasmRust } from "./tools";

/** The shell parser's nesting limits assume more than wasm's default of 1 MiB. */
const STACK_BYTES = 4 << 20;

export async function buildWasm(profile: "dev" | "release"): Promise<void> {
  const rust = await wasmRust();
  // Apart from the native build, whose compiler may differ.
  const folder = join(target, "wasm");
  // Panic messages name source files; keep the builder's folders out of those that ship.
  const anonymous = [
    `--remap-path-prefix=${root}=.`,
    `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
  ];
  const flags = [`-Clink-arg=-zstack-size=${STACK_BYTES}`, ...(profile === "release" ? anonymous : [])];
  const env = { ...rust.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
  const [name, built] = profile === "dev" ? ["dev", "debug"] : ["wasm", "wasm"];
  const args = ["-p", "hermes-gate-wasm", "--profile", name, "--target", WASM_TARGET, "--target-dir", folder];
  await run(rust.cargo, ["build", ...args], { env });

  const module = join(folder, WASM_TARGET, built, "hermes_gate_wasm.wasm");
  await cargo("run", "-q", "-p", "xtask", "--", module, join(extension, "wasm"), profile);
}
