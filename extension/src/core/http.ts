// Carries one of the core's HTTP requests.

import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import type { HttpEvent, HttpRequest } from "../generated/core";

/** Reports nothing more once `signal` is aborted. */
export async function carry(
  request: HttpRequest,
  signal: AbortSignal,
  report: (event: HttpEvent) => void,
): Promise<void> {
  const tell = (event: HttpEvent): void => {
    if (!signal.aborted) report(event);
  };
  try {
    const { url, ...options } = request;
    const response = await fetch(url, { ...options, redirect: "manual", signal });
    tell({ type: "status", code: response.status });
    if (response.body) {
      const input = Readable.fromWeb(response.body as ReadableStream<Uint8Array>);
      for await (const text of createInterface({ input, crlfDelay: Infinity })) tell({ type: "line", text });
    }
    tell({ type: "end" });
  } catch (error) {
    // fetch's own message is only "fetch failed".
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    tell({ type: "failed", cause: cause instanceof Error && cause.message ? cause.message : String(error) });
  }
}
