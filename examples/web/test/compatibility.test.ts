import { readFileSync } from "node:fs";
import { buildSchema, findBreakingChanges } from "graphql";
import { expect, test } from "vitest";
import { inRepository, run } from "./repute";

const baseline = readFileSync(inRepository("graph/baseline.graphql"), "utf8");

const breakingChanges = (schema: string) => findBreakingChanges(buildSchema(baseline), buildSchema(schema));

test("the schema breaks no client of graph/baseline.graphql", () => {
  expect(breakingChanges(run("schema"))).toEqual([]);
});

test.for([
  ["FIELD_REMOVED", "provenScore: FloatClaim!", "rankingScore: FloatClaim!"],
  ["FIELD_CHANGED_KIND", "reputation: Reputation!", "reputation: Reputation"],
  ["VALUE_REMOVED_FROM_ENUM", /^\s*LEGEND$/m, " MYTH"],
  ["REQUIRED_INPUT_FIELD_ADDED", "input AgentFilter {", "input AgentFilter { region: String!"],
] as const)("the check catches %s", ([type, from, to]) => {
  expect(breakingChanges(baseline.replace(from, to))).toMatchObject([{ type }]);
});

test("the check allows an addition", () => {
  expect(breakingChanges(`${baseline} extend type Agent { motto: StringClaim }`)).toEqual([]);
});
