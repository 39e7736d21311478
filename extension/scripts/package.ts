// Packs the extension into a VSIX, and the command into a folder for release.

import { createVSIX } from "@vscode/vsce";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bundle } from "./bundle";
import { bundledPackages, linkedCrates, notices } from "./notices";
import { gateCommand, root, target, vsix } from "./paths";
import { cargo, WASM_TARGET } from "./tools";
import { buildWasm } from "./wasm";

const NOTICES = "ThirdPartyNotices.txt";
const DOCUMENTS = ["README.md", "CHANGELOG.md", "LICENSE"];
const EXTENSION = ["package.json", "dist", "media", "schemas"].map((name) => join("extension", name));

/** Builds the VSIX to release. */
export async function packageExtension(): Promise<void> {
  await buildWasm("release");
  const libraries = [
    ...bundledPackages(await bundle("release", "fully")),
    ...(await linkedCrates("hermes-gate-wasm", WASM_TARGET)),
  ];
  const folder = stage("vsix", [...EXTENSION, ...DOCUMENTS]);
  writeFileSync(join(folder, NOTICES), notices(libraries));
  const screenshots = readFileSync(join(root, "README.md"), "utf8").match(/\bdocs\/images\/[\w-]+\.png/g) ?? [];
  for (const path of screenshots) cpSync(join(root, path), join(folder, path));
  await zip(folder);
}

/** Builds a VSIX for tests, around the wasm core as it was last built. */
export async function packageQuickly(): Promise<void> {
  await bundle("release");
  await zip(stage("vsix", [...EXTENSION, "LICENSE"]));
}

/** Builds the command for this machine into `target/hermes-gate`, with its documents. */
export async function packageCommand(): Promise<void> {
  await cargo("build", "--release", "--locked", "-p", "hermes-gate");
  const folder = stage("hermes-gate", DOCUMENTS);
  cpSync(gateCommand("release"), join(folder, basename(gateCommand("release"))));
  writeFileSync(join(folder, NOTICES), notices(await linkedCrates("hermes-gate", "host-tuple")));
}

function stage(name: string, paths: string[]): string {
  const folder = join(target, name);
  rmSync(folder, { recursive: true, force: true });
  for (const path of paths) cpSync(join(root, path), join(folder, basename(path)), { recursive: true });
  return folder;
}

async function zip(folder: string): Promise<void> {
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
  await createVSIX({ cwd: folder, packagePath: vsix, dependencies: false, allowMissingRepository: true, ...links });
}
