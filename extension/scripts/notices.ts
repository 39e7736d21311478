// The licences of the libraries inside what we ship.

import type { Metafile } from "esbuild";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./paths";
import { output } from "./run";
import { nativeRust } from "./tools";

interface Library {
  readonly name: string;
  readonly version: string;
  readonly license: string;
  readonly folder: string;
}

interface Crate extends Omit<Library, "folder"> {
  readonly source: string | null;
  readonly manifest_path: string;
}

/** The crates of others that are linked into one of ours. */
export async function linkedCrates(ours: string, platform: string): Promise<Library[]> {
  const rust = await nativeRust();
  const cargo = (...args: string[]) => output(rust.cargo, [...args, "--locked", "-q"], rust.env);
  const tree = cargo("tree", "-p", ours, "--target", platform, "--edges=normal,no-proc-macro", "--prefix=none");
  const linked = new Set(tree.split("\n").map((line) => line.trim().split(" ", 2).join(" ")));
  const metadata = cargo("metadata", "--format-version=1", "--filter-platform", platform);
  return (JSON.parse(metadata) as { packages: Crate[] }).packages
    .filter((crate) => crate.source !== null && linked.has(`${crate.name} v${crate.version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** The npm packages that have bytes in a bundle. */
export function bundledPackages(bundles: Metafile[]): Library[] {
  const inputs = bundles.flatMap(({ outputs }) => Object.values(outputs)).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].map((path) => {
    const folder = join(root, path);
    return { ...(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Library), folder };
  });
}

export function notices(libraries: Library[]): string {
  const byText = new Map<string, string[]>();
  const distinct = new Map(libraries.map((library) => [library.folder, library]));
  for (const library of [...distinct.values()].toSorted((a, b) => a.name.localeCompare(b.name))) {
    const text = licenceText(library);
    byText.set(text, [...(byText.get(text) ?? []), `${library.name} ${library.version} (${library.license})`]);
  }
  const sections = [...byText].map(([text, names]) => `${names.join("\n")}\n\n${text}\n`);
  return ["Hermes Gate includes the following libraries.\n", ...sections].join(`\n${"=".repeat(80)}\n\n`);
}

function licenceText({ folder, license }: Library): string {
  const files = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => entry.name);
  // Where the authors offer a choice, we take MIT.
  const mit = /\bAND\b/.test(license) ? [] : files.filter((name) => /mit/i.test(name));
  const texts = (mit.length > 0 ? mit : files).map((name) => readFileSync(join(folder, name), "utf8").trim());
  return texts.join("\n\n") || "Its package names this licence and holds no copy of the text.";
}
