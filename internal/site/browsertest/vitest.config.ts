import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  // The helpers in examples/web/test must use this folder's packages.
  resolve: { dedupe: ["playwright-core", "vitest"] },
  test: {
    include: [mode === "pictures" ? "pictures.ts" : "*.test.ts"],
    maxWorkers: 2,
    // The tests start servers and a browser, so the limits are generous.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
  },
}));
