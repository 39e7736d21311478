// The plugin's line to the gate.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readLines } from "./lines";

export interface Channel {
  readonly address: string;
  write(line: string): void;
}

interface Listener {
  onLine: (line: string) => void;
  onCut: (cause?: Error) => void;
  /** Closes the channel. */
  signal: AbortSignal;
}

/** What Hermes wrote to its output before a line must be read before it, or a call would cut a message in two. */
function afterNextPoll(onLine: Listener["onLine"], line: string): void {
  setImmediate(() => setImmediate(onLine, line));
}

/**
 * Listens for one connection. The plugin connects before any tool can run, and the address is gone from then on, so
 * the agent's commands find nothing to connect to.
 */
export async function openChannel({ onLine, onCut, signal }: Listener): Promise<Channel> {
  signal.throwIfAborted();
  const folder = process.platform === "win32" ? undefined : mkdtempSync(join(tmpdir(), "hermes-gate-"));
  const address = folder === undefined ? `\\\\.\\pipe\\hermes-gate-${randomUUID()}` : join(folder, "channel");
  let plugin: Socket | undefined;

  const server = createServer((socket) => {
    plugin = socket;
    stopListening();
    readLines(socket, (line) => {
      afterNextPoll(onLine, line);
    });
    socket.on("error", onCut).on("close", () => {
      onCut();
    });
  });
  server.maxConnections = 1;
  const stopListening = () => {
    server.close();
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  };
  signal.addEventListener("abort", () => {
    stopListening();
    plugin?.destroy();
  });

  await once(server.listen(address), "listening", { signal });
  return { address, write: (line) => plugin?.write(`${line}\n`) };
}
