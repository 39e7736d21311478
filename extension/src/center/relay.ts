// A loopback proxy that lets the dashboard work behind the editor's port forwarding.
//
// The dashboard refuses a foreign `Host` or `Origin`, and must be told the path under which it is served. Rewriting
// those headers takes away its defence against other web pages, so the relay serves only under a random path.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as http from "node:http";
import type { AddressInfo } from "node:net";
import { type Duplex, pipeline } from "node:stream";

const HOST = "127.0.0.1";

const RESPONSE_HEADERS = {
  "referrer-policy": "same-origin",
  // code-server's path proxy puts the dashboard in the editor's own origin. This keeps its scripts off the cards.
  "document-isolation-policy": "isolate-and-credentialless",
};

export class Relay {
  /** Whether a request has come under the random path. */
  reached = false;
  private readonly secret = randomUUID();
  private readonly sockets = new Set<Duplex>();
  private readonly server = http.createServer();
  /** The dashboard's root, as the browser sees it. */
  private prefix = "";

  constructor(private readonly dashboardPort: number) {
    this.server
      .on("request", (request, response) => this.relayRequest(request, response))
      .on("upgrade", (request, socket, head) => this.relayUpgrade(request, socket, head))
      .on("connection", (socket) => {
        this.sockets.add(socket.on("close", () => this.sockets.delete(socket)));
      });
  }

  async listen(): Promise<URL> {
    await once(this.server.listen(0, HOST), "listening");
    return new URL(`http://${HOST}:${(this.server.address() as AddressInfo).port}/`);
  }

  /** The dashboard's address for a browser that reaches the relay at `base`. */
  mountAt(base: URL): URL {
    this.prefix = `${base.pathname.replace(/\/$/, "")}/${this.secret}`;
    const address = new URL(base);
    address.pathname = `${this.prefix}/`;
    return address;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private relayRequest(request: http.IncomingMessage, response: http.ServerResponse): void {
    const upstream = this.forward(request);
    if (!upstream) {
      response.writeHead(404).end();
      return;
    }
    upstream.on("error", () => response.destroy());
    upstream.on("response", (answer) => {
      response.writeHead(answer.statusCode ?? 502, { ...answer.headers, ...RESPONSE_HEADERS });
      pipeline(answer, response, ignore);
    });
    response.on("close", () => upstream.destroy());
    request.pipe(upstream);
  }

  private relayUpgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): void {
    const hangUp = (): void => void socket.destroy();
    socket.on("error", hangUp);
    const upstream = this.forward(request);
    if (!upstream) {
      hangUp();
      return;
    }
    upstream.on("error", hangUp).on("response", hangUp);
    upstream.on("upgrade", (answer, peer, peerHead) => {
      const headers = Object.entries(answer.headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
      socket.write(peerHead);
      peer.write(head);
      pipeline(socket, peer, socket, ignore);
    });
    upstream.end();
  }

  /** The same request to the dashboard, unless it lacks the random path. */
  private forward({ method, url = "", headers }: http.IncomingMessage): http.ClientRequest | undefined {
    // The editor's proxy may or may not have taken off its own part of the path.
    const mark = `/${this.secret}/`;
    const start = url.indexOf(mark);
    if (start < 0) return undefined;
    this.reached = true;

    const host = `${HOST}:${this.dashboardPort}`;
    const rewritten = { ...headers, host, origin: `http://${host}`, "x-forwarded-prefix": this.prefix };
    // The cookies are the editor's login.
    delete rewritten.cookie;
    const path = url.slice(start + mark.length - 1);
    return http.request({ host: HOST, port: this.dashboardPort, method, path, headers: rewritten, agent: false });
  }
}

/** A broken pipeline has already closed both of its ends. */
function ignore(): void {}
