// A loopback proxy that lets the dashboard work behind the editor's port forwarding.
//
// The dashboard refuses a foreign `Host` or `Origin`, and must be told the path under which it is served. Rewriting
// those headers takes away its defence against other web pages, so the relay serves only under a random path.

import { createProxyServer } from "http-proxy-3";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as http from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";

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

  constructor(dashboardPort: number) {
    const origin = `http://${HOST}:${dashboardPort}`;
    const proxy = createProxyServer({ target: origin, changeOrigin: true, headers: { origin } });
    proxy.on("proxyRes", ({ headers }) => Object.assign(headers, RESPONSE_HEADERS));
    proxy.on("error", (_error, request) => request.socket.destroy());
    this.server
      .on("request", (request, response) => {
        if (this.admit(request)) proxy.web(request, response);
        else response.writeHead(404).end();
      })
      .on("upgrade", (request, socket, head) => {
        if (this.admit(request)) proxy.ws(request, socket, head);
        else socket.destroy();
      })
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

  /** Readies a request for the dashboard. False if it lacks the random path. */
  private admit(request: http.IncomingMessage): boolean {
    const { url = "", headers } = request;
    // The editor's proxy may or may not have taken off its own part of the path.
    const mark = `/${this.secret}/`;
    const start = url.indexOf(mark);
    if (start < 0) return false;
    this.reached = true;
    request.url = url.slice(start + mark.length - 1);
    headers["x-forwarded-prefix"] = this.prefix;
    // The cookies are the editor's login.
    delete headers.cookie;
    return true;
  }
}
