// Finds the Python behind a `hermes` executable, and runs a script in it as Hermes itself would run.

import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { access, readFile, realpath, stat } from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";

interface Command {
  readonly program: string;
  readonly args: readonly string[];
}

/** The path of an interpreter that has Hermes's packages, or a launcher of Hermes's installer, which picks them itself. */
export type Python = string | Command;

/** Windows's launchers are the largest entry points, at about 100 KB. */
const MAX_ENTRY_POINT_BYTES = 1 << 20;
const MAX_SHIMS = 2;
const ANSWER_MS = 60_000;

const ASK_RUNTIME = "--print-runtime-command";
const ENTRY_POINT = /^from (hermes_agent\.)?(hermes_cli\.main|acp_adapter\.entry) import main\b/m;
/** In a `#!` line, or in the `'''exec'` line that installers write for a long path or one with spaces. */
const INTERPRETER = /(?:#!|'''exec' )["']?((?:\/|[a-z]:\\)[^\0\r\n"']*python[\d.]*(?:\.exe)?)(?=["'\s])/i;
const WORD = String.raw`(?:[\w@%+=:,./-]|"[^"$\n]*"|'[^'\n]*')+`;
/** The official installer's scripts, which at most clear Python's variables before they hand over. */
const SHIM = new RegExp(String.raw`^(?:(?:#.*|unset PYTHON\w+|)\n)*exec (${WORD})(?: (${WORD}))? "\$@"\s*$`);
/** The installer's launcher where it can't make an `.exe`. Only a shell could start the file itself. */
const BATCH_LAUNCHER = /^@echo off\s+"([^"]+)" -I -c "(import base64; exec\(base64\.b64decode\('([^']+)'\)\))" %\*\s*$/;

/** Nothing for a wrapper or another agent. It runs no program. */
export async function pythonOf(executable: string, shims = 0): Promise<Python | undefined> {
  const file = await realpath(executable);
  const text = (await stat(file)).size > MAX_ENTRY_POINT_BYTES ? "" : await readFile(file, "utf8");
  const beside = path.join(path.dirname(file), process.platform === "win32" ? "python.exe" : "python");

  const [, program, code = "", encoded = ""] = BATCH_LAUNCHER.exec(text) ?? [];
  if (program !== undefined && atob(encoded).includes(ASK_RUNTIME)) return { program, args: ["-I", "-c", code] };
  if (ENTRY_POINT.test(text)) {
    if (text.includes(ASK_RUNTIME)) return { program: file, args: [] };
    return firstProgram(INTERPRETER.exec(text)?.[1], beside);
  }
  // pyenv and asdf resolve both names to the same installation.
  if (path.basename(path.dirname(file)) === "shims") return firstProgram(beside);

  const [, target, script] = (SHIM.exec(text) ?? []).map((word: string | undefined) => word && unquote(word));
  if (shims === MAX_SHIMS || target === undefined || !path.isAbsolute(target) || !(await isProgram(target))) return;
  if (script === undefined) return pythonOf(target, shims + 1);
  return path.basename(target).startsWith("python") && path.basename(script) === "hermes" ? target : undefined;
}

/** The command that runs `script` in place of `hermes acp`. */
export async function commandFor(python: Python, script: string): Promise<Command> {
  if (typeof python === "string") return { program: python, args: ["-E", script] };

  // The answer is code that sets Hermes up and then runs a module. `keyword` is one that does nothing.
  const question = [...python.args, ASK_RUNTIME, "--module", "keyword"];
  const { stdout } = await promisify(execFile)(python.program, question, { timeout: ANSWER_MS, windowsHide: true });
  const [program, ...args] = JSON.parse(stdout) as string[];
  const code = args.pop();
  if (program === undefined || code === undefined || args.at(-1) !== "-c") {
    throw new Error(`\`hermes ${ASK_RUNTIME}\` gave an answer of an unknown form.`);
  }
  const run = `import runpy; runpy.run_path(${JSON.stringify(script)}, run_name="__main__")`;
  return { program, args: [...args, `${code}\n${run}`, "acp"] };
}

function unquote(word: string): string {
  return word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
}

async function firstProgram(...files: (string | undefined)[]): Promise<string | undefined> {
  for (const file of files) if (file !== undefined && (await isProgram(file))) return file;
  return undefined;
}

export async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}
