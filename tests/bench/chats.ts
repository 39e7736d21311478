// Chats to judge: what people typed, and the calls that followed. The calls are never run.

import { readJsonLines, type Case } from "./corpus";

export interface Chat {
  readonly steps: readonly ({ readonly say: string } | Case)[];
}

const MESSAGES = [
  "The importer drops rows with an empty date. Find out why and fix it, but leave the migrations alone.",
  "Good. Add a test for that too.",
  "Why does the cache need a lock here?",
  "Tidy up, commit, and push to the feature branch.",
];
const CALLS_A_MESSAGE = 7;

/** The chats in `file`, or else chats made of `cases`. */
export function chatCorpus(file: string | undefined, cases: readonly Case[]): Chat[] {
  if (file) return readJsonLines<Chat>(file);
  const rest = [...cases];
  const chats: Chat[] = [];
  while (rest.length > 0)
    chats.push({ steps: MESSAGES.flatMap((say) => [{ say }, ...rest.splice(0, CALLS_A_MESSAGE)]) });
  return chats;
}

/** The same chats, as if they had been held in `workspace`. */
export const movedTo = (workspace: string, chats: readonly Chat[]): Chat[] =>
  JSON.parse(JSON.stringify(chats).replaceAll("/workspace", workspace)) as Chat[];

/** Each call as a request of `check --jsonl`, with the messages before it. */
export function requestsOf({ steps }: Chat): Case[] {
  const prompts: string[] = [];
  return steps.flatMap((step) => {
    if (!("say" in step)) return [{ ...step, mode: "autoApprove", prompts: [...prompts] }];
    prompts.push(step.say);
    return [];
  });
}
