// Allowed, asked and blocked calls over time, as stacked bars.

import type { VNode } from "preact";
import type { Bucket } from "../../../extension/src/generated/core";
import { formatTime } from "../../shared/time";
import { Mark } from "../widgets";

const SERIES = [
  ["allow", "allowed"],
  ["ask", "asked"],
  ["block", "blocked"],
] as const;

export function Chart({ bars }: { bars: readonly Bucket[] }): VNode {
  const tallest = Math.max(...bars.map(({ allowed, asked, blocked }) => allowed + asked + blocked));
  const [from, to] = [formatTime(bars[0]?.from ?? 0), formatTime(bars.at(-1)?.to ?? 0)];
  return (
    <figure class="chart">
      <div class="bars" role="img" aria-label={`Calls from ${from} to ${to}`}>
        {bars.map((bar) => (
          <div key={bar.from} title={describe(bar)}>
            {SERIES.map(
              ([verdict, name]) =>
                bar[name] > 0 && (
                  <div key={name} class={verdict} style={{ height: `${(100 * bar[name]) / tallest}%` }} />
                ),
            )}
          </div>
        ))}
      </div>
      <figcaption>
        <span class="muted">{from}</span>
        <span class="legend">
          {SERIES.map(([verdict, name]) => (
            <Mark key={name} verdict={verdict}>
              {bars.reduce((sum, bar) => sum + bar[name], 0).toLocaleString()} {name}
            </Mark>
          ))}
        </span>
        <span class="muted">{to}</span>
      </figcaption>
    </figure>
  );
}

function describe(bar: Bucket): string {
  const counts = SERIES.map(([, name]) => `${bar[name].toLocaleString()} ${name}`);
  return `${formatTime(bar.from)} to ${formatTime(bar.to)}: ${counts.join(", ")}`;
}
