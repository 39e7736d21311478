// The file system, as the core's `Disk` and `Store` traits ask for it. What looks gives `undefined` on any failure.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

const IF_EXISTS = { throwIfNoEntry: false } as const;
const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function entryOf(kind: fs.Stats | fs.Dirent, path: string): "file" | "folder" | { link: string } {
  if (kind.isSymbolicLink()) return { link: fs.readlinkSync(path) };
  return kind.isDirectory() ? "folder" : "file";
}

export const machine = {
  entry: (path: string) =>
    attempt(() => {
      const stats = fs.lstatSync(path, IF_EXISTS);
      return stats && JSON.stringify(entryOf(stats, path));
    }),

  read: (path: string, limit: number) =>
    attempt(() => {
      const stats = fs.statSync(path, IF_EXISTS);
      return stats?.isFile() && stats.size <= limit ? fs.readFileSync(path, "utf8") : undefined;
    }),

  list: (path: string) =>
    attempt(() => {
      // An exception costs more than the listing would.
      if (!fs.existsSync(path)) return undefined;
      const entries = fs.readdirSync(path, { withFileTypes: true });
      return JSON.stringify(entries.map((entry) => [entry.name, entryOf(entry, join(path, entry.name))]));
    }),

  stamp: (path: string) => attempt(() => fs.statSync(path, IF_EXISTS)),

  append(path: string, text: string): void {
    try {
      fs.appendFileSync(path, text, { mode: 0o600 });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      fs.appendFileSync(path, text, { mode: 0o600 });
    }
  },

  replace(path: string, text: string): void {
    const draft = `${path}.${randomUUID()}`;
    const old = fs.statSync(path, IF_EXISTS);
    fs.writeFileSync(draft, text, { flag: "wx" });
    if (old) fs.chmodSync(draft, old.mode);
    fs.renameSync(draft, path);
  },

  readAt(path: string, offset: number, limit: number): Uint8Array {
    const file = fs.openSync(path, "r");
    try {
      const buffer = Buffer.allocUnsafe(limit);
      return buffer.subarray(0, fs.readSync(file, buffer, 0, limit, offset));
    } finally {
      fs.closeSync(file);
    }
  },

  rename: fs.renameSync,

  remove(path: string): void {
    fs.rmSync(path, { recursive: true, force: true });
  },

  pause(): void {
    Atomics.wait(NEVER_SET, 0, 0, 1);
  },

  isRunning: (pid: number) => attempt(() => process.kill(pid, 0)) ?? false,
};

export type Machine = typeof machine;
