import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/browser";

export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  outputDir: "../test-results",
  globalSetup: "./support/install.ts",
  forbidOnly: !!process.env.CI,
  workers: 2,
  retries: process.env.CI ? 1 : 0,
  reporter: [["list"], ["./no-second-chance.ts"]],
  // Far above the usual times, so that a slow machine is no failure.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    launchOptions: launchOptions(),
    actionTimeout: 45_000,
    navigationTimeout: 90_000,
    screenshot: "only-on-failure",
  },
});
