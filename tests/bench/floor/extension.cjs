const vscode = require("vscode");

// A click goes to the extension, which answers with the time. The page shows that answer as a card.
const PAGE = `<!doctype html><textarea></textarea><button>Echo</button><script>
  const host = acquireVsCodeApi();
  document.querySelector("button").onclick = () => host.postMessage(0);
  onmessage = ({ data }) => document.body.insertAdjacentHTML("beforeend", '<p class="card">' + data);
</script>`;

exports.activate = (context) => {
  const resolveWebviewView = ({ webview }) => {
    webview.options = { enableScripts: true };
    webview.html = PAGE;
    webview.onDidReceiveMessage(() => webview.postMessage(Date.now()));
  };
  context.subscriptions.push(vscode.window.registerWebviewViewProvider("floor.view", { resolveWebviewView }));
};
