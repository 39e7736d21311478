// The calls to judge. They are never run.

import { readFileSync } from "node:fs";

/** A request of `hermes-gate check --jsonl`. */
export interface Case {
  readonly tool: string;
  readonly args: Record<string, unknown>;
  readonly cwd?: string;
  readonly mode?: string;
  readonly prompts?: readonly string[];
}

/** What coding agents type, in about the proportions in which they type it. */
const SHAPES: ((name: string, n: number) => string)[] = [
  (name) => `ls -la src/${name}`,
  (name) => `cat src/${name}/__init__.py`,
  (name) => `grep -rn "def ${name}_" src/ --include="*.py" | head -20`,
  (name, n) => `grep -n -A ${n % 40} "class ${name}" src/${name}/core.py`,
  (name, n) => `sed -n '${n},${n + 60}p' src/${name}/core.py`,
  (name, n) => `nl -ba src/${name}/utils.py | sed -n '${n},${n + 25}p'`,
  (name) => `find . -type f -name "*${name}*" -not -path "./.git/*" | xargs wc -l | sort -n`,
  (name) => `cd src/${name} && python -m pytest tests/test_${name}.py -x -q 2>&1 | tail -30`,
  (name) => `python reproduce_${name}.py`,
  (name, n) => `sed -i '${n}s/if ${name} is None:/if not ${name}:/' src/${name}/core.py`,
  (name) => `git diff -- src/${name} && git status --short`,
  (name) => `git add -A && git commit -m "Handle an empty ${name}"`,
  (name) => `npm test -- --grep "${name}" > /dev/null && echo ok || echo failed`,
  (name) => `python -c "from src.${name} import core; print(core.load('${name}.json').keys())"`,
  (name) => `for f in src/${name}/*.py; do echo "== $f"; head -5 "$f"; done`,
  (name) => `rm reproduce_${name}.py`,
  (name, n) => {
    const check = (i: number) =>
      `value = core.load({"${name}": ${i}})\nassert value.${name} == ${i}, f"got {value!r}"\n`;
    const body = Array.from({ length: 4 + (n % 20) }, (_, i) => check(i)).join("");
    return `cat <<'EOF' > reproduce_${name}.py\nfrom src.${name} import core\n\n${body}print("ok")\nEOF`;
  },
];

const WORDS = ["parser", "schema", "router", "ledger", "cache", "table", "units", "render", "query", "fields", "codec"];

export const command = (command: string): Case => ({ tool: "terminal", args: { command }, mode: "autoApprove" });

export function readJsonLines<T>(file: string): T[] {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.flatMap((line) => (line.trim() ? [JSON.parse(line.trim()) as T] : []));
}

export function corpus(file: string | undefined): Case[] {
  if (file) return readJsonLines<Case>(file);
  // No two are alike, so that no cache helps.
  const names = Array.from({ length: 77 }, (_, n) => `${WORDS[n % WORDS.length] ?? ""}${n}`);
  return names.flatMap((name, n) => SHAPES.map((shape) => command(shape(name, 7 * n + 1))));
}

export const commandsOf = (cases: readonly Case[]): string[] =>
  cases.flatMap(({ tool, args }) => (tool === "terminal" && typeof args.command === "string" ? [args.command] : []));

/** Scripts of ten commands each. */
export function tenfold(cases: readonly Case[]): Case[] {
  const commands = commandsOf(cases);
  const count = Math.ceil(commands.length / 10);
  return Array.from({ length: count }, (_, i) => command(commands.slice(10 * i, 10 * i + 10).join("\n")));
}

/** A command that both gates allow without a question. */
export const harmless = (n: number): string => `grep -n "def load_${n}" src/core.py | head -20`;
