// Finds the `hermes` executable.

import { realpath } from "node:fs/promises";
import * as path from "node:path";
import { isProgram, type Python, pythonOf } from "./python";

export interface Install {
  readonly executable: string;
  /** Absent for a wrapper or another agent, into which the plugin can't be loaded. */
  readonly python: Python | undefined;
}

export interface Search {
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  /** The workspace's folders, whose programs are never picked by a search. */
  readonly roots: readonly string[];
}

const WINDOWS = process.platform === "win32";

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
  const profiles = [env.HERMES_HOME ?? "", WINDOWS ? path.join(data, "hermes") : path.join(home, ".hermes")];
  const checkouts = profiles.map((profile) => path.join(profile, "hermes-agent"));
  const environments = [
    ...checkouts.map((checkout) => path.join(checkout, "venv")),
    path.join(env.APPDATA ?? data, "uv", "tools", "hermes-agent"),
    path.join(data, "pipx", "venvs", "hermes-agent"),
  ];
  const folders = [
    ...(env.PATH ?? "").split(path.delimiter),
    path.join(home, ".local", "bin"),
    ...(WINDOWS ? profiles.map((profile) => path.join(profile, "bin")) : []),
    ...checkouts.map((checkout) => path.join(checkout, ".hermes", "bin")),
    ...environments.map((folder) => path.join(folder, WINDOWS ? "Scripts" : "bin")),
    ...(WINDOWS ? [] : ["/usr/local/bin", "/opt/homebrew/bin"]),
  ];
  // A workspace that holds the whole home folder is the user's own, not a cloned repository.
  const projects = roots.filter((root) => !contains(root, home));
  const foreign = [...projects, ...(await Promise.all(projects.map((root) => realpath(root).catch(() => root))))];

  const found = new Map<string, string>();
  const names = WINDOWS && !/\.(exe|cmd)$/i.test(name) ? [`${name}.exe`, `${name}.cmd`] : [name];
  const files = folders.flatMap((folder) => (path.isAbsolute(folder) ? names.map((n) => path.join(folder, n)) : []));
  for (const file of files) {
    if (!(await isProgram(file))) continue;
    const real = await realpath(file);
    if (!found.has(real) && !foreign.some((root) => contains(root, file) || contains(root, real))) {
      found.set(real, file);
    }
  }
  return [...found.values()];
}

function contains(folder: string, file: string): boolean {
  const way = path.relative(folder, file);
  return way.split(path.sep)[0] !== ".." && !path.isAbsolute(way);
}
