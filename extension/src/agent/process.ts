// The agent's process: its start, its last words, and its end together with all that it started.

import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { readLines } from "./lines";

const WINDOWS = process.platform === "win32";
const GRACE_MS = 2000;
const LAST_LINES = 6;
/** What it said longer ago than this has nothing to do with its end. */
const LAST_WORDS_MS = 7000;
/** Python's would let another installation's modules in; Electron's breaks apps that the agent starts. */
const UNINHERITED = { PYTHONPATH: undefined, PYTHONHOME: undefined, ELECTRON_RUN_AS_NODE: undefined };
const ROUTINE_LOG_LINE = /^[\d\-:, ]+\[(DEBUG|INFO|WARNING)\]/;

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

export class AgentProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves with how it ended: "exited with code 1". */
  readonly exited: Promise<string>;
  private readonly lastLines: { readonly text: string; readonly at: number }[] = [];

  constructor({ program, args, cwd, env }: Launch, log: (line: string) => void) {
    this.child = spawn(program, args, {
      cwd,
      env: { ...process.env, ...UNINHERITED, ...env },
      detached: !WINDOWS,
      windowsHide: true,
    });
    this.exited = new Promise((resolve) => {
      this.child.on("error", (error) => {
        resolve(`could not be started (${error.message})`);
      });
      this.child.on("exit", (code, signal) => {
        resolve(signal === null ? `exited with code ${String(code)}` : `was ended by ${signal}`);
      });
    });
    // A broken pipe is the exit over again, which is reported above.
    for (const pipe of [this.child.stdin, this.child.stderr]) pipe.on("error", () => undefined);
    readLines(this.child.stderr, (line) => {
      log(line);
      if (line.trim() === "" || ROUTINE_LOG_LINE.test(line)) return;
      if (this.lastLines.push({ text: line, at: Date.now() }) > LAST_LINES) this.lastLines.shift();
    });
  }

  /** The end of its standard error, without routine logging. A process that is killed has none. */
  get lastWords(): string {
    if (this.child.signalCode === "SIGKILL") return "";
    const recent = this.lastLines.filter(({ at }) => Date.now() - at < LAST_WORDS_MS);
    return recent.map(({ text }) => text).join("\n");
  }

  async end(): Promise<void> {
    const { pid } = this.child;
    if (pid === undefined) return;
    const running = this.child.exitCode === null && this.child.signalCode === null;
    if (WINDOWS) {
      if (running) await output(`${process.env.SystemRoot ?? ""}\\System32\\taskkill`, "/T", "/F", "/PID", String(pid));
      return;
    }
    // Hermes gives each command a process group of its own, so its own group is not enough.
    const targets = [-pid, ...(running ? await descendants(pid) : [])];
    signalAll(targets, "SIGTERM");
    await Promise.race([this.exited, delay(GRACE_MS)]);
    signalAll(targets, "SIGKILL");
  }
}

async function descendants(root: number): Promise<number[]> {
  const table = await output("ps", "-A", "-o", "pid=", "-o", "ppid=");
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] =>
    rows.flatMap(([pid, ppid]) => (ppid === parent && pid !== undefined ? [pid, ...below(pid)] : []));
  return below(root);
}

function signalAll(targets: readonly number[], signal: NodeJS.Signals): void {
  for (const target of targets) {
    try {
      process.kill(target, signal);
    } catch {
      // It has ended already.
    }
  }
}

/** What a program prints, or nothing if it fails. */
function output(program: string, ...args: string[]): Promise<string> {
  return promisify(execFile)(program, args, { windowsHide: true }).then(
    ({ stdout }) => stdout,
    () => "",
  );
}
