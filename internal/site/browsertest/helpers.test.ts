import { expect, test } from "vitest";
import { startBrowser, violations } from "./helpers";

const newPage = await startBrowser();

test("axe finds a fault of dark mode alone, under a strict policy", async () => {
  const page = await newPage();
  await page.setContent(`<!doctype html><html lang="en"><title>Test</title>
    <style>body { background: white } @media (prefers-color-scheme: dark) { h1 { color: #eee } }</style>
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'"><main><h1>Pale</h1></main>`);
  expect(await violations(page)).toEqual([expect.stringContaining("dark, color-contrast")]);
});
