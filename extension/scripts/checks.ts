// Formatters, linters and type checkers, for the whole checkout or for some files and folders.

import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { nodeScript, root, venvProgram } from "./paths";
import { every, Failure, output, run } from "./run";
import { cargo, needPip } from "./tools";

const PLUGIN = "crates/cli/plugin";

export async function lint(paths: string[], fix: boolean): Promise<void> {
  const files = sources(paths);
  const having = (ending: RegExp) => files.filter((file) => ending.test(file));
  const node = (script: string, ...args: string[]) => run(process.execPath, [nodeScript(script), ...args]);
  const ruff = async (command: string, ...args: string[]) => {
    await needPip("python");
    await run(venvProgram("python", "ruff"), [command, "-q", ...args]);
  };
  const [python, scripts] = [having(/\.py$/), having(/\.(tsx?|js)$/)];
  const formatted = having(/\.(tsx?|js|css|json|ya?ml)$/);
  const fixing = fix ? ["--fix"] : [];
  const checking = fix ? [] : ["--check"];

  await every([
    scripts.length > 0 &&
      (() => node("eslint/bin/eslint.js", "-c", ".config/eslint.js", "--no-warn-ignored", ...fixing, ...scripts)),
    formatted.length > 0 &&
      (() => node("prettier/bin/prettier.cjs", "--log-level=warn", fix ? "--write" : "--check", ...formatted)),
    python.length > 0 && (() => ruff("check", ...fixing, ...python)),
    python.length > 0 && (() => ruff("format", ...checking, ...python)),
    paths.length === 0 && (() => cargo("fmt", "--all", ...checking)),
    paths.length === 0 &&
      (() => cargo("clippy", "-q", "--workspace", "--all-targets", "--all-features", "--", "-D", "warnings")),
  ]);
}

export async function typecheck(paths: string[]): Promise<void> {
  const files = sources(paths);
  const mypy = async () => {
    await needPip("python");
    await run(venvProgram("python", "mypy"), [PLUGIN]);
  };
  await every([
    files.some((file) => /\.tsx?$/.test(file)) && (() => tsc(paths.length > 0 ? files : undefined)),
    files.some((file) => file.startsWith(PLUGIN) && file.endsWith(".py")) && mypy,
  ]);
}

/** tsc's command line takes either a project or files; its API checks chosen files under the project's options. */
async function tsc(only: string[] | undefined): Promise<void> {
  const { default: ts } = await import("typescript");
  const project = ts.parseJsonSourceFileConfigFileContent(
    ts.readJsonConfigFile(join(root, "tsconfig.json"), (file) => ts.sys.readFile(file)),
    ts.sys,
    root,
  );
  const chosen = only?.filter((file) => /\.tsx?$/.test(file)).map((file) => join(root, file)) ?? project.fileNames;
  const declarations = project.fileNames.filter((file) => file.endsWith(".d.ts"));
  const program = ts.createProgram([...chosen, ...declarations], project.options);
  const errors = chosen.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
  if (errors.length === 0) return;
  const host = { getCanonicalFileName: String, getCurrentDirectory: () => root, getNewLine: () => "\n" };
  throw new Failure(ts.formatDiagnostics(errors, host));
}

/** The files under `paths` that git does not ignore, relative to the checkout. */
function sources(paths: string[]): string[] {
  const specs = paths.map((path) => relative(root, resolve(process.env.INIT_CWD ?? root, path)).replaceAll(sep, "/"));
  const listed = output("git", ["ls-files", "-z", "-co", "--exclude-standard", "--", ...specs.map((s) => s || ".")]);
  const files = listed.split("\0").filter((file) => file && existsSync(join(root, file)));
  if (files.length === 0) throw new Failure(`No source files in ${paths.join(", ")}`);
  return files;
}
