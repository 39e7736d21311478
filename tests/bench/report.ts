// Rows of the benchmark's table, and the statistics behind them.

export interface Row {
  readonly what: string;
  readonly unit: string;
  readonly ours: number;
  /** What was measured beside it, and its figure. */
  readonly baseline?: readonly [name: string, value: number];
  /** The highest figure that meets the goal. */
  readonly goal?: number;
}

export function percentile(values: readonly number[], percent: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
  if (value === undefined) throw new Error("Nothing was measured");
  return value;
}

export const median = (values: readonly number[]): number => percentile(values, 50);

export async function repeat<T>(times: number, measure: (round: number) => T | Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < times; round++) results.push(await measure(round));
  return results;
}

export const HEADER = "| What | Hermes Gate | Baseline | Goal | Met |\n| --- | --- | --- | --- | --- |";

export function line({ what, unit, ours, baseline, goal }: Row): string {
  const show = (value: number) => `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
  const verdict = goal === undefined ? ["", ""] : [`≤ ${show(goal)}`, ours <= goal ? "yes" : "**no**"];
  return `| ${[what, show(ours), baseline ? `${show(baseline[1])} (${baseline[0]})` : "", ...verdict].join(" | ")} |`;
}
