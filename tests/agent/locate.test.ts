import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";
import { locate } from "../../extension/src/agent/locate";

const ENTRY = "import sys\nfrom hermes_cli.main import main\nsys.exit(main())\n";
let home: string;

beforeEach(() => {
  home = realpathSync(mkdtempSync(join(tmpdir(), "locate-")));
});
afterEach(() => {
  rmSync(home, { recursive: true });
});

function program(file: string, text = "") {
  const path = join(home, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

function venv(folder: string, header = (python: string) => `#!${python}`) {
  const python = program(`${folder}/bin/python3`);
  return { python, executable: program(`${folder}/bin/hermes`, `${header(python)}\n${ENTRY}`) };
}

function find(setting = "", path: string[] = [], roots = [join(home, "project")]) {
  return locate(setting, { home, env: { PATH: path.join(delimiter) }, roots });
}

for (const [installer, folder, header] of [
  ["pip", "env", (python: string) => `#!${python}`],
  ["pipx", "env", (python: string) => `#!${python} -E`],
  ["pip, with a space", "my env", (python: string) => `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''`],
  ["uv, with a space", "café env", (python: string) => `#!/bin/sh\n'''exec' '${python}' "$0" "$@"\n' '''`],
  ["a launcher for Windows", "env", (python: string) => `MZ\0\0#!"${python}"\r\nPK\0\0`],
] as const) {
  test(`reads the Python from an entry point written by ${installer}`, async () => {
    const install = venv(folder, header);
    assert.deepEqual(await find("", [dirname(install.executable)]), install);
  });
}

test("follows a link in ~/.local/bin to a relocatable environment", async () => {
  const python = program("tools/bin/python");
  const header = `#!/bin/sh\n'''exec' "$(dirname -- "$(realpath -- "$0")")"/'python' "$0" "$@"\n' '''\n`;
  const executable = join(home, ".local/bin/hermes");
  mkdirSync(dirname(executable), { recursive: true });
  symlinkSync(program("tools/bin/hermes", header + ENTRY), executable);
  assert.deepEqual(await find(), { executable, python });
});

test("finds the official installer's layout, with and without its script", async () => {
  const install = venv(".hermes/hermes-agent/venv");
  assert.deepEqual(await find(), install);
  const script = `#!/usr/bin/env bash\nunset PYTHONPATH\nunset PYTHONHOME\nexec "${install.executable}" "$@"\n`;
  const executable = program(".local/bin/hermes", script);
  assert.deepEqual(await find(), { executable, python: install.python });
});

test("knows the launchers that later installers write, and runs none to find out", async () => {
  const script = `if sys.argv[1:2] == ['--print-runtime-command']: pass\n${ENTRY}`;
  const launcher = program(
    ".hermes/hermes-agent/.hermes/bin/hermes",
    `#!/bin/sh\nexec python3 -I -c "${script}" "$@"\n`,
  );
  const python = { program: launcher, args: [] };
  assert.deepEqual(await find(), { executable: launcher, python });
  const executable = program(".local/bin/hermes", `#!/bin/sh\nexec ${launcher} "$@"\n`);
  assert.deepEqual(await find(), { executable, python });

  const exe = program("bin/hermes.exe", `MZ\0\0#!C:\\tools\\python.exe -I\r\nPK\0\0${script}`);
  assert.deepEqual((await find(exe))?.python, { program: exe, args: [] });
  const code = `import base64; exec(base64.b64decode('${btoa(script)}'))`;
  const batch = program("bin/hermes.cmd", `@echo off\r\r\n"C:\\my tools\\python.exe" -I -c "${code}" %*\r\r\n`);
  assert.deepEqual((await find(batch))?.python, { program: "C:\\my tools\\python.exe", args: ["-I", "-c", code] });
});

test("doesn't go around a wrapper that does anything of its own", async () => {
  const { executable } = venv("env");
  for (const line of [`export HERMES_HOME=/profile\nexec "${executable}"`, `exec sandbox "${executable}"`]) {
    const wrapper = program("bin/hermes", `#!/bin/sh\n${line} "$@"\n`);
    assert.deepEqual(await find(wrapper), { executable: wrapper, python: undefined });
  }
});

test("takes a program from the workspace only where the setting names it", async () => {
  const own = venv("env");
  const foreign = venv("project/.venv");
  mkdirSync(join(home, "links"));
  symlinkSync(foreign.executable, join(home, "links/hermes"));
  const path = [".", dirname(foreign.executable), join(home, "links"), dirname(own.executable)];
  assert.deepEqual(await find("", path), own);
  assert.deepEqual(await find("hermes", path), own);
  assert.equal(await find(".venv/bin/hermes", path), undefined);
  assert.deepEqual(await find(foreign.executable, path), foreign);
});

test("finds the user's Hermes with the home folder open", async () => {
  const install = venv(".local");
  assert.deepEqual(await find("", [], [home]), install);
});

test("reads the setting as people paste it, and never falls back from a wrong one", async () => {
  const install = venv(".local");
  assert.deepEqual(await find(` "${install.executable}" `), install);
  assert.deepEqual(await find("~/.local/bin/hermes"), install);
  assert.equal(await find("~/.local/bin"), undefined);
  assert.equal(await find(join(home, "gone")), undefined);
});
