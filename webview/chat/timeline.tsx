// The scrolling conversation. It is laid out from the bottom, so it follows new text with no script.

import { useSignal, useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MODES } from "../../extension/src/shared/words";
import { Button, Icon } from "../shared/controls";
import { cardsInSight, shortcutTarget } from "./card";
import { Entries } from "./entry";
import { entries, hasEarlier, isLatest, lastPrompt, loadEarlier, trim } from "./items";
import { agent, bridge, busy, chat, running, screen, waitingHere } from "./state";

/** Within this many pixels of an edge counts as being there. */
const NEAR = 40;
const CARD_MARGIN = 12;

export function Timeline(): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const away = useSignal(false);
  const promptId = lastPrompt.value?.id;

  function toEnd(): void {
    if (!isLatest.value) bridge.post({ type: "show", chat: chat.value });
    scroller.current?.scrollTo({ top: 0 });
  }

  function onScroll({ currentTarget: box }: { currentTarget: HTMLElement }): void {
    away.value = box.scrollTop < -NEAR;
    const above = box.scrollHeight - box.clientHeight + box.scrollTop;
    if (hasEarlier.value && above < box.clientHeight / 2) loadEarlier();
  }

  useLayoutEffect(() => scroller.current?.scrollTo({ top: 0 }), [chat.value, promptId, isLatest.value]);
  useSignalEffect(() => {
    if (entries.value.length > 0 && !away.value) trim();
  });

  return (
    <div class="timeline">
      <div ref={scroller} class="scroller" role="region" aria-label="Conversation" tabIndex={0} onScroll={onScroll}>
        <div class="entries" key={chat.value}>
          {hasEarlier.value && (
            <Button kind="link" onClick={loadEarlier}>
              Show earlier messages
            </Button>
          )}
          <Welcome />
          <Entries parent={null} />
          <Activity />
        </div>
      </div>
      <Pointer away={away.value || !isLatest.value} toEnd={toEnd} />
    </div>
  );
}

/** Leads to a card that is off the screen, or else back to the chat's end. */
function Pointer({ away, toEnd }: { away: boolean; toEnd: () => void }): VNode | null {
  const unseen = waitingHere.value.filter(({ item }) => !cardsInSight.value.includes(item));
  const [first] = unseen;
  if (first) {
    const show = (): void => showCall(first.item);
    return (
      <div class="pointer waiting">
        <Button kind="primary" icon="shield" onClick={show}>
          {unseen.length === 1 ? "1 card waits" : `${unseen.length} cards wait`}
        </Button>
      </div>
    );
  }
  return away && cardsInSight.value.length === 0 ? (
    <div class="pointer">
      <Button icon="arrow-down" onClick={toEnd}>
        Latest
      </Button>
    </div>
  ) : null;
}

function Welcome(): VNode | null {
  if (!bridge.status.value || entries.value.length > 0 || busy.value) return null;
  const { mode, coverage } = bridge.status.value;
  return (
    <div class="welcome">
      <Icon name="shield" />
      <h2>Work with Hermes</h2>
      {coverage !== "partial" && <p>Every read, edit, command and tool call passes the gate before it runs.</p>}
      <p>
        <strong>{MODES[mode].name}:</strong> {MODES[mode].meaning}
      </p>
      <p>
        Type <kbd>@</kbd> to attach a file, or <kbd>/</kbd> for commands.
      </p>
      <Button kind="link" onClick={running("hermes.getStarted")}>
        Get started
      </Button>
    </div>
  );
}

function Activity(): VNode | null {
  const starting = agent.value.type === "starting";
  if (!isLatest.value || waitingHere.value.length > 0 || !busy.value) return null;
  return (
    <p class="activity with-icon">
      <Icon name="loading" spin />
      {starting ? "Starting Hermes…" : "Working…"}
    </p>
  );
}

/** The focus goes to the call itself and not to a button, so that no key answers a card by accident. */
function focusCall(item: number): boolean {
  const call = document.querySelector<HTMLElement>(`[data-item="${item}"]`);
  const scroller = call?.closest(".scroller");
  if (!call || !scroller) return false;
  const card = call.querySelector<HTMLElement>(".card");
  // Not `scrollIntoView`, which also scrolls the frames around the page. A card's buttons are at its end.
  const room = card ? CARD_MARGIN : (scroller.clientHeight - call.clientHeight) / 2;
  scroller.scrollTop += call.getBoundingClientRect().bottom + room - scroller.getBoundingClientRect().bottom;
  (card ?? call).focus({ preventScroll: true });
  return true;
}

function showCall(item: number): void {
  if (screen.value !== "chat" || !focusCall(item)) bridge.post({ type: "show", chat: chat.value, item });
}

bridge.onMessage((message) => {
  if (message.type === "reveal") {
    screen.value = "chat";
    // After the timeline that came with it is drawn.
    setTimeout(focusCall, 0, message.item);
  } else if (message.type === "answer" && shortcutTarget() === undefined && waitingHere.value[0]) {
    showCall(waitingHere.value[0].item);
  }
});
