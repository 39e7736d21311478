// Parses Markdown that keeps growing, in steps of bounded size. Finished blocks are never parsed again.

import markdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h } from "preact";

/** How much new text is parsed at a time. */
const PIECE = 2400;
/** More makes a burst cheaper, as it takes fewer frames, but each task longer. */
const PIECES_PER_STEP = 2;
/** A paragraph, list or table longer than this is continued as a new one. */
const MAX_BLOCK = 6000;

let parser: ReturnType<typeof markdownIt> | undefined;

export class Blocks {
  readonly #draw: (tokens: Token[]) => ComponentChild;
  /** The link definitions so far. */
  #references = {};
  /** Groups of finished blocks, which the browser skips while they are off the screen. */
  readonly #sealed: ComponentChild[] = [];
  #sealedAt = 0;
  #finished: ComponentChild[] = [];
  #open: ComponentChild[] = [];
  /** The source of the open blocks. */
  #source = "";
  #taken = 0;

  constructor(draw: (tokens: Token[]) => ComponentChild) {
    this.#draw = draw;
  }

  /** `text` starts with what earlier calls were given. Call again while `behind` is true. */
  step(text: string): { nodes: ComponentChild[]; behind: boolean } {
    for (let pieces = 0; pieces < PIECES_PER_STEP && this.#taken < text.length; pieces++) {
      const piece = text.slice(this.#taken, this.#taken + PIECE);
      this.#taken += piece.length;
      this.#source += piece.replaceAll("\r", "");
      this.#advance();
      if (this.#finished.length > 0 && this.#taken - this.#sealedAt >= PIECE) {
        this.#sealed.push(h("div", { class: "blocks sealed" }, this.#finished));
        this.#sealedAt = this.#taken;
        this.#finished = [];
      }
    }
    const last = h("div", { class: "blocks" }, [...this.#finished, ...this.#open]);
    return { nodes: [...this.#sealed, last], behind: this.#taken < text.length };
  }

  #advance(): void {
    let blocks = this.#parse(this.#source);
    const lines = this.#source.split("\n");
    // An unfinished line may yet join the block before it, as "2" does when it becomes "2. item".
    const open = blocks.findLastIndex(([token]) => lineOf(token) < lines.length - 1);
    const start = this.#source.length > MAX_BLOCK ? blocks.length - 1 : open;
    if (start > 0) {
      this.#finished.push(...blocks.slice(0, start).map(this.#draw));
      blocks = blocks.slice(start);
      this.#source = lines.slice(lineOf(blocks[0]?.[0])).join("\n");
    } else if (this.#source.length > MAX_BLOCK && blocks[0] && blocks[0][0]?.type !== "fence") {
      const [head, rest] = divide(blocks[0], lines);
      this.#finished.push(...this.#parse(head).map(this.#draw));
      this.#source = rest;
      blocks = this.#parse(rest);
    }
    this.#open = blocks.map(this.#draw);
  }

  /** The tokens of each top-level block. */
  #parse(source: string): Token[][] {
    parser ??= markdownIt({ html: false, linkify: true });
    const blocks: Token[][] = [];
    const references = { ...this.#references };
    for (const token of parser.parse(source, { references })) {
      if (token.level === 0 && token.nesting >= 0) blocks.push([]);
      blocks.at(-1)?.push(token);
    }
    // The first definition of a link wins, so one that may be unfinished is not kept.
    if (!source.includes("]:", source.lastIndexOf("\n"))) this.#references = references;
    return blocks;
  }
}

function lineOf(token: Token | undefined): number {
  return token?.map?.[0] ?? 0;
}

/** Cuts one long block in two: before its last list item, line or word. */
function divide(block: Token[], lines: string[]): [string, string] {
  const item = block.findLast(({ type, level }) => type === "list_item_open" && level === 1);
  const cut = lineOf(item) || lines.length - 1;
  if (cut > lineOf(block[0])) {
    const header = block[0]?.type === "table_open" ? lines.slice(lineOf(block[0])).slice(0, 2) : [];
    return [lines.slice(0, cut).join("\n"), [...header, ...lines.slice(cut)].join("\n")];
  }
  const text = lines.join("\n");
  const space = text.lastIndexOf(" ") + 1 || text.length;
  return [text.slice(0, space), text.slice(space)];
}
