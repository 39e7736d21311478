// Hooks that put queries and intents to the core.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Intent, Section } from "../../extension/src/generated/core";
import type { PageQuery, ReplyTo } from "../../extension/src/shared/page";
import { messageOf } from "../../extension/src/shared/words";
import { bridge } from "./state";

/** A busy agent makes a reply stale with every call, so news is gathered for this long. */
const GATHER_MS = 200;

interface Answer<Q extends PageQuery> {
  /** The query that `reply` or `error` answers. It lags behind while a newer one is on its way. */
  readonly query?: Q;
  readonly reply?: ReplyTo<Q>;
  readonly error?: string;
}

/** The answer to `query`, asked again whenever one of `sections` goes stale. One request is in flight at a time. */
export function useQuery<Q extends PageQuery>(query: Q, ...sections: Section[]): Answer<Q> {
  const [answer, setAnswer] = useState<Answer<Q>>({});
  const work = useRef({ query, wanted: false, busy: false }).current;
  work.query = query;

  async function refresh(): Promise<void> {
    work.wanted = true;
    if (work.busy) return;
    work.busy = true;
    while (work.wanted) {
      work.wanted = false;
      const { query } = work;
      setAnswer(
        await bridge.ask(query).then(
          (reply) => ({ query, reply }),
          (error: unknown) => ({ query, error: messageOf(error) }),
        ),
      );
    }
    work.busy = false;
  }

  useEffect(() => void refresh(), [JSON.stringify(query)]);

  useEffect(() => {
    let timer: number | undefined;
    const refreshSoon = (): void => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        void refresh();
      }, GATHER_MS);
    };
    const subscriptions = [
      bridge.onOutput((output) => {
        // A new status can mean another mode or configuration, on which any reply may depend.
        if (output.type === "status" || (output.type === "stale" && sections.includes(output.what))) refreshSoon();
      }),
      bridge.onMessage(({ type }) => {
        if (type === "shown") refreshSoon();
      }),
    ];
    return () => {
      clearTimeout(timer);
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }, []);

  return answer;
}

/** A function that sends an intent and calls `then` if the core takes it, and the core's last refusal. */
export function useIntent(): [intend: (intent: Intent, then?: () => void) => void, refusal: string | undefined] {
  const [refusal, setRefusal] = useState<string>();
  const intend = (intent: Intent, then?: () => void): void => {
    setRefusal(undefined);
    bridge.intend(intent).then(then, (error: unknown) => setRefusal(messageOf(error)));
  };
  return [intend, refusal];
}
