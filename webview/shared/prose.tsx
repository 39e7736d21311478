import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ShowMore } from "./more";

const BRIEF_CHARACTERS = 240;

/** The core's words, with what stands between backticks drawn as code. */
export function Prose({ text }: { text: string }): VNode {
  return (
    <span class="prose">
      {text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}
    </span>
  );
}

/** As `Prose`, but of a long text only the start, until the user asks for the rest. */
export function BriefProse({ text }: { text: string }): VNode {
  const [whole, setWhole] = useState(false);
  // A cut that hides less than its own button takes up is not worth it.
  if (whole || text.length < 1.5 * BRIEF_CHARACTERS) return <Prose text={text} />;
  const start = text.slice(0, BRIEF_CHARACTERS).toWellFormed();
  const endsInCode = start.split("`").length % 2 === 0;
  return (
    <span>
      <Prose text={`${start}…${endsInCode ? "`" : ""}`} />{" "}
      <ShowMore count={text.length - start.length} noun="character" onClick={() => setWhole(true)} />
    </span>
  );
}
