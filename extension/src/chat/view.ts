// The side bar's view: which chat it shows, and what its page asks for.

import * as vscode from "vscode";
import type { Choice, WaitingCard } from "../generated/core";
import { type Page, servePage } from "../page";
import type { Services } from "../services";
import type { Draft, FromChat, Timeline, ToChat } from "../shared/chat";
import { messageOf } from "../shared/words";
import { CardNotification } from "./attention";
import { findFiles, readContext, selectionLabel } from "./context";
import { CurrentChat } from "./current";
import { openDiff } from "./diffs";
import { Drafts } from "./drafts";
import { openPath } from "./paths";
import { advanceUndo } from "./undo";

export const VIEW = "hermes.chat";
/** How many items the page gets at first. It asks for earlier ones itself. */
const FIRST_ITEMS = 40;
const KEY_REPEAT_MS = 700;
/** The page has the processor to itself for this long before Hermes is started for it. */
const DRAWING_MS = 300;

/** What the page may run, besides the steps that a failed agent offers. */
const PAGE_COMMANDS = new Set([
  "hermes.newChat",
  "hermes.chooseMode",
  "hermes.chooseModel",
  "hermes.setUpModel",
  "hermes.addToChat",
  "hermes.getStarted",
]);

const shown = new vscode.EventEmitter<string>();

/** Fires with a chat's id when it comes into view. */
export const onChatInView = shown.event;

export class ChatView implements vscode.WebviewViewProvider, vscode.Disposable {
  readonly #services: Services;
  readonly #notification = new CardNotification();
  readonly #current: CurrentChat;
  readonly #drafts: Drafts;
  readonly #subscriptions: vscode.Disposable;
  #view: vscode.WebviewView | undefined;
  /** Set once the page listens. */
  #page: Page<ToChat> | undefined;
  /** What was meant for a page that was still loading. */
  #held: ToChat[] = [];
  #selection: string | undefined;
  #lastAnswer = 0;
  #opening: NodeJS.Timeout | undefined;

  constructor(services: Services) {
    this.#services = services;
    const { core, agent } = services;
    this.#current = new CurrentChat(services);
    this.#drafts = new Drafts(services);
    this.#subscriptions = vscode.Disposable.from(
      this.#drafts,
      this.#notification,
      core.onOutput((output) => {
        if (output.type === "status") this.#callAttention(output.status.waiting);
        if (output.type === "stale" && output.what === "timeline") this.#postTimeline();
      }),
      core.onReset(this.#postTimeline.bind(this, undefined)),
      agent.onChange(this.#postAgent, this),
      vscode.window.onDidChangeTextEditorSelection(this.#postSelection, this),
      vscode.window.onDidChangeActiveTextEditor(this.#postSelection, this),
    );
  }

  get chat(): string {
    return this.#current.id;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.#view = view;
    const page: Page<ToChat> = servePage<FromChat, ToChat>(this.#services, view.webview, {
      name: "chat",
      title: "Hermes chat",
      wants: (output) => !("chat" in output) || output.chat === this.chat,
      onMessage: (message) => this.#receive(message),
      onReady: () => {
        this.#page = page;
        this.#selection = undefined;
        this.#postSelection();
        void this.#select(this.chat).finally(() => {
          for (const message of this.#held.splice(0)) page.post(message);
        });
      },
    });
    // The chat's journal is read while the window loads the page.
    setImmediate(() => void this.#readJournal(this.chat));
    view.onDidChangeVisibility(() => {
      this.#callAttention();
    });
    view.onDidDispose(() => {
      page.dispose();
      this.#view = this.#page = undefined;
      this.#callAttention();
    });
  }

  /** Brings the view to the front, and hands its page a message. */
  async tell(message: ToChat): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (this.#page) this.#page.post(message);
    else this.#held.push(message);
  }

  async newChat(): Promise<void> {
    if (this.#current.isUsed(this.chat)) await this.#select(this.#current.unused());
    await this.tell({ type: "compose" });
  }

  attach(context: Draft["context"]): Promise<void> {
    return this.tell({ type: "draft", chat: this.chat, draft: { text: "", context } });
  }

  async reveal(chat: string, item: number): Promise<void> {
    await this.#select(chat, item);
    await this.tell({ type: "reveal", item });
  }

  /** The oldest card of the chat in view, or else of any chat. */
  async revealWaiting(): Promise<void> {
    const { waiting } = this.#services.core.status;
    const card = waiting.find(({ chat }) => chat === this.chat) ?? waiting[0];
    if (card) await this.reveal(card.chat, card.item);
  }

  /** A card that the user can't see is shown, not answered. */
  async answer(choice: Choice): Promise<void> {
    // A key that is held down must not go on to the next card.
    const repeated = Date.now() - this.#lastAnswer < KEY_REPEAT_MS;
    this.#lastAnswer = Date.now();
    if (repeated) return;
    const inSight = this.#services.core.status.waiting.some((card) => this.#shows(card));
    if (inSight) this.#page?.post({ type: "answer", choice });
    else await this.revealWaiting();
  }

  dispose(): void {
    clearTimeout(this.#opening);
    this.#subscriptions.dispose();
  }

  async #receive(message: FromChat): Promise<void> {
    const { agent } = this.#services;
    switch (message.type) {
      case "send":
        return this.#send(message.chat, message.draft);
      case "keep":
        this.#drafts.keep(message.chat, message.draft);
        return;
      case "stop":
      case "resume":
        agent[message.type](message.chat);
        return;
      case "unqueue":
        agent.unqueue(message.chat, message.id);
        return;
      case "editQueued":
        this.#editQueued(message.chat, message.id);
        return;
      case "show":
        if (message.item === undefined) await this.#select(message.chat);
        else await this.reveal(message.chat, message.item);
        return;
      case "delete":
        return this.#delete(message.chat);
      case "findFiles":
        this.#page?.post({ type: "files", query: message.query, files: await findFiles(message.query) });
        return;
      case "openPath":
        return openPath(message.path);
      case "openDiff":
        return openDiff(this.#services, message);
      case "undo": {
        const progress = await advanceUndo(this.#services.undo, message.target, message.choices);
        this.#page?.post({ type: "undoProgress", target: message.target, progress });
        return;
      }
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "command": {
        const offered = agent.state.type === "failed" && agent.state.steps.some((s) => s.command === message.command);
        if (offered || PAGE_COMMANDS.has(message.command)) await vscode.commands.executeCommand(message.command);
      }
    }
  }

  async #send(chat: string, draft: Draft): Promise<void> {
    this.#drafts.noteSent(chat, draft.text);
    try {
      this.#services.agent.prompt(chat, { text: draft.text, attachments: await readContext(draft.context) });
    } catch (error) {
      this.#page?.post({ type: "draft", chat, draft, problem: messageOf(error) });
    }
  }

  #editQueued(chat: string, id: number): void {
    const message = this.#services.agent.unqueue(chat, id);
    if (message) this.#page?.post({ type: "draft", chat, draft: { text: message.text, context: message.attachments } });
  }

  async #delete(chat: string): Promise<void> {
    const { agent, core } = this.#services;
    this.#drafts.forget(chat);
    this.#current.forget(chat);
    agent.close(chat);
    core.send({ type: "intent", intent: { type: "deleteChat", chat } });
    if (chat === this.chat) await this.#select(this.#current.unused());
  }

  async #select(chat: string, item?: number): Promise<void> {
    this.#current.id = chat;
    shown.fire(chat);
    await this.#readJournal(chat);
    if (chat !== this.chat) return;
    this.#postTimeline(item);
    void this.#drafts.open(chat).then(({ draft, sent }) => this.#page?.post({ type: "kept", chat, draft, sent }));
    this.#postAgent();
    this.#callAttention();
    clearTimeout(this.#opening);
    this.#opening = setTimeout(() => {
      this.#services.agent.open(chat);
    }, DRAWING_MS);
  }

  /** A slice at a time, so that a long chat holds nothing up. The next query reports a failure. */
  async #readJournal(chat: string): Promise<void> {
    await this.#services.core.request({ type: "timeline", chat, before: null, limit: 0 }).catch(() => undefined);
  }

  #timeline(before: number | null): Timeline {
    return this.#services.core.ask({ type: "timeline", chat: this.chat, before, limit: FIRST_ITEMS });
  }

  /** The chat's end, or the stretch around `item` if that lies further back. */
  #postTimeline(item?: number): void {
    if (!this.#page) return;
    const end = this.#timeline(null);
    const latest = item === undefined || item >= (end.items[0]?.id ?? 0);
    const timeline = latest ? end : this.#timeline(item + FIRST_ITEMS / 2);
    this.#page.post({ type: "timeline", chat: this.chat, timeline, latest });
  }

  #postAgent(): void {
    const { agent } = this.#services;
    this.#page?.post({ type: "agent", agent: agent.state, state: agent.chatState(this.chat) });
  }

  #postSelection(): void {
    const label = selectionLabel();
    if (label !== this.#selection) this.#page?.post({ type: "selection", label });
    this.#selection = label;
  }

  #shows(card: WaitingCard): boolean {
    return this.#view?.visible === true && card.chat === this.chat;
  }

  #callAttention(waiting = this.#services.core.status.waiting): void {
    const value = waiting.length;
    const tooltip = value === 1 ? "1 card waits for your answer" : `${String(value)} cards wait for your answer`;
    // VS Code keeps a webview's old badge when it is given `undefined`, but hides one that counts nothing.
    if (this.#view && value !== (this.#view.badge?.value ?? 0)) this.#view.badge = { value, tooltip };
    this.#notification.show(waiting.filter((card) => !this.#shows(card)));
    void vscode.commands.executeCommand("setContext", "hermes.cardWaiting", value > 0);
  }
}
