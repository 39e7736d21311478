// The extension's side of a page: it loads the bundle, and carries messages between the page and the core.

import * as vscode from "vscode";
import type { Intent, Output, Query, Reply } from "../generated/core";
import type { Core, Services } from "../services";
import { plain } from "../settings/dialogs";
import type { FromPage, PageOutput, ToPage } from "../shared/page";
import { messageOf } from "../shared/words";
import { type Document, pageHtml } from "./html";

export interface PageOptions<In> extends Document {
  /** The page has loaded, or loaded again, and has the status: send it the rest of its state. */
  readonly onReady: () => void;
  readonly onMessage: (message: In) => unknown;
  /** Leaves out the outputs that this page has no use for. */
  readonly wants?: (output: PageOutput) => boolean;
}

export interface Page<Out> {
  /** Does nothing until the page is ready. */
  post(message: Out): void;
  dispose(): void;
}

const PAGE_OUTPUTS = new Set<Output["type"]>(["status", "item", "append", "stale"]);

/** How long streamed text and unasked calls are gathered before they are sent. */
const GATHER_MS = 25;
/** Calls that follow each other faster than that, as a script's do, are sent this often. */
const BURST_MS = 500;

let intending = false;

/** While a page's intent is in the core, a refusal is that page's reply, and the page shows it. */
export function pageShowsRefusal(): boolean {
  return intending;
}

/** Serves a page in `webview` until it is disposed. `In` and `Out` are the page's own messages. */
export function servePage<In, Out>(
  { context, core }: Services,
  webview: vscode.Webview,
  options: PageOptions<In>,
): Page<Out> {
  let ready = false;
  let outbox: ToPage<Out>[] = [];
  let timer: NodeJS.Timeout | undefined;
  let gatheredSince = 0;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (ready && outbox.length > 0) void webview.postMessage(outbox);
    outbox = [];
  }

  function gather({ type }: PageOutput): void {
    if (timer === undefined) {
      timer = setTimeout(flush, GATHER_MS);
      gatheredSince = performance.now();
    } else if (type !== "append" && performance.now() - gatheredSince < BURST_MS) {
      timer.refresh();
    }
  }

  // What one input brings about travels together, and is drawn once.
  function post(message: ToPage<Out>): void {
    if (!ready) return;
    outbox.push(message);
    // A reply ends its batch, so that the page has taken it in before it sees later news.
    if (message.type === "reply") flush();
    else if (message.type === "output" && canWait(message.output)) gather(message.output);
    else queueMicrotask(flush);
  }

  async function receive(message: FromPage<In>): Promise<void> {
    switch (message.type) {
      case "ready":
        ready = true;
        post({ type: "output", output: { type: "status", status: core.status } });
        options.onReady();
        break;
      case "intent":
        post({ type: "reply", id: message.id, reply: replyOf(() => intend(core, message.intent)) });
        break;
      case "query":
        post({ type: "reply", id: message.id, reply: await ask(core, message.query).catch(errorReply) });
        break;
      case "own":
        await options.onMessage(message.message);
    }
  }

  const subscriptions = vscode.Disposable.from(
    webview.onDidReceiveMessage((message: FromPage<In>) => {
      receive(message).catch((error: unknown) => vscode.window.showErrorMessage(plain(messageOf(error))));
    }),
    core.onOutput((output) => {
      if (isForPages(output) && (options.wants?.(output) ?? true)) post({ type: "output", output });
    }),
  );

  const dist = vscode.Uri.joinPath(context.extensionUri, "dist");
  webview.options = { ...webview.options, enableScripts: true, enableCommandUris: false, localResourceRoots: [dist] };
  webview.html = pageHtml(webview, dist, options);

  return {
    post(message) {
      post({ type: "own", message });
    },
    dispose() {
      ready = false;
      subscriptions.dispose();
    },
  };
}

function isForPages(output: Output): output is PageOutput {
  return PAGE_OUTPUTS.has(output.type);
}

/** Drawing an unasked call at once would take the processor from Hermes, which is just reading the answer. */
function canWait(output: PageOutput): boolean {
  if (output.type === "item") return output.item.body.type === "call" && !output.item.body.call.card;
  return output.type === "append" || (output.type === "stale" && output.what === "activity");
}

function intend(core: Core, intent: Intent): Reply | null {
  intending = true;
  try {
    const refusal = core.send({ type: "intent", intent }).find((output) => output.type === "refused");
    return refusal ? { type: "error", message: refusal.message } : null;
  } finally {
    intending = false;
  }
}

async function ask(core: Core, query: Query): Promise<Reply> {
  if (query.type === "profilePhone") throw new Error("A page can't read the phone's settings.");
  return core.request(query);
}

function replyOf(work: () => Reply | null): Reply | null {
  try {
    return work();
  } catch (error) {
    return errorReply(error);
  }
}

function errorReply(error: unknown): Reply {
  return { type: "error", message: messageOf(error) };
}
