// The process that makes and restores undo's copies, so that none of that work blocks the extension host.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { readLines } from "../agent/lines";

/** Carries the core's requests to `hermes-gate copier`, which answers each with one line, in order. */
export class Copier {
  #running: { readonly child: ChildProcessWithoutNullStreams; readonly waiting: number[] } | undefined;

  /** `answer` gets no line where the process has ended first. */
  constructor(
    private readonly program: string,
    private readonly answer: (id: number, line: string | null) => void,
  ) {}

  send(id: number, request: string): void {
    const { child, waiting } = (this.#running ??= this.#start());
    waiting.push(id);
    child.stdin.write(`${request}\n`);
  }

  /** Lets the process finish what it was given, and drops its answers. The next request starts another. */
  dispose(): void {
    this.#running?.waiting.splice(0);
    this.#running?.child.stdin.end();
    this.#running = undefined;
  }

  #start(): { child: ChildProcessWithoutNullStreams; waiting: number[] } {
    const child = spawn(this.program, ["copier"], { windowsHide: true });
    const waiting: number[] = [];
    const ended = (): void => {
      if (this.#running?.child === child) this.#running = undefined;
      for (const id of waiting.splice(0)) this.answer(id, null);
    };
    readLines(child.stdout, (line) => {
      const id = waiting.shift();
      if (id !== undefined) this.answer(id, line);
    });
    child.stderr.resume();
    for (const stream of [child.stdin, child.stdout]) stream.on("error", () => child.kill());
    child.on("error", ended).on("close", ended);
    return { child, waiting };
  }
}
