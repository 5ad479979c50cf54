import { defineConfig } from "vitest/config";

// The tests start servers, compilers and a browser, so the limits are generous.
export default defineConfig({
  test: { maxWorkers: 2, testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 20_000 } } },
});
