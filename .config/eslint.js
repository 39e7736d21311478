import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { join } from "node:path";
import ts from "typescript-eslint";

const forbid = (regex, message) => ({ "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] });

export default defineConfig(
  { ignores: ["extension/src/generated/"] },
  { linterOptions: { reportUnusedDisableDirectives: "error" } },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.recommended],
  },
  {
    // What tsconfig.json includes.
    files: ["{extension,webview,tests/support,tests/bench}/**/*.{ts,tsx}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: join(import.meta.dirname, "..") } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ["webview/**"],
    rules: forbid("extension/src/(?!shared/|generated/)", "A page takes only `shared` and `generated` from there."),
  },
  {
    files: ["extension/src/shared/**"],
    rules: forbid("^(?!\\./|\\.\\./generated/)", "This folder runs in the pages and in the extension alike."),
  },
  {
    files: ["tests/**"],
    // Playwright reads a fixture's needs from its first parameter, which is `{}` when there are none.
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
  {
    files: ["**/*.{js,cjs}"],
    languageOptions: { globals: { console: "readonly", process: "readonly" } },
  },
);
