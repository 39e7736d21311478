// Bundles the extension and its pages into `extension/dist`, with the wasm core and the Python plugin beside them.

import { build, type BuildOptions, type Metafile, type Plugin } from "esbuild";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { extension, root } from "./paths";
import { Failure } from "./run";

const dist = join(extension, "dist");

/** The modules that are loaded with `import()`. Each is a file of its own, which activation doesn't read. */
const LOADED_LATER = { acp: "agent/acp.ts", relay: "center/relay.ts" };

/** esbuild copies the editor's whole API for each file that imports it. Through this module, it does so once. */
const sharedEditorApi: Plugin = {
  name: "shared-editor-api",
  setup(bundler) {
    const namespace = "editor-api";
    bundler.onResolve({ filter: /^vscode$/ }, ({ path, namespace: importer }) =>
      importer === namespace ? { path, external: true } : { path, namespace },
    );
    bundler.onLoad({ filter: /^vscode$/, namespace }, () => ({ contents: 'export * from "vscode";' }));
  },
};

/** Returns what went into each bundle. */
export async function bundle(profile: "dev" | "release"): Promise<Metafile[]> {
  const wasm = join(extension, "wasm", "core_bg.wasm");
  if (!existsSync(wasm)) throw new Failure("The core is not built yet: run `npm run build:wasm`.");
  rmSync(dist, { recursive: true, force: true });

  const common = {
    absWorkingDir: root,
    outdir: dist,
    bundle: true,
    minify: profile === "release",
    metafile: true,
    legalComments: "none",
    logLevel: "warning",
    target: "es2023",
  } satisfies BuildOptions;
  const pages = readdirSync(join(root, "webview"))
    .map((page) => ({ out: page, in: join(root, "webview", page, "main.tsx") }))
    .filter((page) => existsSync(page.in));

  const results = await Promise.all([
    build({
      ...common,
      entryPoints: Object.entries({ extension: "main.ts", ...LOADED_LATER }).map(([out, path]) => ({
        out,
        in: join(extension, "src", path),
      })),
      platform: "node",
      format: "cjs",
      mainFields: ["module", "main"],
      external: Object.keys(LOADED_LATER).map((name) => `./${name}`),
      supported: { "dynamic-import": false },
      plugins: [sharedEditorApi],
    }),
    build({ ...common, entryPoints: pages, format: "iife", loader: { ".ttf": "file" }, assetNames: "[name]" }),
  ]);

  cpSync(wasm, join(dist, "core_bg.wasm"));
  cpSync(join(root, "crates", "cli", "plugin"), join(dist, "plugin"), {
    recursive: true,
    filter: (path) => !/^(\.|__pycache__)/.test(basename(path)),
  });
  return results.map((result) => result.metafile);
}
