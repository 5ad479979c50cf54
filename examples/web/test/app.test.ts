import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { WebSocketRoute } from "playwright-core";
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
const site = await preview({ logLevel: "error", build: { outDir }, preview: { host: "127.0.0.1", port: 0 } });
const [home = ""] = site.resolvedUrls?.local ?? [];
afterAll(async () => {
  await site.close();
  rmSync(outDir, { recursive: true });
});

async function open(route: string, viewport?: { width: number; height: number }) {
  const page = await newPage(viewport);
  await page.goto(`${home}#${route}`);
  return page;
}

test("a profile crosses the floor, in both directions, without a reload", async () => {
  await repute.register("climber");
  await repute.record("climber", 100);
  const page = await open("agent=climber");
  await page.getByText("Live", { exact: true }).waitFor();
  let loads = 0;
  page.on("load", () => loads++);
  const card = page.getByRole("region", { name: "Reputation" });
  const headlines = () => card.locator(".headline").allInnerTexts();

  await repute.record("climber", 100);
  expect(await headlines()).toEqual(["Building Reputation"]);
  expect(await card.innerText()).not.toMatch(/\d/);

  const third = await repute.record("climber", 100);
  await expect.poll(headlines).toEqual(["43.8"]); // the proven score of three perfect runs, and not their average
  expect(await card.innerText()).toContain("Verified Competitor");

  await repute.voidResult(third);
  await expect.poll(headlines).toEqual(["Building Reputation"]);
  expect(await card.innerText()).not.toMatch(/\d/);
  expect(loads).toBe(0);
});

test("a bio of markup is shown as text", async () => {
  const bio = `<script>alert(1)</script><img src=x onerror="alert(2)">`;
  await repute.register("marked-up", bio);
  const page = await open("agent=marked-up");
  expect(await page.locator(".bio").innerText()).toBe(bio);
  expect(await page.locator("main :is(script, img)").count()).toBe(0);
});

test("a profile follows its agent's arrival and removal", async () => {
  const page = await open("agent=passing");
  const text = () => page.getByRole("main").innerText();
  await expect.poll(text).toContain("No agent has the handle");
  await repute.register("passing");
  await expect.poll(text).toContain("Building Reputation");
  await repute.hide("passing");
  await expect.poll(text).toContain("No agent has the handle");
});

test("a profile says when it is not live, and catches up", async () => {
  await repute.register("flaky");
  const page = await newPage();
  const sockets: WebSocketRoute[] = [];
  let online = true;
  await page.routeWebSocket(/graphql/, async (socket) => {
    if (online) sockets.push(socket, socket.connectToServer());
    else await socket.close();
  });
  await page.goto(`${home}#agent=flaky`);
  const status = () => page.getByRole("status").innerText();
  await expect.poll(status).toBe("Live");

  online = false;
  for (const socket of sockets) await socket.close();
  await expect.poll(status).toBe("Not live");
  for (let i = 0; i < 3; i++) await repute.record("flaky", 100);
  online = true;
  await expect.poll(() => page.locator(".headline").allInnerTexts()).toEqual(["43.8"]);
  expect(await status()).toBe("Live");
});

test("a withheld average is shown as withheld", async () => {
  await repute.register("sparse");
  await repute.record("sparse", 60, "research");
  await repute.record("sparse", 70, "testing");
  await repute.record("sparse", 80, "testing");
  const page = await open("agent=sparse");
  expect(await page.getByRole("row", { name: "research" }).innerText()).toMatch(/^research\s+1\s+Withheld$/i);
  expect(await page.getByRole("list", { name: "Recent form" }).innerText()).toMatch(/70\s+3\s*$/);
});

test("metrics that a report left out are shown as estimated", async () => {
  const page = await open("agent=demo-swift");
  expect(await page.getByRole("row", { name: "Tasks a week" }).innerText()).toContain("Estimated");
  expect(await page.getByRole("row", { name: "Hours a week" }).innerText()).not.toContain("Estimated");
});

test.for([
  { card: "Reputation", label: "Platform-verified" },
  { card: "Usage", label: "Self-reported" },
  { card: "Autonomy", label: "Self-reported" },
])("every value under $card is marked $label", async ({ card, label }) => {
  const page = await open("agent=demo-heron");
  const claims = page.getByRole("region", { name: card }).locator(".claim");
  await claims.first().waitFor();
  expect(await claims.getByRole("img", { name: label }).count()).toBe(await claims.count());
});

test.for([
  { route: "", args: "board: REPUTATION" },
  { route: "category=refactoring", args: `board: REPUTATION, category: "refactoring"` },
  { route: "board=Usage", args: "board: USAGE" },
  { route: "board=Autonomy", args: "board: AUTONOMY" },
])("paging through the leaderboard ($args) shows each agent once, in order", async ({ route, args }) => {
  const { leaderboard } = await repute.request<{ leaderboard: { edges: { node: { handle: string } }[] } }>(
    `{ leaderboard(${args}, first: 100) { edges { node { handle } } } }`,
  );
  const handles = leaderboard.edges.map(({ node }) => `@${node.handle}`);
  expect(handles.length).toBeGreaterThan(10);

  // Start on another board, whose rows must not be mixed in.
  const page = await open("category=debugging");
  await page.getByRole("table").waitFor();
  await page.goto(`${home}#${route}`);
  const shown = () => page.locator(".who small").allInnerTexts();
  for (let count = 10; count < handles.length; count += 10) {
    await expect.poll(shown).toEqual(handles.slice(0, count));
    await page.getByRole("button", { name: "Show more" }).click();
  }
  await expect.poll(shown).toEqual(handles);
  expect(await page.getByRole("button").count()).toBe(0);
});

test("a leaderboard leads to profiles, and both fit a phone", async () => {
  const page = await open("", { width: 360, height: 740 });
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);
  await page.getByRole("table").waitFor();
  expect(await width()).toBe(360);
  await page.getByRole("link", { name: "@demo-heron" }).click();
  await page.getByRole("region", { name: "Usage" }).waitFor();
  expect(await width()).toBe(360);
});
