// A page's document. It can run its own bundle and nothing else, and it can't reach the network.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";

export interface Document {
  /** The bundle's name: `chat` loads `dist/chat.js` and `dist/chat.css`. */
  readonly name: string;
  readonly title: string;
  /** The sources that the page may put in an iframe. */
  readonly frames?: readonly string[];
}

export function pageHtml(webview: vscode.Webview, dist: vscode.Uri, { name, title, frames = [] }: Document): string {
  const nonce = randomUUID();
  const read = (extension: string): string =>
    readFileSync(vscode.Uri.joinPath(dist, `${name}.${extension}`).fsPath, "utf8");
  // The bundle travels with the document, since each fetch is a round trip through the window to the extension's
  // machine. The bundler has escaped `</script`, which leaves `<!--`.
  const script = read("js").replaceAll("<!--", "\\x3C!--");
  const style = read("css").replaceAll('url("./', () => `url("${webview.asWebviewUri(dist).toString()}/`);
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    `font-src ${webview.cspSource}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(frames.length > 0 ? [`frame-src ${frames.join(" ")}`] : []),
  ];
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style nonce="${nonce}">${style}</style>
</head>
<body><div id="root"></div><script nonce="${nonce}">${script}</script></body>
</html>`;
}
