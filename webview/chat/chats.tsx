// The workspace's chats: search, switch, rename and delete.

import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ChatSummary } from "../../extension/src/generated/core";
import { Button, IconButton } from "../shared/controls";
import { formatTime } from "../shared/time";
import { compose } from "./draft";
import { bridge, chat, chats, intend, report } from "./state";

const MAX_ROWS = 200;

export function Count({ cards }: { cards: number }): VNode | null {
  return cards > 0 ? (
    <span class="count">
      {cards}
      <span class="visually-hidden"> waiting</span>
    </span>
  ) : null;
}

export function ChatList(): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [search, setSearch] = useState("");
  const [found, setFound] = useState(chats.value);
  const toSearch = (): void => field.current?.focus();

  useLayoutEffect(toSearch, []);
  useEffect(() => {
    bridge.ask({ type: "chats", search }).then((reply) => {
      // A long search can be overtaken by a later one.
      if (field.current?.value === search) setFound(reply.chats);
    }, report);
  }, [search, chats.value]);

  return (
    <div
      class="chat-list"
      onKeyDown={({ key }) => {
        if (key === "Escape") compose();
      }}
    >
      <input
        ref={field}
        type="search"
        aria-label="Search chats"
        placeholder="Search titles, messages and calls"
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      <ul aria-label="Chats">
        {found.slice(0, MAX_ROWS).map((summary) => (
          <Row key={summary.id} summary={summary} onDone={toSearch} />
        ))}
      </ul>
      <p class="muted" role="status">
        {found.length === 0 && (search ? "No chat holds these words." : "No chats yet.")}
        {found.length > MAX_ROWS && "Search to find older chats."}
      </p>
    </div>
  );
}

function Row({ summary: { id, title, updated }, onDone }: { summary: ChatSummary; onDone: () => void }): VNode {
  const row = useRef<HTMLLIElement>(null);
  const [step, setStep] = useState<"rename" | "delete">();
  const name = title || "New chat";
  const begin = (next: typeof step) => (): void => setStep(next);
  const finish = (action?: () => void) => (): void => {
    action?.();
    setStep(undefined);
    onDone();
  };

  useLayoutEffect(() => {
    if (step === "rename") row.current?.querySelector("input")?.select();
    if (step) row.current?.querySelector<HTMLElement>("input, button:last-child")?.focus();
  }, [step]);

  if (step === "rename") {
    const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
      if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
      if (event.key === "Escape") event.currentTarget.value = title;
      event.stopPropagation();
      onDone();
    };
    // Whatever takes the focus away keeps the new title, as in the Explorer.
    const onBlur = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
      const typed = currentTarget.value.trim();
      if (typed && typed !== title) intend({ type: "renameChat", chat: id, title: typed });
      setStep(undefined);
    };
    return (
      <li ref={row} class="row">
        <input type="text" aria-label="Chat title" defaultValue={title} onKeyDown={onKeyDown} onBlur={onBlur} />
      </li>
    );
  }
  if (step === "delete") {
    const remove = (): void => bridge.post({ type: "delete", chat: id });
    return (
      <li ref={row} class="row">
        <span class="question">Delete “{name}” and its grants?</span>
        <Button kind="primary" onClick={finish(remove)}>
          Delete
        </Button>
        <Button onClick={finish()}>Cancel</Button>
      </li>
    );
  }
  const open = (): void => {
    bridge.post({ type: "show", chat: id });
    compose();
  };
  return (
    <li class="row" aria-current={id === chat.value}>
      <button type="button" class="open" onClick={open}>
        <span class="name">{name}</span>
        <span class="when">{formatTime(updated)}</span>
      </button>
      <Count cards={bridge.status.value?.waiting.filter((card) => card.chat === id).length ?? 0} />
      <IconButton icon="edit" label={`Rename ${name}`} onClick={begin("rename")} />
      <IconButton icon="trash" label={`Delete ${name}`} onClick={begin("delete")} />
    </li>
  );
}
