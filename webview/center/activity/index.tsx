// Every call: filters, a chart, the list and the exports.

import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ExportFormat, Filter } from "../../../extension/src/generated/core";
import { FORMATS } from "../../../extension/src/shared/formats";
import { ANSWERERS } from "../../../extension/src/shared/words";
import { Button } from "../../shared/controls";
import { counted } from "../../shared/more";
import { useChatTitles } from "../chat-picker";
import { useQuery } from "../requests";
import { bridge } from "../state";
import { Empty, Group, Problem, Select } from "../widgets";
import { Chart } from "./chart";
import { CallList, ROWS_FETCHED } from "./list";
import { VERDICTS } from "./words";

const HOUR = 3_600_000;
const PERIODS = { "": "Any time", hour: "Last hour", day: "Last 24 hours", week: "Last 7 days", month: "Last 30 days" };
const OUTCOMES = { "": "Any outcome", ran: "Let through", refused: "Refused" };
const HOURS = { hour: 1, day: 24, week: 7 * 24, month: 30 * 24 };

export function Activity(): VNode {
  const titles = useChatTitles();
  const [chosen, setChoices] = useState<Omit<Filter, "since">>({ search: "", verdict: null, by: null, chat: null });
  // A chat that has been deleted narrows nothing.
  const isGone = chosen.chat !== null && !(chosen.chat in titles);
  const choices = useMemo(() => (isGone ? { ...chosen, chat: null } : chosen), [chosen, isGone]);
  const [period, setPeriod] = useState<keyof typeof PERIODS>("");
  const filter = useMemo<Filter>(
    () => ({ ...choices, since: period ? Date.now() - HOURS[period] * HOUR : null }),
    [choices, period],
  );
  // The offset belongs to one filter: another starts at the top.
  const [place, setPlace] = useState({ filter, offset: 0 });
  const offset = place.filter === filter ? place.offset : 0;
  const { query, reply, error } = useQuery({ type: "activity", filter, offset, limit: ROWS_FETCHED }, "activity");
  const isFiltered = Object.values(filter).some((value) => value !== null && value !== "");
  const choose = (change: Partial<Filter>): void => setChoices({ ...choices, ...change });

  return (
    <Group
      title="Activity"
      aside={
        <span class="controls">
          <span class="muted" role="status">
            {query ? reply && counted(reply.total, "call") : "Reading the history…"}
          </span>
          {Object.entries(FORMATS).map(([format, name]) => (
            <Button
              key={format}
              kind="link"
              icon="export"
              aria-label={`Export ${name}`}
              onClick={() => bridge.post({ type: "export", filter, format: format as ExportFormat })}
            >
              {name}
            </Button>
          ))}
        </span>
      }
    >
      <div class="controls filters" role="search">
        <input
          class="grow"
          type="search"
          aria-label="Search calls"
          placeholder="Search calls"
          value={choices.search}
          onInput={(event) => choose({ search: event.currentTarget.value })}
        />
        <Select
          label="Verdict"
          value={choices.verdict ?? ""}
          options={{ "": "Any verdict", ...VERDICTS }}
          onChange={(verdict) => choose({ verdict: verdict || null })}
        />
        <Select
          label="Outcome"
          value={outcomeOf(choices)}
          options={OUTCOMES}
          onChange={(outcome) => choose({ allowed: outcome ? outcome === "ran" : null })}
        />
        <Select
          label="Answered by"
          value={choices.by ?? ""}
          options={{ "": "By anyone", ...ANSWERERS }}
          onChange={(by) => choose({ by: by || null })}
        />
        <Select<string>
          label="Chat"
          value={choices.chat ?? ""}
          options={{ "": "Any chat", ...titles }}
          onChange={(chat) => choose({ chat: chat || null })}
        />
        <Select label="Period" value={period} options={PERIODS} onChange={setPeriod} />
      </div>
      <Problem text={error} />
      {reply?.total === 0 && <Empty>{isFiltered ? "No call matches." : "The agent has made no call yet."}</Empty>}
      {query && reply && reply.total > 0 && (
        <>
          <Chart bars={reply.chart} />
          <CallList
            key={JSON.stringify(query.filter)}
            rows={reply.rows}
            offset={query.offset}
            total={reply.total}
            titles={titles}
            onOffset={(offset) => setPlace({ filter: query.filter, offset })}
          />
        </>
      )}
    </Group>
  );
}

function outcomeOf({ allowed }: Pick<Filter, "allowed">): keyof typeof OUTCOMES {
  if (typeof allowed !== "boolean") return "";
  return allowed ? "ran" : "refused";
}
