// Generates docs/settings.md from the extension's manifest.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { extension, root } from "./paths";

interface Setting {
  readonly default: unknown;
  readonly description?: string;
  readonly markdownDescription?: string;
  readonly scope?: string;
  readonly enum?: string[];
  readonly enumDescriptions?: string[];
}

interface Contributions {
  readonly configuration: { readonly properties: Record<string, Setting> };
  readonly commands: { command: string; category: string; title: string }[];
  readonly keybindings: { command: string; key: string; mac?: string }[];
}

export const manualFile = join(root, "docs", "settings.md");

const code = (value: unknown) => `\`${typeof value === "string" && value ? value : JSON.stringify(value)}\``;

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

function settingRow([name, setting]: [string, Setting]): string[] {
  const values = setting.enum ? ` One of ${setting.enum.map(code).join(", ")}.` : "";
  const userOnly = ["machine", "application"].includes(setting.scope ?? "");
  const meaning = (setting.markdownDescription ?? setting.description ?? "") + values;
  return [code(name), code(setting.default), userOnly ? "user" : "user, workspace", meaning];
}

function valueSection([name, { enum: values = [], enumDescriptions }]: [string, Setting]): string[] {
  if (!enumDescriptions) return [];
  const rows = values.map((value, index) => [code(value), enumDescriptions[index] ?? ""]);
  return [`### ${code(name)}`, table(["Value", "Meaning"], rows)];
}

export function manual(): string {
  const manifest = JSON.parse(readFileSync(join(extension, "package.json"), "utf8")) as { contributes: Contributions };
  const { configuration, commands, keybindings } = manifest.contributes;
  const settings = Object.entries(configuration.properties);
  const commandRows = commands.map(({ command, category, title }) => {
    const keys = keybindings.find((binding) => binding.command === command);
    return [`${category}: ${title}`, code(command), ...(keys ? [keys.key, keys.mac ?? keys.key].map(code) : ["", ""])];
  });
  const blocks = [
    "<!-- Generated from extension/package.json by `npm run docs`. -->",
    "# Settings and commands",
    "Rules and task policies are set in the gate's own file: see [Configuration](configuration.md).",
    "## Settings",
    table(["Setting", "Default", "Set in", "Meaning"], settings.map(settingRow)),
    ...settings.flatMap(valueSection),
    "## Commands",
    table(["Command", "Id", "Keys", "Keys on macOS"], commandRows),
  ];
  return `${blocks.join("\n\n")}\n`;
}

export function writeManual(): void {
  writeFileSync(manualFile, manual());
}
