import type { VNode } from "preact";

/** The core's words, with what stands between backticks drawn as code. */
export function Prose({ text }: { text: string }): VNode {
  return (
    <span class="prose">
      {text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}
    </span>
  );
}
