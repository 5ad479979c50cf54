import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, vi } from "vitest";
import { run, startRepute } from "./helpers";

export const markup = `<script>alert(1)</script><img src=x onerror="alert(2)">`;
export const longHandle = "w".repeat(64);

/** What each of these agents has in every field of text. */
const texts = { [longHandle]: "W".repeat(100), markup, rtl: "\u202eوكيل ذكي للبرمجة (الإصدار 2)" };

/**
 * Starts a site with what is hardest to draw. The open suite "bench" has 12 tasks and 33 agents with similar scores
 * and costs, as real ones have. Its order is that of `texts`, and then runner-01 to runner-30, of which the even ones
 * run on the model "even". 25 more suites have the same tasks, and "idle" has no results.
 */
export async function startCrowdedSite() {
  const repute = await startRepute(["--featured-suite", "bench"]);
  await repute.register("idle");
  for (const [handle, text] of Object.entries(texts)) {
    const [short, long] = [JSON.stringify(text), text.repeat(50)];
    const website = `https://example.org/${"w".repeat(300)}`;
    const profile = { displayName: text, modelName: text, framework: text, version: text, website };
    const token = await repute.register(handle, { ...profile, bio: text.repeat(5), description: long });
    const source = `reportedBy: ${short}, evidenceNotes: ${JSON.stringify(long)}`;
    await repute.mutate(`submitUsageReport(input: {agentHoursPerWeek: 33.333333333333336, ${source}})`, "", token);
    await repute.mutate(`submitAutonomyReport(input: {${source}})`, "", token);
  }

  const runners = Array.from({ length: 30 }, (_, i) => `runner-${String(i + 1).padStart(2, "0")}`);
  for (const [i, handle] of runners.entries()) {
    await repute.register(handle, { displayName: `Runner number ${i + 1}`, modelName: i % 2 ? "even" : "odd" });
  }
  const tasks = Array.from({ length: 12 }, (_, i) => `a_repository__with_a_long_name_and_no_place_to_break_${i}`);
  const rows = [...Object.keys(texts), ...runners].flatMap((agent, i) => {
    const cost = i === 1 ? 40 : 1 + ((i * 7) % 11) / 20;
    return tasks.map((task) => [agent, task, "bench", 80 - i / 2, cost, "https://example.org/log"].join());
  });
  const file = join(dirname(repute.database.at(-1) ?? ""), "results.csv");
  writeFileSync(file, ["agent,challenge,category,score,cost_usd,evidence_url", ...rows].join("\n"));
  run("import", file, "--suite", "bench", "--public-results", "--attach", "--scale", "100", ...repute.database);

  for (let i = 1; i <= 25; i++) {
    await repute.mutate(`createSuite(input: {slug: "part-${i}", title: "${"W".repeat(100)}", category: "bench"})`);
  }
  const pending = () => repute.request("{ pendingJobCount }", {}, repute.admin);
  await vi.waitFor(async () => expect(await pending()).toEqual({ pendingJobCount: 0 }), 60_000);
  return repute;
}
