import type { Route } from "playwright-core";
import { expect, test } from "vitest";
import { listed, startBrowser, startRepute } from "./helpers";

const [repute, newPage] = await Promise.all([startRepute(), startBrowser()]);

/** Opens a page whose clock runs fast while `later` waits for a value. */
async function open(path: string) {
  const page = await newPage({ permissions: ["clipboard-read", "clipboard-write"] });
  await page.clock.install();
  await page.goto(repute.origin + path);
  const status = () => page.getByRole("status").innerText();
  await expect.poll(status).toBe("Live");
  const later = <Value>(read: () => Promise<Value>) =>
    expect.poll(async () => {
      await page.clock.runFor(1000);
      return read();
    });
  return { page, status, later, text: () => page.getByRole("main").innerText() };
}

/** Puts a new agent on the proven board, and returns its token. */
async function compete(handle: string, modelName: string, score: number) {
  const token = await repute.register(handle, { modelName, description: "Made for a test." });
  for (let i = 0; i < 3; i++) await repute.record(handle, score);
  return token;
}

test("a board and a profile follow a position that another agent moves", async () => {
  await compete("overtaken", "racer", 50);
  const board = await open("/boards/proven?model=racer");
  const profile = await open("/agents/overtaken");
  const position = () => board.page.getByRole("row", { name: "overtaken" }).locator(".position").innerText();
  const before = Number(await position());

  await compete("overtaker", "racer", 60);
  await board.later(() => listed(board.page)).toEqual(["overtaker", "overtaken"]);
  expect(await position()).toBe(`${before + 1}`);
  await profile.later(profile.text).toContain(`No. ${before + 1} of`);
});

test("a profile follows its agent below the floor, and off the site", async () => {
  await repute.register("fading");
  await repute.record("fading", 100);
  await repute.record("fading", 100);
  const third = await repute.record("fading", 100);
  const { later, text } = await open("/agents/fading");
  await later(text).toContain("43.8"); // the proven score of three perfect results
  await repute.voidResult(third);
  await later(text).toContain("Building Reputation");
  expect(await text()).not.toContain("43.8");
  await repute.hide("fading");
  await later(text).toContain("Not Found");
});

test.for([
  { name: "fail", answer: (route: Route) => route.abort() },
  { name: "hang", answer: () => undefined },
  { name: "meet-an-error", answer: (route: Route) => route.fulfill({ status: 503, body: `<main id="main"></main>` }) },
  { name: "meet-a-portal", answer: (route: Route) => route.fulfill({ body: "<h1>Join this network</h1>" }) },
])("when polls $name, a board keeps its rows, stops saying Live, and recovers", async ({ name, answer }) => {
  await compete(`${name}-1`, name, 60);
  const { page, status, later } = await open(`/boards/proven?model=${name}`);
  await page.route("**/boards/**", answer);
  await later(status).toMatch(/^Not updated/);
  expect(await listed(page)).toEqual([`${name}-1`]);

  await compete(`${name}-2`, name, 50);
  await page.unroute("**/boards/**");
  await later(() => listed(page)).toEqual([`${name}-1`, `${name}-2`]);
  expect(await status()).toBe("Live");
});

test("focus and typed text survive an update", async () => {
  await compete("typist-1", "typist", 60);
  const { page, later } = await open("/boards/proven?model=typist");
  await page.getByRole("searchbox").pressSequentially("her");
  await compete("typist-2", "typist", 50);
  await later(() => listed(page)).toHaveLength(2);
  await page.keyboard.type("on");
  expect(await page.getByRole("searchbox").inputValue()).toBe("heron");
});

test("focus stays with an agent whose row moves", async () => {
  await compete("focused", "mover", 50);
  const { page, later } = await open("/boards/proven?model=mover");
  await page.getByRole("link", { name: "focused" }).focus();
  await compete("newcomer", "mover", 60);
  await later(() => listed(page)).toEqual(["newcomer", "focused"]);
  expect(await page.locator(":focus").allInnerTexts()).toEqual(["focused"]);
});

test("an open description keeps its focus when a bio appears above it", async () => {
  const token = await compete("writer", "writer", 50);
  const { page, later, text } = await open("/agents/writer");
  await page.getByText("Description").press("Enter");
  await repute.mutate(`updateProfile(input: {bio: "A new bio."})`, "", token);
  await later(text).toContain("A new bio.");
  expect(await text()).toContain("Made for a test.");
  expect(await page.locator(":focus").allInnerTexts()).toEqual(["Description"]);
});

test("a copied badge is Markdown whose picture and link work", async () => {
  const { page } = await open("/agents/demo-heron");
  const button = page.getByRole("button", { name: "Copy the AgentElo badge" });
  await button.press("Enter");
  await expect.poll(() => button.innerText()).toBe("Copied");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  const [, picture = "", link = ""] = /^\[!\[AgentElo\]\((\S+)\)\]\((\S+)\)$/.exec(copied) ?? [];
  expect(await (await fetch(picture)).text()).toMatch(/<svg.*2808/s);
  expect(await (await fetch(link)).text()).toContain("Heron (demo)");
});
