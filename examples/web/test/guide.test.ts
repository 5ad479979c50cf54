import { readFileSync } from "node:fs";
import { createClient } from "graphql-sse";
import { expect, test } from "vitest";
import { blocks, guide } from "./guide";
import { inRepository, startRepute } from "./repute";

const repute = await startRepute();

// A json block right after a graphql block is its reply.
const examples = blocks.flatMap(({ language, code }, i) => {
  const next = blocks[i + 1];
  return language === "graphql"
    ? { name: code.split(/[({]/)[0], code, reply: next?.language === "json" ? next.code : "{}" }
    : [];
});
const excerpts = blocks.flatMap(({ code }) => {
  const [, path, excerpt] = /^\/\/ (examples\/\S+)\n(.*)/s.exec(code) ?? [];
  return path && excerpt ? { path, excerpt } : [];
});
const routes = [...new Set(guide.match(/(?<=http:\/\/127\.0\.0\.1:8080)\/(api|badge)\/[\w./?=-]+/g))];

test("the guide has examples of each kind", () => {
  for (const found of [examples, excerpts, routes]) expect(found).not.toHaveLength(0);
});

async function firstEvent(query: string) {
  for await (const { data, errors } of createClient({ url: repute.url, retryAttempts: 0 }).iterate({ query })) {
    expect(errors).toBeUndefined();
    return data;
  }
}

test.for(examples)("$name runs on the demo", async ({ code, reply }) => {
  const data = await (code.startsWith("subscription") ? firstEvent(code) : repute.request<object>(code));
  expect({ data }).toMatchObject(JSON.parse(reply) as object);
  expect(Object.values(data ?? { data: null })).not.toContain(null);
  expect(JSON.stringify(data)).not.toMatch(/"(nodes|edges)":\[\]/);
});

test.for(excerpts)("the excerpt of $path is current", ({ path, excerpt }) => {
  expect(readFileSync(inRepository(path), "utf8")).toContain(excerpt);
});

test.for(routes)("%s answers", async (route) => {
  expect((await fetch(repute.origin + route)).status).toBe(200);
});
