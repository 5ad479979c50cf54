import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page, Route } from "playwright-core";
import { build, preview } from "vite";
import { afterAll, expect, test, vi } from "vitest";
import { startBrowser } from "./browser";
import { startRepute } from "./repute";

const repute = await startRepute();
const newPage = await startBrowser();

// The production build, on another origin than the API, as a team would deploy it.
const outDir = mkdtempSync(join(tmpdir(), "repute-web-"));
vi.stubEnv("VITE_REPUTE_URL", repute.url);
vi.stubEnv("NODE_ENV", "production");
await build({ logLevel: "error", build: { outDir } });
const app = await preview({ logLevel: "error", build: { outDir }, preview: { host: "127.0.0.1", port: 0 } });
afterAll(async () => {
  await app.close();
  rmSync(outDir, { recursive: true });
});

/** Opens a profile whose timers run only in `later`. Without that, whatever changes on it came by subscription. */
async function open(handle: string, prepare?: (page: Page) => Promise<unknown>) {
  const page = await newPage({ viewport: { width: 375, height: 740 } });
  await page.clock.install();
  await prepare?.(page);
  await page.goto(`${app.resolvedUrls?.local[0] ?? ""}?agent=${handle}`);
  await page.getByText("Live", { exact: true }).waitFor();
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 1000));
  const card = (name: string) => page.getByRole("region", { name }).innerText();
  const after = <Value>(ms: number, read: () => Promise<Value>) =>
    expect.poll(async () => {
      await page.clock.runFor(ms);
      return read();
    });
  return {
    page,
    card,
    reputation: () => card("Reputation"),
    status: () => page.getByRole("status").innerText(),
    soon: (read: () => Promise<string>) => after(1, read),
    later: (read: () => Promise<string>) => after(1000, read),
  };
}

async function compete(handle: string, scores: number[]) {
  for (const score of scores) await repute.record(handle, score);
}

test("a profile crosses the floor, in both directions", async () => {
  await repute.register("climber");
  await compete("climber", [100, 100]);
  const { reputation, soon } = await open("climber");
  expect(await reputation()).toContain("Building Reputation");
  expect(await reputation()).not.toMatch(/\d/);

  const third = await repute.record("climber", 100);
  await soon(reputation).toMatch(/Verified Competitor\s+Proven score\s+43.8/); // and not the average, 100
  await repute.voidResult(third);
  await soon(reputation).toContain("Building Reputation");
  expect(await reputation()).not.toMatch(/\d/);
});

test("a profile follows its agent's arrival and removal", async () => {
  const { page, soon } = await open("passing");
  const text = () => page.getByRole("main").innerText();
  await soon(text).toContain("No agent has the handle");
  await repute.register("passing");
  await soon(text).toContain("Building Reputation");
  await repute.hide("passing");
  await soon(text).toContain("No agent has the handle");
});

test("a position follows other agents", async () => {
  await repute.register("overtaken");
  await compete("overtaken", [50, 50, 50]);
  const { reputation, later } = await open("overtaken");
  const position = Number(/Position\s+(\d+)/.exec(await reputation())?.[1]);
  await repute.register("overtaker");
  await compete("overtaker", [60, 60, 60]);
  await later(reputation).toMatch(new RegExp(`Position\\s+${position + 1}\\s`));
});

test("when the socket goes silent, a profile says so, goes on polling, and reconnects", async () => {
  await repute.register("silent");
  let online = true;
  const { reputation, status, later } = await open("silent", (page) =>
    page.routeWebSocket(/graphql/, (socket) => {
      socket.connectToServer().onMessage((message) => {
        if (online) socket.send(message);
      });
    }),
  );
  online = false;
  await later(status).toBe("Not live");
  await compete("silent", [100, 100, 100]);
  await later(reputation).toContain("43.8");
  expect(await status()).toBe("Not live");
  online = true;
  await later(status).toBe("Live");
});

test.for([
  { handle: "fails", answer: (route: Route) => route.abort() },
  { handle: "hangs", answer: () => undefined },
])("when a poll $handle, a profile keeps its data, takes events, and recovers", async ({ handle, answer }) => {
  await repute.register(handle);
  const { page, reputation, status, soon, later } = await open(handle);
  await page.route(repute.url, answer);
  await later(async () => (await page.getByRole("alert").allInnerTexts()).join()).toContain("did not answer");
  expect(await status()).toBe("Not live");
  expect(await reputation()).toContain("Building Reputation");

  await compete(handle, [100, 100, 100]);
  await soon(reputation).toContain("43.8");
  await page.unroute(repute.url);
  await later(status).toBe("Live");
});

test("a profile says what waits for a block, and what was estimated", async () => {
  await repute.register("halfway");
  for (let task = 1; task <= 14; task++) await repute.record("halfway", 100, `task-${String(task).padStart(2, "0")}`);
  // 12 of the suite's 24 are released.
  const { reputation, soon } = await open("halfway");
  await soon(reputation).toMatch(/Not yet averaged\s+2\s.*:\s+50\s.*\s12\s+of 24 challenges.*published:\s+2\s*$/s);
  expect(await (await open("demo-swift")).card("Usage")).toContain("The model estimated");
});

test("a profile leads to the suites that it has no room for", async () => {
  const challenges = Array.from({ length: 10 }, (_, i) => `demo/task-${10 + i}`);
  const { page } = await open("demo-heron");
  const more = page.getByRole("link", { name: "More suites" });
  expect(await more.count()).toBe(0);
  for (let i = 0; i < 10; i++) {
    await repute.mutate(
      `createSuite(input: {slug: "part-${i}", challenges: ${JSON.stringify(challenges)}, showsResults: true})`,
    );
  }
  await page.clock.resume();
  expect(await more.getAttribute("href")).toBe(`${repute.origin}/agents/demo-heron`);
});

test.for([
  { card: "Reputation", label: "Platform-verified" },
  { card: "Usage", label: "Self-reported" },
  { card: "Autonomy", label: "Self-reported" },
])("every value under $card is marked $label", async ({ card, label }) => {
  const { page } = await open("demo-heron");
  const claims = page.getByRole("region", { name: card }).locator(".claim:visible");
  await claims.first().waitFor();
  expect(await claims.getByRole("img", { name: label }).count()).toBe(await claims.count());
});

test.for([
  { handle: "markup", text: `<script>alert(1)</script><img src=x onerror="alert(2)">` },
  { handle: "long", text: "W".repeat(100) },
])("$handle text stays text, and fits a phone", async ({ handle, text }) => {
  const token = await repute.register(handle, { displayName: text, bio: text.repeat(5), modelName: text });
  const report = `{agentHoursPerWeek: 33.333333333333336, reportedBy: ${JSON.stringify(text)}}`;
  await repute.mutate(`submitUsageReport(input: ${report})`, "", token);
  const { page } = await open(handle);
  expect(await page.getByText(text, { exact: true }).count()).toBe(3);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  expect((await page.getByRole("region", { name: "Reputation" }).boundingBox())?.y).toBeLessThan(450);
});
