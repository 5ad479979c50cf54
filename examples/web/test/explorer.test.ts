import { expect, test } from "vitest";
import { startBrowser } from "./browser";
import { inRepository, startRepute } from "./repute";

const repute = await startRepute();
const newPage = await startBrowser();

test("the explorer runs its opening query", async () => {
  const page = await newPage();
  // The page pins each file's hash, so the browser refuses these copies unless they are the CDN's own.
  await page.route("https://cdn.jsdelivr.net/npm/**", (route) => {
    const file = new URL(route.request().url()).pathname.replace(/^\/npm\/([^/]+)/, "$1/package");
    return route.fulfill({
      path: inRepository(`examples/web/node_modules/.cache/explorer/${file}`),
      headers: { "Access-Control-Allow-Origin": "*" },
    });
  });
  await page.goto(`${repute.origin}/explorer`);
  await page.getByRole("button", { name: "Execute query" }).click();

  const result = () => page.getByRole("region", { name: "Result Window" }).innerText();
  await expect.poll(result).toContain(`"handle": "demo-`);
  expect(await result()).toContain("PLATFORM_VERIFIED");
  expect(await result()).not.toContain("errors");
  expect(await page.locator(".graphiql-container").evaluate((element) => getComputedStyle(element).display)).toBe(
    "flex",
  );

  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await expect.poll(() => page.locator(".graphiql-doc-explorer").innerText()).toContain("ReputationStats");
});

test("the explorer's page is of use when the CDN cannot be reached", async () => {
  const page = await newPage();
  await page.route("https://cdn.jsdelivr.net/**", (route) => route.abort());
  await page.goto(`${repute.origin}/explorer`);
  expect(await page.getByRole("banner").innerText()).toContain("register");
  await page.getByRole("link", { name: "llms.txt" }).click();
  expect(await page.locator("body").innerText()).toContain("registerAgent");
});
