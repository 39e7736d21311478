// The message box, with the queue above it and the pickers below.

import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MODES } from "../../extension/src/shared/words";
import { Button, Icon, IconButton } from "../shared/controls";
import { attachImage, box, context, edit, focusComposer, recall, send, text } from "./draft";
import { bridge, busy, chat, chatState, posting, running, selection } from "./state";
import { accept, active, caret, handleKey, suggestions } from "./suggest";

export function Composer(): VNode {
  return (
    <div class="composer">
      <Queue />
      <div class="box">
        <Suggestions />
        <Context />
        <Field />
        <div class="row">
          <Pickers />
          <Usage />
          <Actions />
        </div>
      </div>
    </div>
  );
}

function Field(): VNode {
  const listed = suggestions.value.length > 0;
  return (
    <textarea
      ref={box}
      rows={1}
      aria-label="Message to Hermes"
      aria-autocomplete="list"
      aria-controls={listed ? "suggestions" : undefined}
      aria-activedescendant={listed ? `suggestion-${active.value}` : undefined}
      placeholder={busy.value ? "Queue a message" : "Ask Hermes"}
      value={text.value}
      onInput={({ currentTarget }) => {
        edit({ text: currentTarget.value });
        caret.value = currentTarget.selectionStart;
      }}
      onBlur={() => (caret.value = undefined)}
      onKeyDown={onKeyDown}
      onPaste={onPaste}
    />
  );
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.isComposing || event.shiftKey || event.altKey) return;
  if (handleKey(event.key)) {
    event.stopPropagation();
  } else if (event.key === "Enter") {
    send();
  } else if (!browse(event.key)) {
    return;
  }
  event.preventDefault();
}

/** Up on the first line and Down on the last go through the messages that were sent. */
function browse(key: string): boolean {
  const at = box.current?.selectionStart ?? 0;
  if (key === "ArrowUp") return !text.value.slice(0, at).includes("\n") && recall(1);
  return key === "ArrowDown" && !text.value.slice(at).includes("\n") && recall(-1);
}

function onPaste({ clipboardData }: ClipboardEvent): void {
  // Text copied from a document often comes with a picture of itself.
  if (clipboardData && !clipboardData.getData("text/plain")) [...clipboardData.files].forEach(attachImage);
}

function Suggestions(): VNode | null {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => list.current?.children[active.value]?.scrollIntoView({ block: "nearest" }));
  if (suggestions.value.length === 0) return null;
  return (
    <ul ref={list} id="suggestions" class="suggestions" role="listbox" aria-label="Suggestions">
      {suggestions.value.map((suggestion, index) => (
        <li
          key={suggestion.word}
          id={`suggestion-${index}`}
          role="option"
          aria-selected={index === active.value}
          onMouseDown={(event) => {
            event.preventDefault();
            accept(suggestion);
          }}
        >
          {suggestion.label} <span>{suggestion.detail}</span>
        </li>
      ))}
    </ul>
  );
}

function Context(): VNode | null {
  const offered = context.value.some(({ label }) => label === selection.value) ? undefined : selection.value;
  if (context.value.length === 0 && !offered) return null;
  return (
    <ul class="chips" aria-label="Context">
      {context.value.map((entry, index) => (
        <li key={index} class="chip">
          {entry.type === "image" ? (
            <img alt="" src={`data:${entry.mimeType};base64,${entry.base64}`} />
          ) : (
            <Icon name={entry.type === "file" ? "file" : "selection"} />
          )}
          <span title={entry.label}>{entry.label}</span>
          <IconButton
            icon="close"
            label={`Remove ${entry.label}`}
            removes
            onClick={() => {
              edit({ context: context.value.toSpliced(index, 1) });
              focusComposer();
            }}
          />
        </li>
      ))}
      {offered && (
        <li>
          <button
            type="button"
            class="chip offered"
            aria-label={`Attach the selection ${offered}`}
            onClick={running("hermes.addToChat")}
          >
            <Icon name="add" />
            <span>{offered}</span>
          </button>
        </li>
      )}
    </ul>
  );
}

function Queue(): VNode | null {
  const queue = chatState.value?.queue ?? [];
  if (queue.length === 0) return null;
  const firstHeld = queue.find(({ held }) => held);
  return (
    <ul class="queue" aria-label="Queued messages">
      {queue.map(({ id, text, attachments, held }) => {
        const summary = [text, ...attachments].filter(Boolean).join(" · ");
        return (
          <li key={id} class="row">
            <Icon name={held ? "debug-pause" : "clock"} label={held ? "Held" : "Queued"} />
            <span title={summary}>{summary}</span>
            {id === firstHeld?.id && (
              <Button kind="link" onClick={posting({ type: "resume", chat: chat.value })}>
                Send now
              </Button>
            )}
            <IconButton
              icon="edit"
              label="Edit the queued message"
              removes
              onClick={posting({ type: "editQueued", chat: chat.value, id })}
            />
            <IconButton
              icon="close"
              label="Remove from the queue"
              removes
              onClick={posting({ type: "unqueue", chat: chat.value, id })}
            />
          </li>
        );
      })}
    </ul>
  );
}

function Pickers(): VNode {
  const mode = bridge.status.value?.mode;
  const state = chatState.value;
  const model = state?.models.find(({ id }) => id === state.model)?.name ?? state?.model;
  return (
    <div class="pickers">
      {mode && (
        <button
          type="button"
          class={`picker mode ${mode}`}
          aria-label={`Permission mode: ${MODES[mode].name}`}
          title={MODES[mode].meaning}
          onClick={running("hermes.chooseMode")}
        >
          <Icon name={MODES[mode].icon} />
          <span>{MODES[mode].name}</span>
          <Icon name="chevron-down" />
        </button>
      )}
      {model && (
        <button
          type="button"
          class="picker"
          aria-label={`Model: ${model}`}
          title={model}
          onClick={running("hermes.chooseModel")}
        >
          <span>{model}</span>
          <Icon name="chevron-down" />
        </button>
      )}
    </div>
  );
}

function Usage(): VNode | null {
  const usage = chatState.value?.usage;
  if (!usage?.size) return null;
  const percent = Math.min(100, Math.round((100 * usage.used) / usage.size));
  const label = `Context: ${usage.used.toLocaleString("en")} of ${usage.size.toLocaleString("en")} tokens`;
  return (
    <span class="usage" role="meter" aria-valuenow={percent} aria-label={label} title={label}>
      <span class="ring" style={{ "--used": `${percent}%` }} />
      <span class="figure">{percent}%</span>
    </span>
  );
}

function Actions(): VNode {
  const empty = !text.value.trim() && context.value.length === 0;
  const then = (action: () => void) => (): void => {
    action();
    focusComposer();
  };
  return (
    <>
      {!(busy.value && empty) && (
        <IconButton icon="send" label={busy.value ? "Queue" : "Send"} disabled={empty} onClick={then(send)} />
      )}
      {busy.value && (
        <IconButton icon="stop-circle" label="Stop" onClick={then(posting({ type: "stop", chat: chat.value }))} />
      )}
    </>
  );
}
