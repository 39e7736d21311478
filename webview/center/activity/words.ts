import type { ActivityRow, Answerer, Verdict } from "../../../extension/src/generated/core";

export const VERDICTS: Readonly<Record<Verdict, string>> = { allow: "Allowed", ask: "Asked", block: "Blocked" };

const ANSWERS: Readonly<Record<Answerer, string>> = {
  user: "by you",
  phone: "from the phone",
  rule: "by rule",
  timeout: "by time-out",
  stop: "by a stop",
  expired: "as expired",
  fault: "by a fault",
};

/** "Allowed by rule", "Asked, denied by you". */
export function fate({ verdict, allowed, by }: ActivityRow): string {
  if (by === null) return "Waiting for an answer";
  return `${VERDICTS[verdict]}${verdict === "ask" ? (allowed ? ", allowed" : ", denied") : ""} ${ANSWERS[by]}`;
}
