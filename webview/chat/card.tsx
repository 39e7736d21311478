// The question that the agent waits on.

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CallView, Card as Question, Choice, Delivery } from "../../extension/src/generated/core";
import { CHOICES } from "../../extension/src/shared/words";
import { Button, Icon } from "../shared/controls";
import { BriefProse, Prose } from "../shared/prose";
import { focusComposer } from "./draft";
import { useHeldStill, useSettled } from "./guard";
import { noteOn, setNote } from "./notes";
import { iconOf, Request } from "./request";
import { isFromProcess, RunUnconfined, Unconfined } from "./sandbox";
import { bridge, chat, intend } from "./state";

const URGENT_SECONDS = 20;
const LIFTED = "I have lifted the sandbox for this command. Run it again, unchanged.";

/** The cards whose buttons are on the screen. */
export const cardsInSight = signal<readonly number[]>([]);

/** The card that a shortcut answers: the one with the focus, or else the first on the screen. */
export function shortcutTarget(): number | undefined {
  const focused = Number(document.activeElement?.closest<HTMLElement>(".card")?.dataset.card);
  return cardsInSight.value.includes(focused) ? focused : cardsInSight.value[0];
}

export function Card({ item, call, card }: { item: number; call: CallView; card: Question }): VNode {
  const section = useRef<HTMLElement>(null);
  const buttons = useRef<HTMLDivElement>(null);
  const settled = useSettled(buttons, card.revision);
  useHeldStill(buttons);
  const [exact, setExact] = useState(false);
  const note = noteOn(item);
  const primary: Choice = card.irreversible ? "rejectOnce" : "allowOnce";
  const id = `card-${item}`;
  const scopes = scopesOf(card, exact).map((scope, index) => ({ ...scope, id: `${id}-scope-${index}` }));

  function answer(choice: Choice, said = note?.trim() ?? ""): void {
    if (!settled || !card.choices.includes(choice)) return;
    intend({ type: "answer", chat: chat.value, item, revision: card.revision, choice, exact, note: said || null });
  }

  /** A process can't leave the sandbox, so its command must start anew. */
  const startOver = (): void => answer("rejectOnce", [LIFTED, note?.trim()].filter(Boolean).join(" "));

  useLayoutEffect(() =>
    bridge.onMessage((message) => {
      if (message.type === "answer" && shortcutTarget() === item) answer(message.choice);
    }),
  );

  useLayoutEffect(() => {
    const element = section.current;
    if (!element || !buttons.current) return undefined;
    const mark = (inSight: boolean): void => {
      const others = cardsInSight.value.filter((other) => other !== item);
      cardsInSight.value = inSight ? [...others, item].sort((a, b) => a - b) : others;
    };
    const observer = new IntersectionObserver((changes) => mark(changes.at(-1)?.isIntersecting ?? false));
    observer.observe(buttons.current);
    return () => {
      observer.disconnect();
      mark(false);
      // Never to the next card, which a repeated key would answer.
      if (document.hasFocus() && element.contains(document.activeElement)) focusComposer();
    };
  }, [item]);

  return (
    <section
      ref={section}
      class={card.irreversible ? "card irreversible" : "card"}
      data-card={item}
      role="group"
      tabIndex={-1}
      aria-label={`Permission needed: ${call.title}`}
      aria-describedby={`${id}-request`}
    >
      <div class="row head">
        <Icon name={iconOf(call)} />
        <h2>{call.title}</h2>
        <TimeLeft deadline={card.deadline} />
      </div>
      <div class="stack" id={`${id}-request`}>
        <Request call={call} item={item} />
        <Unconfined call={call} />
        <Why call={call} irreversible={card.irreversible} />
      </div>
      {isFromProcess(call) && <p class="muted">It is paused. If you allow this, it goes on from where it was.</p>}
      {card.remarks.map((remark) => (
        <p key={remark} class="remark with-icon" role="status">
          <Icon name="info" />
          <Prose text={remark} />
        </p>
      ))}
      {card.phone && <PhoneLine delivery={card.phone} />}
      {note !== undefined && <NoteField item={item} note={note} onSubmit={() => answer("rejectOnce")} />}
      <div class="answers" ref={buttons}>
        {card.choices.map((choice) => (
          <Button
            key={choice}
            kind={choice === primary ? "primary" : "secondary"}
            aria-disabled={!settled}
            aria-describedby={scopes.find(({ choices }) => choices.includes(choice))?.id}
            onClick={() => answer(choice)}
          >
            {CHOICES[choice]}
          </Button>
        ))}
      </div>
      <div class="scopes">
        {scopes.map(({ id, choices, words }) => (
          <p key={id} id={id}>
            {choices.map((choice) => CHOICES[choice]).join(" or ")}: <BriefProse text={words} />
          </p>
        ))}
      </div>
      <div class="options">
        {scopes.length > 0 && (
          <label>
            <input type="checkbox" checked={exact} onChange={() => setExact(!exact)} />
            Only this exact request
          </label>
        )}
        {note === undefined && (
          <Button kind="link" onClick={() => setNote(item, "")}>
            Add a note
          </Button>
        )}
        <RunUnconfined call={call} disabled={!settled} then={isFromProcess(call) ? startOver : undefined} />
      </div>
    </section>
  );
}

function Why({ call, irreversible }: { call: CallView; irreversible: boolean }): VNode {
  const reason = why(call);
  const warning = irreversible && !reason.includes("can't be undone") ? " It can't be undone." : "";
  return (
    <p class="why with-icon">
      <Icon name={irreversible ? "warning" : "shield"} label="Why it asks" />
      <span>
        <BriefProse text={reason} />
        {warning}
      </span>
    </p>
  );
}

/** The reason, without an opening that repeats what the card has just said of a part. */
function why({ reason, parts }: CallView): string {
  const said = parts.find(({ summary }) => reason.startsWith(`${summary}: `));
  return said ? reason.slice(said.summary.length + 2).replace(/^./, (letter) => letter.toUpperCase()) : reason;
}

/** What the lasting answers on offer would cover. Two that cover the same share a line. */
function scopesOf({ choices, grant, denial }: Question, exact: boolean): { choices: Choice[]; words: string }[] {
  const lines = new Map<string, Choice[]>();
  for (const choice of choices) {
    if (choice !== "allowSession" && choice !== "alwaysDeny") continue;
    const words = exact ? "this exact request" : (choice === "allowSession" ? grant : denial).join("; ");
    lines.set(words, [...(lines.get(words) ?? []), choice]);
  }
  return Array.from(lines, ([words, choices]) => ({ choices, words }));
}

function PhoneLine({ delivery }: { delivery: Delivery }): VNode {
  const isSent = delivery.state === "sent";
  const retrying = delivery.state === "retrying" ? " Still trying." : "";
  return (
    <p class={`with-icon ${isSent ? "muted" : "remark"}`} role="status">
      <Icon name="device-mobile" />
      <Prose
        text={isSent ? "Also sent to your phone." : `Your phone can't be reached: ${delivery.cause}.${retrying}`}
      />
    </p>
  );
}

function NoteField({ item, note, onSubmit }: { item: number; note: string; onSubmit: () => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (!note) field.current?.focus();
  }, []);
  return (
    <input
      ref={field}
      type="text"
      aria-label="Note to the agent, sent with your answer"
      placeholder="Goes with your answer. Enter rejects"
      value={note}
      onInput={(event) => setNote(item, event.currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter" && !event.isComposing && !event.repeat && !event.altKey) onSubmit();
      }}
    />
  );
}

/** Only a display: the deadline is the core's. */
function TimeLeft({ deadline }: { deadline: number }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.round((deadline - now) / 1000));
  return (
    <span class={seconds <= URGENT_SECONDS ? "time-left urgent" : "time-left"} role="timer" title="Then it is denied">
      {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")} left
    </span>
  );
}
