const CLOCK: Intl.DateTimeFormatOptions = { hour: "numeric", minute: "2-digit" };

// A formatter is slow to make, so each waits for its first use.
let today: Intl.DateTimeFormat | undefined;
let earlier: Intl.DateTimeFormat | undefined;

/** The time of day, with the date unless it is today. */
export function formatTime(at: number): string {
  const format =
    new Date(at).toDateString() === new Date().toDateString()
      ? (today ??= new Intl.DateTimeFormat(undefined, CLOCK))
      : (earlier ??= new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", ...CLOCK }));
  return format.format(at);
}
