// Packs the extension into its two VSIX files, and the command into a folder and a wheel.

import { createVSIX } from "@vscode/vsce";
import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bundle } from "./bundle";
import { bundledPackages, linkedCrates, notices } from "./notices";
import { gateCommand, platform, root, target, universalVsix, venvProgram, vsix } from "./paths";
import { Failure, run } from "./run";
import { cargo, nativeRust, needPip, WASM_TARGET } from "./tools";
import { buildWasm } from "./wasm";

const NOTICES = "ThirdPartyNotices.txt";
const DOCUMENTS = ["README.md", "CHANGELOG.md", "LICENSE"];
const STORE_PAGE = join("extension", "README.md");
const EXTENSION = ["package.json", "dist", "media", "schemas"].map((name) => join("extension", name));

/** Builds the universal VSIX, and this platform's, which adds the command. */
export async function packageExtension(): Promise<void> {
  await buildWasm("release");
  await buildCommand();
  const libraries = [
    ...bundledPackages(await bundle("release")),
    ...(await linkedCrates("hermes-gate-wasm", WASM_TARGET)),
  ];
  const folder = stage("vsix", [...EXTENSION, STORE_PAGE, "CHANGELOG.md", "LICENSE"]);
  writeFileSync(join(folder, NOTICES), notices(libraries));
  const screenshots = readFileSync(join(root, STORE_PAGE), "utf8").match(/\bdocs\/images\/[\w-]+\.png/g) ?? [];
  for (const path of screenshots) cpSync(join(root, path), join(folder, path));
  await zip(folder, { packagePath: universalVsix });

  writeFileSync(join(folder, NOTICES), notices([...libraries, ...(await linkedCrates("hermes-gate", "host-tuple"))]));
  await zipWith(gateCommand("release"), folder);
}

/** Builds this platform's VSIX for tests, around the wasm core and the command as they were last built. */
export async function packageQuickly(): Promise<void> {
  const built = [gateCommand("debug"), gateCommand("release")].filter((path) => existsSync(path));
  const [newest] = built.toSorted((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  if (!newest) throw new Failure("The command is not built yet: run `cargo build`.");
  await bundle("release");
  await zipWith(newest, stage("vsix", [...EXTENSION, "LICENSE"]));
}

const buildCommand = () => cargo("build", "--release", "--locked", "-p", "hermes-gate");

/** Builds the command for this machine into `target/hermes-gate`, with its documents, and into a wheel. */
export async function packageCommand(): Promise<void> {
  await buildCommand();
  const folder = stage("hermes-gate", DOCUMENTS);
  cpSync(gateCommand("release"), join(folder, basename(gateCommand("release"))));
  writeFileSync(join(folder, NOTICES), notices(await linkedCrates("hermes-gate", "host-tuple")));

  await needPip("packaging");
  const project = stage("wheel", [...DOCUMENTS, "crates/cli/pyproject.toml", join("target", "hermes-gate", NOTICES)]);
  const { env } = await nativeRust();
  await run(venvProgram("packaging", "maturin"), ["build", "--release", "--out", root], { cwd: project, env });
}

function stage(name: string, paths: string[]): string {
  const folder = join(target, name);
  rmSync(folder, { recursive: true, force: true });
  for (const path of paths) cpSync(join(root, path), join(folder, basename(path)), { recursive: true });
  return folder;
}

function zipWith(command: string, folder: string): Promise<void> {
  cpSync(command, join(folder, "bin", basename(command)));
  return zip(folder, { packagePath: vsix, target: platform });
}

async function zip(folder: string, output: { packagePath: string; target?: string }): Promise<void> {
  writeFileSync(join(folder, ".vscodeignore"), "");
  // The marketplaces show a README's links and images only from a public address, which a release build has.
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_SHA: commit } = process.env;
  const links =
    server && repository && commit
      ? {
          baseContentUrl: `${server}/${repository}/blob/${commit}`,
          baseImagesUrl: `${server}/${repository}/raw/${commit}`,
        }
      : { rewriteRelativeLinks: false };
  await createVSIX({ cwd: folder, dependencies: false, allowMissingRepository: true, ...output, ...links });
}
