// The chat: its view in the side bar, and its commands.

import * as vscode from "vscode";
import type { Choice } from "../generated/core";
import type { Agent, Services } from "../services";
import { CHOICES } from "../shared/words";
import { followWalkthrough, openWalkthrough } from "../walkthrough";
import { editorContext, mention } from "./context";
import { serveDiffs } from "./diffs";
import { ChatView, VIEW } from "./view";

export { onChatInView } from "./view";

export function registerChat(services: Services): void {
  const { context, agent } = services;
  const view = new ChatView(services);

  const commands: Record<string, (...args: never[]) => unknown> = {
    focusChat: () => view.tell({ type: "compose" }),
    newChat: () => view.newChat(),
    listChats: () => view.tell({ type: "listChats" }),
    undo: () => view.tell({ type: "undoLatest" }),
    currentChat: () => view.chat,
    stop: () => {
      agent.stop(view.chat);
    },
    chooseModel: () => chooseModel(agent, view.chat),
    addToChat: () => view.attach(editorContext()),
    addFileToChat: (uri: vscode.Uri, selected: vscode.Uri[] = [uri]) => view.attach(selected.map(mention)),
    revealCall: (chat: string, item: number) => view.reveal(chat, item),
    showWaitingCard: () => view.revealWaiting(),
    getStarted: () => openWalkthrough(services),
  };
  for (const choice of Object.keys(CHOICES) as Choice[]) commands[choice] = () => view.answer(choice);

  context.subscriptions.push(
    view,
    followWalkthrough(services, () => view.chat),
    serveDiffs(services),
    vscode.window.registerWebviewViewProvider(VIEW, view, { webviewOptions: { retainContextWhenHidden: true } }),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`hermes.${name}`, run)),
  );
}

async function chooseModel(agent: Agent, chat: string): Promise<void> {
  const { models, model } = agent.chatState(chat);
  const items = models.map(({ id, name }) => ({ id, label: name, description: id === model ? "current" : "" }));
  const setUp = { id: undefined, label: "$(add) Set up a model…" };
  const picked = await vscode.window.showQuickPick([...items, setUp], { placeHolder: "Choose this chat's model" });
  if (picked === setUp) await vscode.commands.executeCommand("hermes.setUpModel");
  else if (picked?.id && picked.id !== model) await agent.setModel(chat, picked.id);
}
