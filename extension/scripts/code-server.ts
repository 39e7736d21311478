// VS Code served on loopback, with everything that would call out turned off.

import { spawn, type ChildProcess } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { condaPrograms, toolFolder } from "./paths";
import { Failure, run } from "./run";

const home = join(toolFolder("code-server"), "share", "code-server");
export const builtinExtensions = join(home, "lib", "vscode", "extensions");

// Not the package's launcher, which splits paths at spaces.
const node = join(condaPrograms("code-server"), "node");
const entry = join(home, "out", "node", "entry.js");

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** A profile is a folder with the editor's `data` and `extensions`. This makes one, and leaves one that exists. */
export function makeProfile(profile: string, settings: object = {}): void {
  const create = (folder: string, name: string, content: object) => {
    mkdirSync(folder, { recursive: true });
    if (!existsSync(join(folder, name))) writeFileSync(join(folder, name), JSON.stringify(content, null, 2));
  };
  create(join(profile, "data", "User"), "settings.json", { ...QUIET_SETTINGS, ...settings });
  create(join(profile, "data", "Machine"), "settings.json", {});
  create(profile, "code-server.yaml", {});
}

/** Served in a browser, the editor takes this setting only from the machine's file. The desktop has no such file. */
export function makeProfileFor(hermes: string, profile: string, settings: object = {}): void {
  makeProfile(profile, { ...settings, "hermes.path": hermes });
  const machine = join(profile, "data", "Machine", "settings.json");
  if (readFileSync(machine, "utf8") === "{}") writeFileSync(machine, JSON.stringify({ "hermes.path": hermes }));
}

export const profileFlags = (profile: string): string[] => [
  `--user-data-dir=${join(profile, "data")}`,
  `--extensions-dir=${join(profile, "extensions")}`,
];

const command = (profile: string) => [entry, `--config=${join(profile, "code-server.yaml")}`, ...profileFlags(profile)];

export async function installExtension(profile: string, vsix: string): Promise<void> {
  const env = { HOME: profile, EXTENSIONS_GALLERY: "{}" };
  const args = [...command(profile), "--force", "--install-extension", vsix];
  await run(node, args, { env, stdio: ["ignore", "ignore", "inherit"] });
}

export interface CodeServer {
  readonly url: string;
  readonly process: ChildProcess;
}

export function serve(profile: string, flags: string[], env: NodeJS.ProcessEnv): Promise<CodeServer> {
  const quiet = ["telemetry", "update-check", "getting-started-override"].map((name) => `--disable-${name}`);
  // A socket's path has a short limit, and the default one lies in the profile.
  const socket = `--session-socket=${join(env.TMPDIR ?? "/tmp", `code-server-${process.pid}.sock`)}`;
  const child = spawn(node, [...command(profile), "--bind-addr=127.0.0.1:0", socket, ...quiet, ...flags], {
    env: { ...env, EXTENSIONS_GALLERY: "{}" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  return new Promise((resolve, reject) => {
    let said: string | undefined = "";
    const hear = (data: Buffer) => {
      if (said === undefined) return;
      said += data.toString();
      const url = /listening on (http:\S+)\s/.exec(said)?.[1];
      if (!url) return;
      said = undefined;
      resolve({ url, process: child });
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    child.on("error", reject).on("close", () => reject(new Failure(`code-server did not start:\n${said ?? ""}`)));
  });
}
