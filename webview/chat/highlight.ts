// Syntax colours for the languages that agents write most. A grammar is compiled at its first use.

import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import markdown from "highlight.js/lib/languages/markdown";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";

const GRAMMARS = {
  ...{ bash, c, cpp, csharp, css, diff, go, ini, java, json, markdown },
  ...{ python, ruby, rust, sql, typescript, xml, yaml },
};

/** Longer text stays plain: some grammars take quadratic time. */
const MAX_CHARACTERS = 8000;

/** `language` is a name or a file's extension. */
export function isLanguage(language: string): boolean {
  if (hljs.listLanguages().length === 0) {
    for (const [name, grammar] of Object.entries(GRAMMARS)) hljs.registerLanguage(name, grammar);
    hljs.registerAliases(["javascript", "js", "jsx", "mjs", "cjs"], { languageName: "typescript" });
    hljs.registerAliases("shell", { languageName: "bash" });
  }
  return hljs.getLanguage(language) !== undefined;
}

/** HTML in which `code` is escaped, and wrapped in nothing but spans. */
export function highlight(code: string, language: string): string | undefined {
  if (code.length > MAX_CHARACTERS || !isLanguage(language)) return undefined;
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}
