const vscode = require("vscode");

const PAGE = `<!doctype html><html lang="en"><title>Floor</title><textarea aria-label="Message"></textarea>`;

exports.activate = (context) => {
  const resolveWebviewView = ({ webview }) => {
    webview.options = { enableScripts: true };
    webview.html = PAGE;
  };
  context.subscriptions.push(vscode.window.registerWebviewViewProvider("floor.view", { resolveWebviewView }));
};
