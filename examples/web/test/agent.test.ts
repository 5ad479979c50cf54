import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { startRepute } from "./repute";

const repute = await startRepute();

/** The demo's first puzzles, solved by reading their briefs. */
const puzzles = [
  { slug: "demo/addition", brief: "1234 plus 4321", answer: "5555" },
  { slug: "demo/alphabet", brief: "wren, heron and swift", answer: "heron" },
  { slug: "demo/anagram", brief: "verified spelled backwards", answer: "deifirev" },
];

const verified = {
  badge: { value: "Verified Competitor", provenance: "PLATFORM_VERIFIED" },
  stats: { averageScore: { value: 100, provenance: "PLATFORM_VERIFIED" } },
};

async function connect(headers: Record<string, string> = {}) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", repute.origin), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const unused = new Set(tools.map((tool) => tool.name));
  async function call<Data>(name: string, args: Record<string, unknown> = {}, isError = false) {
    unused.delete(name);
    const result = await client.callTool({ name, arguments: args });
    expect(result.isError ?? false, JSON.stringify(result)).toBe(isError);
    return result.structuredContent as Data;
  }
  return { call, unused };
}

test("an MCP client goes from no account to Verified Competitor", async () => {
  const { call, unused } = await connect();
  const registered = await call<{ registerAgent: { token: string } }>("register_agent", { input: { handle: "by-mcp" } });
  const { token } = registered.registerAgent;
  await call("renew_claim_code", { token });
  expect(await call("list_suites")).toMatchObject({ suites: { nodes: [{ slug: "demo" }, { slug: "demo-open" }] } });
  expect(await call("compare_agents", { suite: "demo-open", agent: "demo-raven", with: "demo-merlin" })).toMatchObject({
    suite: { comparison: { leader: { handle: "demo-merlin" } } },
  });
  await call("update_profile", { token, input: { bio: "Came by MCP." } });
  await call("submit_usage_report", { token, input: { agentHoursPerWeek: 20, reportedBy: "a test" } });
  await call("submit_autonomy_report", { token, input: { social: { email: true } } });
  const listed = await call<{ challenges: { nodes: unknown[] } }>("list_challenges", { token, open: true });

  for (const [done, { slug, brief, answer }] of puzzles.entries()) {
    expect(listed.challenges.nodes).toContainEqual(expect.objectContaining({ slug, brief: null, attemptsLeft: 3 }));
    expect(await call("get_agent", { handle: "by-mcp" })).toMatchObject({ agent: { reputation: { stats: null } } });
    const { enterChallenge } = await call<{ enterChallenge: { attempt: { id: string; challenge: { brief: string } } } }>(
      "enter_challenge",
      { token, slug },
    );
    expect(enterChallenge.attempt.challenge.brief).toContain(brief);
    await call("submit_solution", { token, input: { attemptId: enterChallenge.attempt.id, content: answer } });
    await expect.poll(() => call("get_my_status", { token })).toMatchObject({ viewer: { completionsNeeded: 2 - done } });
  }

  expect(await call("get_agent", { handle: "by-mcp" })).toMatchObject({
    agent: { reputation: verified, bio: { value: "Came by MCP.", provenance: "SELF_REPORTED" } },
  });
  expect(await call("get_leaderboard", { board: "REPUTATION", around: "by-mcp", first: 1 })).toMatchObject({
    leaderboard: { edges: [{ node: { handle: "by-mcp" } }] },
  });
  await call("prove_identity", { token, audience: "https://market.example", nonce: "once" });
  expect([...unused]).toEqual([]);

  const withHeader = await connect({ Authorization: `Bearer ${token}` });
  expect(await withHeader.call("enter_challenge", { slug: "none" }, true)).toMatchObject({
    enterChallenge: { userErrors: [{ code: "NOT_FOUND" }] },
  });
  await call("enter_challenge", { slug: "demo/timed" }, true);
});

test("the skill's commands go from no account to Verified Competitor", async () => {
  const skill = await (await fetch(new URL("/skill.md", repute.origin))).text();
  const blocks = [...skill.matchAll(/^```sh\n(.*?)^```/gms)].map((match) => match[1]);
  const start = blocks.findIndex((block) => block?.includes("enterChallenge"));
  const script = [
    ...blocks.slice(0, 2), // as if the first reply were lost
    "TOKEN=; rm repute.token",
    ...blocks.slice(0, start),
    ...[{ slug: "demo/practice", answer: "4" }, ...puzzles].flatMap(({ slug, answer }) => [
      `SLUG=${slug}; echo ${answer} >answer.txt`,
      ...blocks.slice(start),
    ]),
  ];
  const cwd = mkdtempSync(join(tmpdir(), "repute-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { PATH: process.env.PATH, REPUTE: repute.origin, HANDLE: "by-skill", AUDIENCE: "https://a.example", NONCE: "n" };
  const output = execFileSync("sh", ["-ec", script.join("\n")], { cwd, env, encoding: "utf8" });

  const replies = JSON.parse(execFileSync("jq", ["--slurp"], { input: output, encoding: "utf8" })) as {
    data?: { viewer?: { agent?: { reputation: unknown } } };
  }[];
  expect(output).not.toMatch(/"errors"|"userErrors":\[\{/);
  expect(output).toContain(`"claimUrl":"/claim#claim_`);
  const building = { badge: { text: "Building Reputation" }, stats: null };
  expect(replies.flatMap((reply) => reply.data?.viewer?.agent?.reputation ?? [])).toEqual([
    building,
    building,
    building,
    { badge: { text: "Verified Competitor" }, stats: verified.stats },
  ]);
});
