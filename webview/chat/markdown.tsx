// The agent's Markdown. Tokens become elements of our choosing, so no HTML, image or command link gets through.

import type { Token } from "markdown-it";
import { type ComponentChild, Fragment, h, type VNode } from "preact";
import { useLayoutEffect, useMemo, useReducer } from "preact/hooks";
import { Blocks } from "./blocks";
import { CodeBlock } from "./code";
import { isLanguage } from "./highlight";
import { posting } from "./state";

const WEB_LINK = /^(?:https?|mailto):/i;
const SCHEME = /^[a-z][a-z\d+.-]+:(?!\d)/i;
/** A file's name, with any folders before it and a line after it. */
const PATH = /^(?:[a-z]:)?[\p{L}\d_@~./\\-]*\.([a-z\d]+)(?::\d+(?:[:-]\d+)?)?$/iu;
const PATH_IN_PROSE = /(?<![\w./~@:-])((?:~?\/)?(?:[\w.@-]+\/)+[\w.-]*\.[a-z]\w*(?::\d+)?)/g;

export function Markdown({ text }: { text: string }): VNode {
  const parser = useMemo(() => new Blocks((tokens) => h(Fragment, null, draw(tokens))), []);
  const [, redraw] = useReducer((steps: number) => steps + 1, 0);
  const { nodes, behind } = parser.step(text);
  useLayoutEffect(() => {
    const timer = behind ? setTimeout(redraw) : undefined;
    return () => clearTimeout(timer);
  });
  return <div class="markdown">{nodes}</div>;
}

export function PathLink({ path, children }: { path: string; children: ComponentChild }): VNode {
  return (
    <button type="button" class="path" title={`Open ${path}`} onClick={posting({ type: "openPath", path })}>
      {children}
    </button>
  );
}

function draw(tokens: readonly Token[]): ComponentChild[] {
  const parents: { token: Token; siblings: ComponentChild[] }[] = [];
  let nodes: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting > 0) {
      parents.push({ token, siblings: nodes });
      nodes = [];
    } else if (token.nesting < 0) {
      const parent = parents.pop();
      parent?.siblings.push(container(parent.token, nodes));
      nodes = parent?.siblings ?? nodes;
    } else {
      const inLink = parents.some((parent) => parent.token.tag === "a");
      nodes.push(leaf(token, inLink));
    }
  }
  return nodes;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  switch (token.type) {
    case "link_open":
      return link(String(token.attrGet("href")), children);
    case "heading_open":
      // One level for all: the page's outline is not the model's to shape.
      return <h2 class={token.tag}>{children}</h2>;
    case "ordered_list_open":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
    case "table_open":
      return (
        <div class="table" tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    default:
      return h(token.tag, { style: token.attrGet("style") }, children);
  }
}

function leaf(token: Token, inLink: boolean): ComponentChild {
  const { content } = token;
  switch (token.type) {
    case "inline":
      return draw(token.children ?? []);
    case "fence":
    case "code_block":
      return <CodeBlock text={content.replace(/\n$/, "")} language={token.info.trim().split(/\s/, 1).join("")} />;
    case "code_inline": {
      const code = <code>{content}</code>;
      return !inLink && isPath(content) ? <PathLink path={content}>{code}</PathLink> : code;
    }
    case "image": {
      const label = `[image${content && ": "}${content}]`;
      return inLink ? label : link(String(token.attrGet("src")), label);
    }
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      if (inLink || !content.includes("/")) return content;
      return content
        .split(PATH_IN_PROSE)
        .map((piece, index) => (index % 2 === 1 ? <PathLink path={piece}>{piece}</PathLink> : piece));
  }
}

function link(target: string, label: ComponentChild): ComponentChild {
  if (WEB_LINK.test(target)) {
    return (
      <a href={target} title={target}>
        {label}
      </a>
    );
  }
  if (SCHEME.test(target) || !/^[^#]/.test(target)) return label;
  return <PathLink path={decodePath(target)}>{label}</PathLink>;
}

function decodePath(target: string): string {
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}

/** `src/app.ts` and `README.md` are paths; `console.log` is not. */
function isPath(text: string): boolean {
  const extension = PATH.exec(text)?.[1];
  return extension !== undefined && (/[/\\]/.test(text) || extension === "txt" || isLanguage(extension));
}
