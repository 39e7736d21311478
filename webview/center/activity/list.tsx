// The calls, of which only those around the scroll position are fetched and drawn.

import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ActivityRow } from "../../../extension/src/generated/core";
import { Button, Icon } from "../../shared/controls";
import { Prose } from "../../shared/prose";
import { formatTime } from "../../shared/time";
import { bridge } from "../state";
import { Mark, VERDICT_ICONS } from "../widgets";
import { fate } from "./words";

const ROW_HEIGHT = 44;
/** Rows are fetched from a multiple of this, with as many to spare above the first one in sight. */
const STRIDE = 20;
export const ROWS_FETCHED = 5 * STRIDE;

interface CallListProps {
  /** The rows from `offset` on, out of `total`. */
  rows: readonly ActivityRow[];
  offset: number;
  total: number;
  titles: Readonly<Record<string, string>>;
  onOffset: (offset: number) => void;
}

export function CallList({ rows, offset, total, titles, onOffset }: CallListProps): VNode {
  const list = useRef<HTMLDivElement>(null);
  // Counted from the oldest call, so that it stays on its row while new calls come in at the top.
  const [fromOldest, setFromOldest] = useState<number>();
  const selected = fromOldest === undefined ? -1 : total - 1 - fromOldest;
  const fetched = rows[selected - offset];
  // The details stay while their row is scrolled out of what is fetched.
  const detailed = useRef<ActivityRow | undefined>(undefined);
  detailed.current = fetched ?? detailed.current;

  const earlierTotal = useRef(total);
  useLayoutEffect(() => {
    if (list.current?.scrollTop) list.current.scrollTop += (total - earlierTotal.current) * ROW_HEIGHT;
    earlierTotal.current = total;
  }, [total]);

  function select(wanted: number, view: HTMLElement): void {
    const index = Math.max(0, Math.min(wanted, total - 1));
    setFromOldest(total - 1 - index);
    const top = index * ROW_HEIGHT;
    view.scrollTop = Math.min(top, Math.max(view.scrollTop, top + ROW_HEIGHT - view.clientHeight));
  }

  function onKey(event: KeyboardEvent, view: HTMLElement): void {
    const page = Math.floor(view.clientHeight / ROW_HEIGHT);
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -total, End: total };
    if (event.key in steps) {
      event.preventDefault();
      select(selected + steps[event.key as keyof typeof steps], view);
    } else if (event.key === "Enter" && fetched) {
      reveal(fetched);
    }
  }

  return (
    <>
      <div
        ref={list}
        class="calls"
        role="listbox"
        aria-label="Calls"
        aria-activedescendant={fetched && `call-${selected}`}
        tabIndex={0}
        onKeyDown={(event) => onKey(event, event.currentTarget)}
        onScroll={({ currentTarget }) => {
          const wanted = Math.max(0, Math.floor(currentTarget.scrollTop / ROW_HEIGHT / STRIDE) - 1) * STRIDE;
          onOffset(wanted);
        }}
      >
        <div style={{ height: `${total * ROW_HEIGHT}px`, paddingTop: `${offset * ROW_HEIGHT}px` }}>
          {rows.map((row, index) => (
            <div
              key={`${row.chat}/${row.item}`}
              id={`call-${offset + index}`}
              class="call"
              style={{ height: `${ROW_HEIGHT}px` }}
              role="option"
              aria-selected={offset + index === selected}
              aria-posinset={offset + index + 1}
              aria-setsize={total}
              onClick={() => setFromOldest(total - 1 - offset - index)}
              onDblClick={() => reveal(row)}
            >
              <span class={`mark ${row.verdict}`}>
                <Icon name={VERDICT_ICONS[row.verdict]} />
              </span>
              <code class="one-line">{row.subject}</code>
              <span class="muted">{formatTime(row.at)}</span>
              <span class="one-line muted">
                {fate(row)} · {row.tool} · <Prose text={row.reason} />
              </span>
            </div>
          ))}
        </div>
      </div>
      {detailed.current ? (
        <Details row={detailed.current} chatTitle={titles[detailed.current.chat]} />
      ) : (
        <p class="details muted">Select a call to see all of it, and to find it in its chat.</p>
      )}
    </>
  );
}

function Details({ row, chatTitle }: { row: ActivityRow; chatTitle: string | undefined }): VNode {
  return (
    <div class="details stack" role="group" aria-label="Selected call" tabIndex={0}>
      <div class="group-head">
        <Mark verdict={row.verdict}>{fate(row)}</Mark>
        <Button kind="link" onClick={() => reveal(row)}>
          Show in the chat
        </Button>
      </div>
      <pre>{row.subject}</pre>
      <p>
        <Prose text={row.reason} />
      </p>
      <p class="muted">
        {row.tool} · rule <code>{row.rule}</code> · {new Date(row.at).toLocaleString()} · {chatTitle}
      </p>
    </div>
  );
}

function reveal({ chat, item }: ActivityRow): void {
  bridge.post({ type: "revealCall", chat, item });
}
