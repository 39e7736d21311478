// `npm start`: builds the extension and opens it in an editor profile of its own.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { killFamily } from "../../tests/support/processes";
import { locate } from "../src/agent/locate";
import { installExtension, makeProfileFor, profileFlags, serve } from "./code-server";
import { startDemo } from "./demo";
import { packageExtension } from "./package";
import { hermes, isProgram, root, toolFolder, vsix, which } from "./paths";
import { Failure, run } from "./run";
import { chosenHermes, HERMESES, needConda, needPip } from "./tools";

/** What the editor opens, and with what. */
interface Session {
  readonly folder: string;
  readonly profile: string;
  readonly env: NodeJS.ProcessEnv;
  readonly trusted: boolean;
  readonly about: string;
}

export async function start(args: string[]): Promise<void> {
  const flag = { type: "boolean" } as const;
  const options = { demo: flag, browser: flag, "no-build": flag };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const folder = resolve(process.env.INIT_CWD ?? root, positionals[0] ?? ".");
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Failure(`${folder} is not a folder.`);

  const desktop = values.browser ? undefined : desktopCode();
  if (!desktop) await needConda("code-server");
  if (!values["no-build"]) await packageExtension();

  const own = values.demo ? undefined : await locate("", { home: homedir(), env: process.env, roots: [] });
  if (!own) await needPip("hermes");
  const isReal = !values.demo && (await hasModel(own?.executable ?? hermes));

  // Leaving by `exit` runs the handlers that stop the server and remove the demo.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
  const session = isReal ? realSession(folder, own?.executable ?? hermes) : await demoSession();
  await (desktop ? openDesktop(desktop, session) : openInBrowser(session));
  process.exit();
}

function realSession(folder: string, executable: string): Session {
  const profile = toolFolder("editor");
  makeProfileFor(executable, profile);
  return { folder, profile, env: process.env, trusted: false, about: `It uses ${executable} with your own model.` };
}

async function demoSession(): Promise<Session> {
  await needPip("hermes");
  await needPip(HERMESES[chosenHermes()]);
  const { world } = await startDemo();
  process.on("exit", () => world.close());
  const profile = join(world.root, "editor");
  makeProfileFor(world.hermesProgram("hermes"), profile, { "workbench.startupEditor": "readme" });
  const about =
    "This is a DEMO: real Hermes with a scripted model, in a sample workspace that is thrown away at the end.\n" +
    "Click the Hermes icon and send any message: the agent reads, edits, runs a command and tries a force push.\n" +
    `For a real model, run \`${hermes} setup\` and start again.`;
  return { folder: world.workspace, profile, env: { ...process.env, ...world.env }, trusted: true, about };
}

/** Asks Hermes itself: with no model, the only way to sign in that it offers is its own set-up. */
async function hasModel(executable: string): Promise<boolean> {
  const local = process.platform === "win32" ? join(process.env.LOCALAPPDATA ?? "", "hermes") : undefined;
  // Starting Hermes would create a profile.
  if (!existsSync(process.env.HERMES_HOME ?? local ?? join(homedir(), ".hermes"))) return false;
  // Only a shell can start the batch file that Hermes's installer may have made.
  const shell = executable.endsWith(".cmd");
  const child = spawn(shell ? `"${executable}"` : executable, ["acp"], {
    stdio: ["pipe", "pipe", "ignore"],
    timeout: 120_000,
    shell,
  });
  child.stdin.write(
    `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } })}\n`,
  );
  for await (const line of createInterface(child.stdout)) {
    if (!line.startsWith("{")) continue;
    child.stdin.end();
    const { result } = JSON.parse(line) as { result?: { authMethods?: { id: string }[] } };
    return result?.authMethods?.some(({ id }) => id !== "hermes-setup") ?? false;
  }
  throw new Failure(`\`${executable} acp\` did not answer. Run it to see why, or try \`npm start -- --demo\`.`);
}

function desktopCode(): string | undefined {
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return undefined;
  const mac = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";
  return which("code", "code-insiders", "codium") ?? (isProgram(mac) ? mac : undefined);
}

const trustFlags = ({ trusted }: Session) => (trusted ? ["--disable-workspace-trust"] : []);

async function openDesktop(program: string, session: Session): Promise<void> {
  // The desktop finds its display and key store through the real home folder.
  const env = { ...session.env, HOME: homedir() };
  // On Windows `code` is a batch file, which only a shell can start.
  const shell = process.platform === "win32";
  const quote = (word: string) => (shell ? `"${word}"` : word);
  const code = (...args: string[]) =>
    run(quote(program), [...profileFlags(session.profile), ...args].map(quote), { env, shell });
  await code("--force", "--install-extension", vsix);
  console.log(`\nOpening VS Code with Hermes Gate. Close its window to stop.\n\n${session.about}\n`);
  await code("--new-window", "--wait", ...trustFlags(session), session.folder);
}

async function openInBrowser(session: Session): Promise<void> {
  await installExtension(session.profile, vsix);
  const password = randomBytes(12).toString("hex");
  const flags = ["--auth=password", "--ignore-last-opened", ...trustFlags(session), session.folder];
  const server = await serve(session.profile, flags, { ...session.env, PASSWORD: password });
  process.prependListener("exit", () => server.process.pid && killFamily(server.process.pid));
  console.log(
    `\nHermes Gate is ready. Ctrl-C stops it.\n\n  Address:  ${server.url}\n  Password: ${password}\n\n${session.about}\n`,
  );
  await once(server.process, "exit");
}
