// The entry of every `npm run` script: installs node_modules when it is missing or behind the lock file, then hands over
// to main.ts. Plain JavaScript, because it runs before tsx exists.

import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..", "..");
const read = (file) => JSON.parse(readFileSync(join(root, file), "utf8"));
const { packages } = read("package-lock.json");

const isCurrent = (name) => {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(join(root, manifest)) && read(manifest).version === packages[`node_modules/${name}`].version;
};

if (!Object.keys(packages[""].devDependencies).every(isCurrent)) {
  execSync("npm ci --no-audit --no-fund --include=dev --loglevel=error", { cwd: root, stdio: "inherit" });
}

(await import("tsx/esm/api")).register();
await import("./main.ts");
