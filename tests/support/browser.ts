// Chromium, kept on loopback, and the webviews inside its pages.

import type { BrowserContext, FrameLocator, LaunchOptions, Page } from "@playwright/test";
import type { AxeResults } from "axe-core";
import { readFileSync } from "node:fs";
import { nodeScript } from "../../extension/scripts/paths";
import { chromium } from "../../extension/scripts/tools";
import { until } from "./net";

export const launchOptions = (): LaunchOptions => ({
  executablePath: chromium(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});

/** Collects the addresses outside loopback that the context's pages ask for. None of them resolves. */
export function watchOutsideRequests(context: BrowserContext): string[] {
  const outside: string[] = [];
  context.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    // A webview's own files carry this name, and its service worker answers for them.
    const local = hostname === "127.0.0.1" || hostname.endsWith(".vscode-resource.vscode-cdn.net");
    if (protocol.startsWith("http") && !local) outside.push(request.url());
  });
  return outside;
}

/** Waits for the webview whose page has something that matches `selector`. */
export function webview(page: Page, selector: string): Promise<FrameLocator> {
  return until(`a webview with ${selector}`, async () => {
    const names = await page.locator("iframe.webview").evaluateAll((all) => all.map((one) => one.getAttribute("name")));
    for (const name of names) {
      const frame = page.frameLocator(`iframe.webview[name="${name ?? ""}"]`).frameLocator("#active-frame");
      const matches = frame.locator(selector).count();
      if ((await matches.catch(() => 0)) > 0) return frame;
    }
    return undefined;
  });
}

/** What axe-core finds against WCAG 2.1 AA in a webview, a line for each element. */
export async function accessibilityViolations(frame: FrameLocator): Promise<string[]> {
  const inner = await (await frame.locator("html").elementHandle()).ownerFrame();
  if (!inner) throw new Error("The webview has no page");
  await inner.evaluate(readFileSync(nodeScript("axe-core/axe.min.js"), "utf8"));
  const options = {
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    resultTypes: ["violations"],
    preload: false,
  };
  const { violations } = await inner.evaluate<AxeResults>(`axe.run(document.body, ${JSON.stringify(options)})`);
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary ?? ""}`));
}
