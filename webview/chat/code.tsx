// Code, and other text whose every character counts.

import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, IconButton } from "../shared/controls";
import { more } from "../shared/more";
import { highlight } from "./highlight";
import { bridge } from "./state";

/** Long code is drawn in pieces of this many lines, so that a growing block redraws only its last. */
const PIECE_LINES = 80;
const CLAMP_LINES = 12;
const CLAMP_CHARACTERS = 1200;

const jobs = new Set<() => void>();

/** Runs one job in each idle moment. Returns the function that calls it off. */
function whenIdle(job: () => void): () => void {
  const next = (): void => {
    const [first] = jobs;
    if (!first) return;
    jobs.delete(first);
    if (jobs.size > 0) requestIdleCallback(next, { timeout: 100 });
    first();
  };
  if (jobs.add(job).size === 1) requestIdleCallback(next, { timeout: 100 });
  return () => jobs.delete(job);
}

/** Shown at once as plain text, and coloured when the page has time. */
export function Coloured({ text, language }: { text: string; language: string }): VNode {
  const [done, setDone] = useState<{ text: string; html: string | undefined }>();
  useEffect(() => whenIdle(() => setDone({ text, html: highlight(text, language) })), [text, language]);
  // While the text grows, the part that has its colours keeps them.
  const coloured = done?.html !== undefined && text.startsWith(done.text) ? done : undefined;
  return (
    <>
      {coloured && <span dangerouslySetInnerHTML={{ __html: coloured.html ?? "" }} />}
      {text.slice(coloured?.text.length)}
    </>
  );
}

export function CodeBlock({ text, language }: { text: string; language: string }): VNode {
  const lines = text.split("\n");
  const pieces = Array.from({ length: Math.ceil(lines.length / PIECE_LINES) }, (_, index) =>
    lines.slice(index * PIECE_LINES, (index + 1) * PIECE_LINES).join("\n"),
  );
  return (
    <div class="code-block">
      <CopyButton text={text} />
      <pre tabIndex={0}>
        {pieces.map((piece, index) => (
          <code key={index}>
            <Coloured text={`${piece}\n`} language={language} />
          </code>
        ))}
      </pre>
    </div>
  );
}

function CopyButton({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const reset = (): void => setCopied(false);
  const copy = (): void => {
    bridge.post({ type: "copy", text });
    setCopied(true);
  };
  return (
    <IconButton
      icon={copied ? "check" : "copy"}
      label={copied ? "Copied" : "Copy code"}
      onClick={copy}
      onBlur={reset}
      onPointerLeave={reset}
    />
  );
}

/** Wrapped text. If it is long, its start, and a button that says how much more there is. */
export function Verbatim({ text, language = "", name }: { text: string; language?: string; name: string }): VNode {
  const [whole, setWhole] = useState(false);
  const block = useRef<HTMLPreElement>(null);
  const start = text.slice(0, CLAMP_CHARACTERS).split("\n", CLAMP_LINES).join("\n");
  const rest = whole ? "" : text.slice(start.length).trimEnd();
  const expand = (): void => {
    setWhole(true);
    block.current?.focus({ preventScroll: true });
  };
  return (
    <div class={`verbatim ${name}`}>
      <pre ref={block} tabIndex={-1}>
        <Coloured text={rest ? start : text} language={language} />
      </pre>
      {rest && (
        <Button kind="link" icon="unfold" onClick={expand}>
          Show {rest.startsWith("\n") ? more(rest.split("\n").length - 1, "line") : more(rest.length, "character")}
        </Button>
      )}
    </div>
  );
}
