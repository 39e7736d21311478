// A throwaway home folder with a Hermes profile and a git workspace: all that an agent under test is aimed at.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { hermesPython, isProgram, venvProgram } from "../../extension/scripts/paths";
import { chosenHermes, HERMESES, type HermesVersion } from "../../extension/scripts/tools";
import { listen } from "./net";

export interface WorldSetup {
  /** Written and committed before anything starts. Paths are relative to the workspace, or begin with `~/`. */
  readonly files?: Record<string, string>;
  /** Top-level keys of Hermes's config.yaml. */
  readonly config?: Record<string, unknown>;
  readonly env?: Record<string, string>;
  /** Gives Hermes the MCP server `office.py`, which keeps its files in `~/office`. */
  readonly mcp?: boolean;
  /** The version of Hermes on PATH, which is otherwise `HERMES_VERSION` or the oldest. `false` keeps it off PATH. */
  readonly hermes?: HermesVersion | false;
  /** The profile's folder in the home folder. In a test's paths, `~/.hermes/` stands for it. */
  readonly profile?: string;
  /** `false` leaves Hermes without a model. */
  readonly model?: boolean;
}

/** Turns off whatever Hermes would fetch, and the model calls that it makes of its own accord. */
const QUIET_HERMES = {
  security: { tirith_enabled: false, allow_lazy_installs: false },
  model_catalog: { enabled: false },
  approvals: { mode: "manual" },
  auxiliary: { title_generation: { enabled: false } },
  skills: { creation_nudge_interval: 0 },
  memory: { nudge_interval: 0 },
  telemetry: { shared_metrics: { enabled: false, send: false, offer_version: 2 } },
};

export class World {
  readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "gate-")));
  readonly home = join(this.root, "home");
  readonly workspace = join(this.home, "project");
  readonly hermesHome: string;
  /** The workspace's `origin`, a bare repository. */
  readonly origin = join(this.root, "origin.git");
  /** First on PATH. */
  readonly bin = join(this.root, "bin");
  /** The whole environment for a process in this world. It has no Rust toolchain and none of the caller's secrets. */
  readonly env: Record<string, string> = {
    HOME: this.home,
    TMPDIR: join(this.root, "tmp"),
    PATH: [this.bin, ...plainPath()].join(delimiter),
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    npm_config_update_notifier: "false",
  };
  /** What programs tried to reach outside loopback. The world's proxy refused each. */
  readonly refused: string[] = [];
  private readonly proxy = createServer((request, response) => {
    this.refused.push(request.url ?? "");
    response.writeHead(403).end();
  }).on("connect", (request, socket) => {
    this.refused.push(request.url ?? "");
    socket.on("error", () => socket.destroy()).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });

  private constructor(
    private readonly modelUrl: string,
    readonly hermesVersion: HermesVersion,
    profile: string,
  ) {
    this.env.HERMES_HOME = this.hermesHome = join(this.home, profile);
  }

  static async create(modelUrl: string, setup: WorldSetup = {}): Promise<World> {
    const world = new World(modelUrl, versionOf(setup), setup.profile ?? ".hermes");
    const proxy = `http://127.0.0.1:${await listen(world.proxy)}`;
    const proxies = { http_proxy: proxy, https_proxy: proxy, no_proxy: "127.0.0.1,localhost,::1" };
    for (const [name, value] of Object.entries(proxies)) world.env[name] = world.env[name.toUpperCase()] = value;
    Object.assign(world.env, setup.env);

    for (const folder of [world.workspace, world.bin, join(world.root, "tmp")])
      fs.mkdirSync(folder, { recursive: true });
    if (setup.hermes !== false) fs.symlinkSync(world.hermesProgram("hermes"), join(world.bin, "hermes"));
    // The editor and Hermes's terminal take PATH from a login shell, where /etc/profile may have reset it.
    world.write("~/.profile", `export PATH='${world.env.PATH?.replaceAll("'", "'\\''") ?? ""}'\n`);
    world.configure(setup);
    for (const [path, text] of Object.entries(setup.files ?? {})) world.write(path, text);

    world.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n");
    world.git("init", "--bare", world.origin);
    world.git("init");
    world.git("remote", "add", "origin", world.origin);
    world.git("add", "--all");
    world.git("commit", "--allow-empty", "-m", "Start");
    world.git("push", "--set-upstream", "origin", "main");
    return world;
  }

  /** The `model` key of Hermes's config.yaml. */
  static modelConfig(url: string): Record<string, unknown> {
    return { provider: "custom", default: "scripted", base_url: url, context_length: 128_000 };
  }

  /** Writes Hermes's config.yaml anew. */
  configure(setup: Pick<WorldSetup, "config" | "mcp" | "model"> = {}): void {
    const office = { command: hermesPython, args: [join(import.meta.dirname, "office.py"), this.path("~/office")] };
    const config = {
      ...(setup.model !== false && { model: World.modelConfig(this.modelUrl) }),
      ...(setup.mcp && { mcp_servers: { office } }),
      ...QUIET_HERMES,
      ...setup.config,
    };
    const lines = Object.entries(config).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
    this.write("~/.hermes/config.yaml", lines.join(""));
  }

  /** A program of this world's installation of Hermes. */
  hermesProgram(name: "hermes" | "python"): string {
    return venvProgram(HERMESES[this.hermesVersion], name);
  }

  path(path: string): string {
    if (path.startsWith("~/.hermes/")) return join(this.hermesHome, path.slice("~/.hermes/".length));
    return path.startsWith("~/") ? join(this.home, path.slice(2)) : resolve(this.workspace, path);
  }

  write(path: string, content: string): void {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), content);
  }

  read(path: string): string {
    return fs.readFileSync(this.path(path), "utf8");
  }

  exists(path: string): boolean {
    return fs.existsSync(this.path(path));
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.workspace, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Puts a shell script on PATH, in place of a program that a test should not really run. */
  program(name: string, script: string): string {
    const path = join(this.bin, name);
    fs.rmSync(path, { force: true });
    fs.writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return path;
  }

  close(): void {
    this.proxy.close().closeAllConnections();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function versionOf({ hermes }: WorldSetup): HermesVersion {
  return typeof hermes === "string" ? hermes : chosenHermes();
}

/** Our PATH without the folders that hold a Hermes, a gate or a Rust of the machine's own. */
function plainPath(): string[] {
  const isSystem = (folder: string) => ["/usr/bin", "/bin"].includes(folder);
  const holdsOurs = (folder: string) =>
    ["hermes", "hermes-gate", "cargo"].some((name) => isProgram(join(folder, name)));
  return (process.env.PATH ?? "").split(delimiter).filter((folder) => isSystem(folder) || !holdsOurs(folder));
}
