// A real ntfy server on loopback, and a phone that taps its notifications' buttons.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { condaPrograms } from "../../extension/scripts/paths";
import { listen, until } from "./net";

interface Notification {
  readonly event: "message" | "message_clear" | "message_delete";
  readonly sequence_id?: string;
  readonly message?: string;
  readonly priority?: number;
  readonly actions?: { label: string; url: string; method?: string; headers?: Record<string, string>; body?: string }[];
}

export class Ntfy {
  /** The address for the gate: a relay in front of the server, which `cut` can break. */
  url = "";
  /** The address that the phone uses. */
  direct = "";
  /** Set under access control. */
  token: string | undefined;
  private server: ChildProcess | undefined;
  private isCut = false;
  private readonly folder = mkdtempSync(join(tmpdir(), "gate-ntfy-"));
  private readonly sockets = new Set<Socket>();
  private readonly relay = createServer((socket) => {
    if (this.isCut) return void socket.destroy();
    this.sockets.add(socket);
    pipeline(socket, connect(Number(new URL(this.direct).port), "127.0.0.1"), socket, () => {
      this.sockets.delete(socket);
    });
  });

  /** A `topic` turns on access control as docs/phone.md sets it up, for it and its reply topic. */
  static async start(topic?: string): Promise<Ntfy> {
    const ntfy = new Ntfy();
    ntfy.url = `http://127.0.0.1:${await listen(ntfy.relay)}`;
    const probe = createServer();
    const address = `127.0.0.1:${await listen(probe)}`;
    await once(probe.close(), "close");
    ntfy.direct = `http://${address}`;

    const file = join(ntfy.folder, "server.yml");
    const access = topic && { "auth-file": join(ntfy.folder, "users.db"), "auth-default-access": "deny-all" };
    const limits = { "keepalive-interval": "5s", "visitor-request-limit-exempt-hosts": "127.0.0.1" };
    writeFileSync(file, JSON.stringify({ "listen-http": address, ...limits, ...access }));
    const program = join(condaPrograms("ntfy"), "ntfy");
    const env = { HOME: ntfy.folder, NTFY_CONFIG_FILE: file, NTFY_PASSWORD: "only-for-this-test" };
    ntfy.server = spawn(program, ["serve"], { env, stdio: "ignore" });
    await until("ntfy to start", () => fetch(`${ntfy.direct}/v1/health`).catch(() => undefined));

    if (topic) {
      const admin = (...args: string[]) => execFileSync(program, args, { env, encoding: "utf8", stdio: "pipe" });
      admin("user", "add", "gate");
      admin("access", "gate", topic, "read-write");
      admin("access", "gate", `${topic}-reply`, "read-write");
      admin("access", "everyone", `${topic}-reply`, "write-only");
      admin("token", "add", "gate");
      ntfy.token = /tk_\w+/.exec(admin("token", "list", "gate"))?.[0];
    }
    return ntfy;
  }

  phone(topic: string): Phone {
    return new Phone(this, topic);
  }

  /** How many connections the gate holds open. */
  get connections(): number {
    return this.sockets.size;
  }

  /** Drops the gate's connections and refuses new ones. The phone still gets through. */
  cut(): void {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy();
  }

  mend(): void {
    this.isCut = false;
  }

  close(): void {
    this.cut();
    this.relay.close();
    this.server?.kill("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export class Phone {
  private seen = 0;

  constructor(
    private readonly ntfy: Ntfy,
    private readonly topic: string,
  ) {}

  /** All that was ever published on the topic. */
  async events(): Promise<Notification[]> {
    const headers = this.ntfy.token ? { authorization: `Bearer ${this.ntfy.token}` } : undefined;
    const response = await fetch(`${this.ntfy.direct}/${this.topic}/json?poll=1&since=all`, { headers });
    if (!response.ok) throw new Error(`ntfy answered ${response.status} to the phone`);
    const lines = (await response.text()).split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line) as Notification);
  }

  /** Waits for the first notification that this phone has not returned yet. */
  async next(): Promise<Notification> {
    const unseen = async () => (await this.events()).filter(({ event }) => event === "message")[this.seen];
    const notification = await until("a notification", unseen);
    this.seen += 1;
    return notification;
  }

  async waitForDelete({ sequence_id }: Notification): Promise<void> {
    const isIt = (other: Notification) => other.event === "message_delete" && other.sequence_id === sequence_id;
    await until("the notification to be deleted", async () => (await this.events()).find(isIt));
  }

  /** Sends a button's own request as the apps do, without the user's login. */
  async tap(notification: Notification, label: string): Promise<void> {
    const action = notification.actions?.find((action) => action.label === label);
    if (!action) throw new Error(`No button "${label}" in ${JSON.stringify(notification)}`);
    const { method = "POST", headers, body } = action;
    const url = action.url.replace(this.ntfy.url, this.ntfy.direct);
    if (!url.startsWith(`${this.ntfy.direct}/`)) throw new Error(`The button leads to another server: ${url}`);
    const response = await fetch(url, { method, headers, body });
    if (!response.ok) throw new Error(`ntfy answered ${response.status} to a tap`);
  }
}
