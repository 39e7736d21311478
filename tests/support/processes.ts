// The processes that one of ours has started.

import { execFileSync } from "node:child_process";

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly command: string;
}

/** `pid` and all below it, parents first. */
export function family(pid: number): Process[] {
  const lines = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).trim().split("\n");
  const all = lines.map((line) => {
    const [pid, parent, ...words] = line.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), command: words.join(" ") };
  });
  const found = all.filter((process) => process.pid === pid);
  for (const { pid } of found) found.push(...all.filter(({ parent }) => parent === pid));
  return found;
}

/** Ends a process and all below it, those in sessions of their own too. */
export function killFamily(pid: number): void {
  for (const member of family(pid)) {
    try {
      process.kill(member.pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }
}
