// Hermes's own dashboard: its process, and the address at which the page can embed it.

import type { ChildProcess } from "node:child_process";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { readLines } from "../agent/lines";
import { AgentProcess } from "../agent/process";
import type { Services } from "../services";
import type { DashboardState } from "../shared/center";
import { messageOf } from "../shared/words";
import type { Relay } from "./relay";

// Without `--isolated`, a named profile hands over to the default profile's dashboard.
const ARGUMENTS = ["dashboard", "--no-open", "--isolated", "--host", "127.0.0.1", "--port", "0"];
/** Ends the process group when its input closes, should the editor crash. Windows ends a child with its parent. */
const WATCHDOG = 'exec 3<&0; (read -r _ <&3; kill 0) & exec "$@" 3<&- </dev/null';
const READY = /^HERMES_DASHBOARD_READY port=(\d+)/;
const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];
const GRACE_MS = 3000;
const KEPT_LINES = 6;

/** The ports that the gate has been told to guard. One that is stopping outlives its page. */
const guarded = new Set<number>();

interface Run {
  process?: ChildProcess;
  relay?: Relay;
  /** The addresses that the page has yet to try. */
  addresses: URL[];
}

export class Dashboard implements vscode.Disposable {
  state: DashboardState = { type: "stopped" };
  private run: Run | undefined;

  constructor(
    private readonly services: Services,
    private readonly onState: (state: DashboardState) => void,
  ) {}

  start(): void {
    if (this.run) return;
    const run: Run = { addresses: [] };
    this.run = run;
    this.enter({ type: "starting" });
    void this.launch(run)
      .catch(messageOf)
      .then((cause) => {
        if (this.run === run) this.stop({ type: "failed", cause });
      });
  }

  stop(state: DashboardState = { type: "stopped" }): void {
    const { run } = this;
    this.run = undefined;
    if (run) {
      run.relay?.close();
      // Only the dashboard itself: a gateway that the user started from it is meant to go on.
      run.process?.kill();
      setTimeout(() => run.process?.kill("SIGKILL"), GRACE_MS).unref();
    }
    this.enter(state);
  }

  /** The page's frame has loaded something. If that didn't come from the relay, the address was no good. */
  checkArrival(): void {
    if (this.run?.relay?.reached === false) this.offerNextAddress(this.run);
  }

  async browse(): Promise<void> {
    if (this.state.type === "running") await vscode.env.openExternal(vscode.Uri.parse(this.state.url));
  }

  dispose(): void {
    this.stop();
  }

  /** Resolves, once it is over, with the cause. */
  private async launch(run: Run): Promise<string> {
    if (!vscode.workspace.isTrusted) return "An untrusted workspace runs no Hermes.";
    const install = await this.services.agent.find();
    if (!install || this.run !== run) return "Hermes was not found. Run “Hermes: Find or Install Hermes”.";

    const command =
      process.platform === "win32"
        ? { program: install.executable, args: ARGUMENTS }
        : { program: "/bin/sh", args: ["-c", WATCHDOG, "sh", install.executable, ...ARGUMENTS] };
    const started = new AgentProcess({ ...command, cwd: homedir(), env: {} }, () => undefined);
    const { child, exited } = started;
    run.process = child;
    // Hermes prints why it can't start to standard output.
    const printed: string[] = [];
    const listening = new Promise<number>((resolve) => {
      readLines(child.stdout, (line) => {
        const port = READY.exec(line)?.[1];
        if (port) resolve(Number(port));
        else if (printed.push(line) > KEPT_LINES) printed.shift();
      });
    });

    const port = await Promise.race([listening, exited]);
    if (typeof port === "number") {
      guarded.add(port);
      this.guard();
      void exited.then(() => {
        guarded.delete(port);
        this.guard();
      });
      await this.serve(run, port);
    }
    return [`The dashboard ${await exited}.`, ...printed, started.lastWords].join("\n").trim();
  }

  private async serve(run: Run, port: number): Promise<void> {
    // Its library stays out of the start-up.
    const { Relay } = await import("./relay");
    run.relay = new Relay(port);
    const direct = await run.relay.listen();
    const forwarded = new URL((await vscode.env.asExternalUri(vscode.Uri.parse(direct.href))).toString(true));
    // An editor that is served on loopback may have its proxy turned off, and can do without it.
    run.addresses = LOOPBACK.includes(forwarded.hostname) ? [forwarded, direct] : [forwarded];
    if (this.run === run) this.offerNextAddress(run);
    else run.relay.close();
  }

  private offerNextAddress({ relay, addresses }: Run): void {
    const address = addresses.shift();
    if (relay && address) {
      this.enter({ type: "running", url: relay.mountAt(address).href });
    } else {
      const cause = "The editor did not forward the dashboard's port. Under code-server, drop --disable-proxy.";
      this.stop({ type: "failed", cause });
    }
  }

  private guard(): void {
    this.services.core.send({ type: "dashboard", ports: [...guarded] });
  }

  private enter(state: DashboardState): void {
    this.state = state;
    this.onState(state);
  }
}
