import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

function findChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const path = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!path) throw new Error("put chromium on PATH, or set CHROMIUM to the browser's path");
  return path;
}

/** Returns a function that opens a page. A test fails if its page throws, opens a dialog or asks another host. */
export async function startBrowser() {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  afterAll(() => browser.close());

  return async (viewport = { width: 1280, height: 900 }) => {
    const page = await browser.newPage({ viewport });
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => {
      faults.push(`dialog: ${dialog.message()}`);
      void dialog.dismiss();
    });
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => {
        faults.push(`request: ${route.request().url()}`);
        return route.abort();
      },
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  };
}
