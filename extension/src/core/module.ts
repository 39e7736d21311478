// The core's wasm, which ships in Brotli. Unpacking takes longer than all the rest of activation, so it is done once.

import { existsSync, readFileSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { brotliDecompressSync } from "node:zlib";

export function readModule(path: string): BufferSource {
  if (existsSync(path)) return readFileSync(path);
  const module = brotliDecompressSync(readFileSync(`${path}.br`));
  const draft = `${path}.${String(process.pid)}`;
  // A read-only installation unpacks it at each start.
  writeFile(draft, module, { flush: true })
    .then(() => rename(draft, path))
    .catch(() => undefined);
  return module;
}
