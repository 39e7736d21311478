// Finds the `hermes` executable, and the Python that runs it.

import { constants } from "node:fs";
import { access, readFile, realpath, stat } from "node:fs/promises";
import * as path from "node:path";

export interface Install {
  readonly executable: string;
  /** Absent for a wrapper or another agent, into which the plugin can't be loaded. */
  readonly python: string | undefined;
}

export interface Search {
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  /** The workspace's folders, whose programs are never picked by a search. */
  readonly roots: readonly string[];
}

const WINDOWS = process.platform === "win32";
const EXE = WINDOWS ? ".exe" : "";
/** Windows's launchers are the largest entry points, at about 100 KB. */
const MAX_ENTRY_POINT_BYTES = 1 << 20;

const ENTRY_POINT = /^from (hermes_cli\.main|acp_adapter\.entry) import main\b/m;
/** In a `#!` line, or in the `'''exec'` line that installers write for a long path or one with spaces. */
const INTERPRETER = /(?:#!|'''exec' )["']?((?:\/|[a-z]:\\)[^\0\r\n"']*python[\d.]*(?:\.exe)?)(?=["'\s])/i;
/** The official installer's script, which only clears Python's variables and hands over. */
const SHIM = /^(?:(?:#.*|unset PYTHON\w+|)\n)*exec "([^"$\n]+)"(?: "([^"$\n]+)")? "\$@"\s*$/;

/** `setting` is `hermes.path`: a full path, the name of a program, or nothing. */
export async function locate(setting: string, search: Search): Promise<Install | undefined> {
  const named = setting
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .replace(/^~(?=[\\/])/, () => search.home);
  let executable: string | undefined;
  if (path.isAbsolute(named)) executable = (await isProgram(named)) ? named : undefined;
  else if (named === path.basename(named)) [executable] = await findAll(search, named || undefined);
  return executable === undefined ? undefined : { executable, python: await pythonOf(executable) };
}

/** Every program of this name on PATH and in the usual install folders, each once. */
export async function findAll({ home, env, roots }: Search, name = "hermes"): Promise<string[]> {
  const data = WINDOWS ? (env.LOCALAPPDATA ?? "") : path.join(home, ".local", "share");
  const environments = [
    path.join(env.HERMES_HOME ?? "", "hermes-agent", "venv"),
    path.join(WINDOWS ? path.join(data, "hermes") : path.join(home, ".hermes"), "hermes-agent", "venv"),
    path.join(env.APPDATA ?? data, "uv", "tools", "hermes-agent"),
    path.join(data, "pipx", "venvs", "hermes-agent"),
  ];
  const folders = [
    ...(env.PATH ?? "").split(path.delimiter),
    path.join(home, ".local", "bin"),
    ...environments.map((folder) => path.join(folder, WINDOWS ? "Scripts" : "bin")),
    ...(WINDOWS ? [] : ["/usr/local/bin", "/opt/homebrew/bin"]),
  ];
  // A workspace that holds the whole home folder is the user's own, not a cloned repository.
  const projects = roots.filter((root) => !contains(root, home));
  const foreign = [...projects, ...(await Promise.all(projects.map((root) => realpath(root).catch(() => root))))];

  const found = new Map<string, string>();
  for (const folder of folders.filter((folder) => path.isAbsolute(folder))) {
    const file = path.join(folder, path.basename(name, EXE) + EXE);
    if (!(await isProgram(file))) continue;
    const real = await realpath(file);
    if (!found.has(real) && !foreign.some((root) => contains(root, file) || contains(root, real))) {
      found.set(real, file);
    }
  }
  return [...found.values()];
}

async function pythonOf(executable: string, shimmed = false): Promise<string | undefined> {
  const file = await realpath(executable);
  const text = (await stat(file)).size > MAX_ENTRY_POINT_BYTES ? "" : await readFile(file, "utf8");
  const beside = path.join(path.dirname(file), `python${EXE}`);
  if (ENTRY_POINT.test(text)) return firstProgram(INTERPRETER.exec(text)?.[1], beside);
  // pyenv and asdf resolve both names to the same installation.
  if (path.basename(path.dirname(file)) === "shims") return firstProgram(beside);

  const [, target, script] = SHIM.exec(text) ?? [];
  if (shimmed || target === undefined || !(await isProgram(target))) return undefined;
  if (script === undefined) return pythonOf(target, true);
  return path.basename(target).startsWith("python") && path.basename(script) === "hermes" ? target : undefined;
}

async function firstProgram(...files: (string | undefined)[]): Promise<string | undefined> {
  for (const file of files) if (file !== undefined && (await isProgram(file))) return file;
  return undefined;
}

async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

function contains(folder: string, file: string): boolean {
  const way = path.relative(folder, file);
  return way.split(path.sep)[0] !== ".." && !path.isAbsolute(way);
}
