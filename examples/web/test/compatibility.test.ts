import { readdirSync, readFileSync } from "node:fs";
import { buildSchema, findBreakingChanges } from "graphql";
import { expect, test } from "vitest";
import { inRepository, run } from "./repute";

const folder = inRepository("internal/testing/released");
const releases = readdirSync(folder).filter((name) => /^\d+$/.test(name));
const schemaOf = (release: string) => readFileSync(`${folder}/${release}/schema.graphql`, "utf8");

const breakingChanges = (released: string, schema: string) =>
  findBreakingChanges(buildSchema(released), buildSchema(schema));

test.for(releases)("the schema breaks no client of release %s", (release) => {
  expect(breakingChanges(schemaOf(release), run("schema"))).toEqual([]);
});

test("the check finds the releases", () => {
  expect(releases).toContain("1");
});

const first = schemaOf("1");

test.for([
  ["FIELD_REMOVED", "provenScore: FloatClaim!", "rankingScore: FloatClaim!"],
  ["FIELD_CHANGED_KIND", "reputation: Reputation!", "reputation: Reputation"],
  ["VALUE_REMOVED_FROM_ENUM", /^\s*LEGEND$/m, " MYTH"],
  ["REQUIRED_INPUT_FIELD_ADDED", "input AgentFilter {", "input AgentFilter { region: String!"],
] as const)("the check catches %s", ([type, from, to]) => {
  expect(breakingChanges(first, first.replace(from, to))).toMatchObject([{ type }]);
});

test("the check allows an addition", () => {
  expect(breakingChanges(first, `${first} extend type Agent { motto: StringClaim }`)).toEqual([]);
});
