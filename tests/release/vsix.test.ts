// Checks the VSIX that `npm run package` last built.

import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { root, target, universalVsix, vsix } from "../../extension/scripts/paths";

const contents = join(target, "vsix");
const read = (path) => readFileSync(join(contents, path), "latin1");
const manifest = JSON.parse(read("package.json"));

test("the universal one is under 3 MB, and the one with the command under 8 MB", () => {
  assert.ok(statSync(universalVsix).size < 3e6, `it has ${statSync(universalVsix).size} bytes`);
  assert.ok(statSync(vsix).size < 8e6, `it has ${statSync(vsix).size} bytes`);
});

test("it holds its documents, the core, the plugin and every file that the manifest names", () => {
  const named = JSON.stringify(manifest).match(/(?<=")(\.\/)?(dist|media|schemas)\/[^"]+/g);
  const needed = ["README.md", "CHANGELOG.md", "LICENSE", "dist/core_bg.wasm", "dist/plugin/launch.py", ...named];
  assert.deepEqual(
    needed.filter((path) => !existsSync(join(contents, path))),
    [],
  );
});

test("the notices name the libraries of the core and of the pages", () => {
  for (const name of ["serde_json", "shuck-parser", "preact", "@vscode/codicons"]) {
    assert.match(read("ThirdPartyNotices.txt"), new RegExp(`^${name} \\d`, "m"));
  }
});

test("the core names no folder of the machine that built it", () => {
  const core = readFileSync(join(contents, "dist/core_bg.wasm"));
  for (const folder of [join(root, "crates"), join(homedir(), ".cargo")]) {
    assert.ok(!core.includes(folder), folder);
  }
});

test("the extension, the crates and the changelog agree on the version", () => {
  assert.ok(readFileSync(join(root, "Cargo.toml"), "utf8").includes(`\nversion = "${manifest.version}"`));
  assert.ok(read("CHANGELOG.md").includes(manifest.version));
});
