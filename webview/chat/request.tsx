// What a call asks for: its exact parameters, and what they would do.

import type { VNode } from "preact";
import type { CallKind, CallView } from "../../extension/src/generated/core";
import { Parts } from "../shared/parts";
import { BriefProse } from "../shared/prose";
import { Verbatim } from "./code";
import { FileDiff } from "./diff";
import { isFromProcess } from "./sandbox";

const KIND_ICONS: Readonly<Record<CallKind, string>> = {
  read: "file",
  search: "search",
  edit: "edit",
  command: "terminal",
  code: "code",
  web: "globe",
  agent: "hubot",
  tool: "tools",
};

const LANGUAGES: Partial<Record<CallKind, string>> = { command: "bash", code: "python" };

export function iconOf(call: CallView): string {
  return isFromProcess(call) ? "lock" : KIND_ICONS[call.kind];
}

export function Request({ call, item }: { call: CallView; item: number }): VNode {
  const { subject, diffs, params, parts } = call;
  const [only] = parts.length === 1 ? parts : [];
  const namedByDiff = diffs.some(({ label, path }) => subject === label || subject === path);
  return (
    <>
      {isFromProcess(call) ? (
        <p class="wish">
          <BriefProse text={subject} />
        </p>
      ) : (
        subject && !namedByDiff && <Verbatim name="subject" text={subject} language={LANGUAGES[call.kind]} />
      )}
      {diffs.map((diff) => (
        <FileDiff key={diff.path} diff={diff} item={(call.card ?? call.changes) ? item : undefined} />
      ))}
      {params.length > 0 && (
        <dl class="params">
          {params.map(({ name, value }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Verbatim name="value" text={value} />
              </dd>
            </div>
          ))}
        </dl>
      )}
      {only && !isFromProcess(call) && (
        <p class="effect">
          <BriefProse text={only.summary} />
        </p>
      )}
      {parts.length > 1 && <Parts parts={parts} />}
    </>
  );
}
