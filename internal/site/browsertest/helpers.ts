import axe from "axe-core";
import type { Page } from "playwright-core";

export { startBrowser } from "../../../examples/web/test/browser";
export { inRepository, run, startRepute } from "../../../examples/web/test/repute";

/** What axe finds wrong with a page, in light and dark mode. */
export async function violations(page: Page) {
  // The content security policy would refuse a script tag, and the requests that axe makes to preload styles.
  await page.evaluate(axe.source);
  const found: string[] = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const results = await page.evaluate<axe.AxeResults>(`axe.run({ preload: false, resultTypes: ["violations"] })`);
    for (const { id, nodes } of results.violations) {
      found.push(...nodes.map(({ html, failureSummary = "" }) => `${colorScheme}, ${id}: ${html} ${failureSummary}`));
    }
  }
  return found;
}
