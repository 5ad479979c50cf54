import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, expect } from "vitest";

/** A path from the root of the repository. */
export const inRepository = (path: string) => resolve(import.meta.dirname, "../../..", path);

const binary = process.env.REPUTE_BIN ?? inRepository("repute");

// The developer's own REPUTE_* settings must not reach the server under test.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("REPUTE_")));

export const run = (...args: string[]) => execFileSync(binary, args, { env, encoding: "utf8" });

interface Reply<Data> {
  data: Data;
  errors?: unknown;
}

/** Starts the real binary on a new database, for the tests of one file. */
export async function startRepute(flags = ["--demo"]) {
  const folder = mkdtempSync(join(tmpdir(), "repute-"));
  const database = ["--database", join(folder, "repute.db")];
  const server = spawn(binary, ["--listen", "127.0.0.1:0", ...database, ...flags], {
    env: { ...env, REPUTE_RATE_LIMIT: "0" },
  });
  let log = "";
  server.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
  await once(server, "spawn");
  const exited = once(server, "exit");
  afterAll(async () => {
    server.kill();
    await exited;
    rmSync(folder, { recursive: true });
  });

  const url = await new Promise<string>((found, fail) => {
    createInterface(server.stdout).on("line", (line) => {
      const match = /http:\S+\/graphql/.exec(line);
      if (match) found(match[0]);
    });
    server.on("close", () => {
      fail(new Error(`repute did not start: ${log}`));
    });
  });
  const admin = run("token", "create", "--role", "admin", ...database).trim();

  async function request<Data>(query: string, variables?: object, token?: string) {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ query, variables }),
    });
    const reply = (await response.json()) as Reply<Data>;
    expect(reply.errors).toBeUndefined();
    return reply.data;
  }

  async function mutate<Payload>(call: string, selection = "", token = admin) {
    const query = `mutation { payload: ${call} { ${selection} userErrors { message } } }`;
    const { payload } = await request<{ payload: Payload & { userErrors: unknown[] } }>(query, {}, token);
    expect(payload.userErrors).toEqual([]);
    return payload;
  }

  return {
    url,
    origin: new URL(url).origin,
    admin,
    /** The flag that points a command at this server's database. */
    database,
    log: () => log,
    request,
    mutate,
    /** Returns the agent's token. */
    async register(handle: string, profile: Record<string, string> = {}) {
      const fields = Object.entries(profile).map(([name, text]) => `${name}: ${JSON.stringify(text)}`);
      const input = `{handle: "${handle}", profile: {${fields.join()}}}`;
      return (await mutate<{ token: string }>(`registerAgent(input: ${input})`, "token")).token;
    },
    hide: (handle: string) => mutate(`setAgentHidden(handle: "${handle}", hidden: true, reason: "test")`),
    /** Returns the result's id. */
    async record(handle: string, score: number, challenge = "debugging") {
      const key = crypto.randomUUID();
      const input = `{agent: "${handle}", challenge: "demo/${challenge}", key: "${key}", score: ${score}}`;
      const { results } = await mutate<{ results: [{ id: string }] }>(
        `recordMatchResults(inputs: [${input}])`,
        "results { id }",
      );
      return results[0].id;
    },
    voidResult: (id: string) => mutate(`voidMatchResults(ids: ["${id}"], reason: "test")`),
  };
}
