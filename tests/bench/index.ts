// `npm run bench -- [group...] [--cases FILE] [--chats FILE] [--no-build]`: prints a Markdown table.
// docs/benchmarks.md has the method.

import { statSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { packageExtension } from "../../extension/scripts/package";
import { root, universalVsix, vsix } from "../../extension/scripts/paths";
import { chosen, every, timed } from "../../extension/scripts/run";
import { needPip } from "../../extension/scripts/tools";
import { chatCorpus, type Chat } from "./chats";
import { corpus, type Case } from "./corpus";
import { HEADER, line, type Row } from "./report";

// Loaded late, since these import the wasm binding that the build makes.
const GROUPS: Record<string, (cases: Case[], chats: Chat[]) => Promise<Row[]>> = {
  decision: async (cases, chats) => (await import("./core")).decision(cases, chats),
  rules: async (cases) => (await import("./core")).rules(cases),
  memory: async () => (await import("./core")).memory(),
  growth: async () => (await import("./growth")).growth(),
  hook: async () => (await import("./hermes")).hook(),
  call: async () => (await import("./hermes")).wholeCall(),
  start: async () => (await import("./hermes")).start(),
  open: async () => (await import("./editor")).open(),
  card: async () => (await import("./editor")).card(),
  reload: async () => (await import("./editor")).reload(),
  stream: async () => (await import("./editor")).stream(),
  idle: async () => (await import("./editor")).idle(),
  sandbox: async () => (await import("./sandbox")).sandbox(),
  undo: async () => (await import("./undo")).undo(),
  size: () =>
    Promise.resolve([
      { what: "The universal VSIX", unit: "MB", ours: statSync(universalVsix).size / 1e6, goal: 3 },
      { what: "The VSIX with the command", unit: "MB", ours: statSync(vsix).size / 1e6, goal: 8 },
    ]),
};

export async function bench(args: string[]): Promise<void> {
  const options = { cases: { type: "string" }, chats: { type: "string" }, "no-build": { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const groups = chosen(GROUPS, positionals);
  const given = (file: string | undefined) => file && resolve(process.env.INIT_CWD ?? root, file);
  const cases = corpus(given(values.cases));
  const chats = chatCorpus(given(values.chats), cases);

  await needPip("hermes");
  if (!values["no-build"]) await packageExtension();
  const machine = `${cpus().length} × ${cpus()[0]?.model ?? "CPU"}, load ${loadavg()[0]?.toFixed(1) ?? "unknown"}`;
  const rows: Row[] = [];
  await every(
    groups.map(
      ([name, measure]) =>
        () =>
          timed(name, async () => void rows.push(...(await measure(cases, chats)))),
    ),
  ).finally(() => console.log([`\n${machine}; ${cases.length} cases\n`, HEADER, ...rows.map(line)].join("\n")));
}
