// Installs a VSIX once for a whole run. Each editor starts from a copy of the result.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { builtinExtensions, installExtension, makeProfile } from "../../extension/scripts/code-server";
import { target, vsix } from "../../extension/scripts/paths";

/** The only built-in extensions that tests load: the rest cost seconds at each start. */
const BUILTIN = ["theme-defaults", "json"];

export const installed = (file = vsix): string => join(target, "editor", basename(file));

export async function install(file: string): Promise<void> {
  const profile = installed(file);
  const stamp = join(profile, "sha256");
  const hash = createHash("sha256").update(readFileSync(file)).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;

  rmSync(profile, { recursive: true, force: true });
  makeProfile(profile);
  mkdirSync(join(profile, "builtin"));
  for (const name of BUILTIN) symlinkSync(join(builtinExtensions, name), join(profile, "builtin", name));
  await installExtension(profile, file);
  writeFileSync(stamp, hash);
}

/** Playwright's global set-up. */
export default (): Promise<void> => install(vsix);
