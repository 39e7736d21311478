import assert from "node:assert/strict";
import { test } from "node:test";
import markdownIt from "markdown-it";
import { toChildArray, type VNode } from "preact";
import { Blocks } from "../../webview/chat/blocks";

const markdown = markdownIt({ linkify: true });

/** The HTML of each block once `text` has arrived in chunks of `size`. */
function stream(text: string, size: number) {
  const parser = new Blocks((tokens) => markdown.renderer.render(tokens, markdown.options, {}));
  let state = parser.step("");
  for (let end = size; end < text.length + size; end += size) {
    do state = parser.step(text.slice(0, end));
    while (state.behind);
  }
  return state.nodes.flatMap((group) => toChildArray((group as VNode).props.children)) as string[];
}

const ANSWER = `# Title
A paragraph
over two lines.

1. one

2. two
   - nested

[site]: https://example.com

Heading
=======
\`\`\`sh
echo one

# not a heading
\`\`\`
> quoted [site]
lazily

| a | b |
| - | - |
| 1 | 2 |

    indented

    code
The end.
`;

void test("an answer reads the same however it was cut into chunks", () => {
  for (const text of [ANSWER, ANSWER.replaceAll("\n", "\r\n"), ANSWER.repeat(40)]) {
    for (const size of [1, 2, 7, 64, 5000]) {
      if (text.length / size < 2000) assert.equal(stream(text, size).join(""), markdown.render(text), `by ${size}`);
    }
  }
});

void test("a huge paragraph, list or table is continued in blocks of bounded size, and nothing is lost", () => {
  const count = 4000;
  const texts = {
    "<p>": "word ".repeat(count),
    "<ul>": "- word\n".repeat(count),
    "<table>": `| a | b |\n| - | - |\n${"| word | 2 |\n".repeat(count)}`,
  };
  for (const [tag, text] of Object.entries(texts)) {
    const blocks = stream(text, 999);
    assert.ok(blocks.length > 2 && blocks.every((block) => block.startsWith(tag)), tag);
    assert.equal(blocks.join("").split("word").length - 1, count, tag);
  }
});

void test("a huge code block stays one block", () => {
  const text = `Before.\n\n\`\`\`\n${"let a = 1;\n\n".repeat(3000)}\`\`\`\nAfter.`;
  assert.equal(stream(text, 999).join(""), markdown.render(text));
});
