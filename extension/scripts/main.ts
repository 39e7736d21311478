// The entry of every `npm run` script.

import { main } from "./run";

const [name = "", ...args] = process.argv.slice(2);
const profile = args.includes("--dev") ? "dev" : "release";

const scripts: Record<string, () => Promise<unknown>> = {
  "build:wasm": async () => (await import("./wasm")).buildWasm(profile),
  "build:js": async () => (await import("./bundle")).bundle(profile),
  e2e: async () => (await import("./test")).e2e(args),
  lint: async () => (await import("./checks")).lint(args, false),
  format: async () => (await import("./checks")).lint(args, true),
  typecheck: async () => (await import("./checks")).typecheck(args),
};

await main(scripts[name] ?? (() => Promise.reject(new Error(`No script is called "${name}".`))));
