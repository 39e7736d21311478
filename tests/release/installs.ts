// `npm run test:installs -- [way...]`: installs the command in each way that users can, outside the checkout, and has
// it judge, confine and undo. It takes the wheel that `npm run package:cli` built, and the git URL gets the last commit.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root, target, venvProgram } from "../../extension/scripts/paths";
import { chosen, every, Failure, run, timed } from "../../extension/scripts/run";
import { cargo, needPip } from "../../extension/scripts/tools";
import { World } from "../support/world";

/** Each puts `hermes-gate` into the world's `bin`. */
const WAYS: Record<string, (world: World) => Promise<void>> = {
  pipx: (world) => installWheel("pipx", ["install", "--backend=pip"], { PIPX_BIN_DIR: world.bin }, world),
  uv: (world) => installWheel("uv", ["tool", "install", "--offline"], { UV_TOOL_BIN_DIR: world.bin }, world),
  git: (world) => cargoInstall(world, "--locked", "--git", pathToFileURL(root).href, "hermes-gate"),
  crates: installCrates,
};

export function tryInstalls(names: string[]): Promise<void> {
  const tryOne = async (install: (world: World) => Promise<void>) => {
    const files = { "notes.txt": "draft\n", "~/Documents/letter.txt": "dear\n" };
    const world = await World.create("", { files, hermes: false, model: false });
    try {
      await install(world);
      doMainJob(world);
    } finally {
      world.close();
    }
  };
  return every(
    chosen(WAYS, names).map(
      ([name, install]) =>
        () =>
          timed(name, () => tryOne(install)),
    ),
  );
}

async function installWheel(installer: string, args: string[], env: NodeJS.ProcessEnv, world: World): Promise<void> {
  const wheel = readdirSync(root).findLast((name) => name.endsWith(".whl"));
  if (!wheel) throw new Failure("There is no wheel yet: run `npm run package:cli`.");
  await needPip("installers");
  const folders = { PIPX_HOME: world.path("~/pipx"), UV_TOOL_DIR: world.path("~/uv") };
  const options = { cwd: world.root, env: { ...process.env, ...folders, ...env } };
  await run(venvProgram("installers", installer), [...args, join(root, wheel)], options);
}

const cargoInstall = (world: World, ...args: string[]) =>
  cargo("install", "-q", "--debug", "--root", world.root, "--target-dir", join(target, "installs"), ...args);

/** Builds from the packaged crates alone, as after `cargo publish`. */
async function installCrates(world: World): Promise<void> {
  const packaged = join(target, "package");
  rmSync(packaged, { recursive: true, force: true });
  const unpublished = ["--exclude=xtask", "--exclude=hermes-gate-wasm"];
  await cargo("package", "-q", "--workspace", "--no-verify", "--allow-dirty", ...unpublished);
  const folder = (name: string) => join(world.root, "crates", name);
  const names = [];
  for (const file of readdirSync(packaged).filter((name) => name.endsWith(".crate"))) {
    const name = file.replace(/-\d.*/, "");
    mkdirSync(folder(name), { recursive: true });
    await run("tar", ["-xzf", join(packaged, file), "--strip-components=1", "-C", folder(name)]);
    names.push(name);
  }
  const libraries = names.filter((name) => name !== "hermes-gate");
  const patches = libraries.map((name) => `--config=patch.crates-io.${name}.path=${JSON.stringify(folder(name))}`);
  await cargoInstall(world, "--path", folder("hermes-gate"), ...patches);
}

function doMainJob(world: World): void {
  const options = { cwd: world.workspace, env: world.env, encoding: "utf8" } as const;
  const gate = (...args: string[]) => spawnSync(join(world.bin, "hermes-gate"), args, options);
  const runs = (command: string) => gate("run", "--mode", "autoApprove", command);

  assert.equal(gate("install").status, 0);
  assert.match(gate("check", "--mode", "autoApprove", "git push --force").stdout, /ask/i);

  // The gate can't tell from this text which file goes, so only the sandbox stands in the way.
  world.program("tidy", 'rm "$HOME/Documents/letter.txt"');
  assert.match(runs("tidy").stderr, /Permission denied|Operation not permitted/);
  assert.ok(world.exists("~/Documents/letter.txt"));

  assert.equal(runs("echo final > notes.txt").status, 0);
  assert.equal(world.read("notes.txt"), "final\n");
  assert.equal(gate("undo").status, 0);
  assert.equal(world.read("notes.txt"), "draft\n");
}
