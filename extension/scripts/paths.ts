// Where the checkout keeps its tools and what it builds.

import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const windows = process.platform === "win32";
export const exe = windows ? ".exe" : "";

export const root = resolve(import.meta.dirname, "..", "..");
export const extension = join(root, "extension");
export const target = join(root, "target");

/** This machine's kind, as the marketplaces name it. */
export const platform = `${process.platform}-${process.arch}`;
/** The VSIX for this kind of machine, which carries the command. */
export const vsix = join(root, `hermes-gate-${platform}.vsix`);
/** The VSIX that runs everywhere, and so has no sandbox and no undo. */
export const universalVsix = join(root, "hermes-gate.vsix");

export const toolFolder = (tool: string): string => join(root, ".tools", tool);

/** A program of the Python environment in `.tools/<tool>`. */
export const venvProgram = (tool: string, name: string): string =>
  join(toolFolder(tool), windows ? "Scripts" : "bin", name + exe);

/** The folder of programs of the conda environment in `.tools/<tool>`. */
export const condaPrograms = (tool: string): string => join(toolFolder(tool), windows ? "Library" : "", "bin");

/** The script of a package in node_modules, to be run by Node. */
export const nodeScript = (path: string): string => join(root, "node_modules", path);

export const hermes = venvProgram("hermes", "hermes");
export const hermesPython = venvProgram("hermes", "python");
export const gateCommand = (profile: "debug" | "release"): string => join(target, profile, `hermes-gate${exe}`);

/** The first of `names` that is a program on PATH. */
export function which(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const endings = windows ? [".exe", ".cmd"] : [""];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find(isProgram);
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
