// Packs the built extension into a VSIX.

import { createVSIX } from "@vscode/vsce";
import { cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bundle } from "./bundle";
import { root, target, vsix } from "./paths";

const CONTENTS = ["extension/package.json", "extension/dist", "extension/media", "extension/schemas", "LICENSE"];

export async function pack(profile: "dev" | "release"): Promise<void> {
  await bundle(profile);
  const stage = join(target, "vsix");
  rmSync(stage, { recursive: true, force: true });
  for (const path of CONTENTS.filter((path) => existsSync(join(root, path)))) {
    cpSync(join(root, path), join(stage, basename(path)), { recursive: true });
  }
  writeFileSync(join(stage, ".vscodeignore"), "");
  await createVSIX({ cwd: stage, packagePath: vsix, dependencies: false, allowMissingRepository: true });
}
