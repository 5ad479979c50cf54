import { defineConfig } from "vitest/config";

export default defineConfig({
  // The helpers in examples/web/test must use this folder's packages.
  resolve: { dedupe: ["playwright-core", "vitest"] },
  // The tests start servers and a browser, so the limits are generous.
  test: { maxWorkers: 2, testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 20_000 } } },
});
