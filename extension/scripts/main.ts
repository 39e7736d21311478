// The `npm run` scripts. Each loads only what it needs.

import { main } from "./run";

const [name = "", ...args] = process.argv.slice(2);
const profile = args.includes("--dev") ? "dev" : "release";

const scripts: Record<string, () => Promise<unknown>> = {
  start: async () => (await import("./start")).start(args),
  test: async () => (await import("./test")).test(args),
  "test:installs": async () => (await import("../../tests/release/installs")).tryInstalls(args),
  e2e: async () => (await import("./test")).e2e(args),
  bench: async () => (await import("../../tests/bench")).bench(args),
  fuzz: async () => (await import("./fuzz")).fuzz(args),
  package: async () => (await import("./package")).packageExtension(),
  "package:cli": async () => (await import("./package")).packageCommand(),
  "build:wasm": async () => (await import("./wasm")).buildWasm(profile),
  "build:js": async () => (await import("./bundle")).bundle(profile),
  lint: async () => (await import("./checks")).lint(args, false),
  format: async () => (await import("./checks")).lint(args, true),
  typecheck: async () => (await import("./checks")).typecheck(args),
  docs: async () => {
    (await import("./manual")).writeManual();
  },
};

await main(scripts[name] ?? (() => Promise.reject(new Error(`No script is called "${name}".`))));
