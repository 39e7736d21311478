import type { Readable } from "node:stream";

/** Far above any real call or result. */
const MAX_LINE_LENGTH = 64 << 20;

/** Calls `onLine` for each line. Only `\n` ends one, unlike in `readline`. An endless line destroys the stream. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let start = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const pieces = chunk.split("\n");
    const rest = pieces.pop() ?? "";
    for (const piece of pieces) {
      onLine(start + piece);
      start = "";
    }
    start += rest;
    if (start.length > MAX_LINE_LENGTH) stream.destroy(new Error("a line is longer than 64 MB"));
  });
}
