import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { block } from "./guide";
import { inRepository, run } from "./repute";

/** Runs Relay's compiler with the guide's configuration. */
function compile(source: string) {
  const cwd = mkdtempSync(join(tmpdir(), "repute-relay-"));
  onTestFinished(() => {
    rmSync(cwd, { recursive: true });
  });
  const config = block("relay.config.json").replace(/.*\n/, "").replace(`"./src"`, `"."`);
  writeFileSync(join(cwd, "relay.config.json"), config);
  writeFileSync(join(cwd, "schema.graphql"), run("schema"));
  writeFileSync(join(cwd, "Board.ts"), source);
  const compiler = inRepository("examples/web/node_modules/.bin/relay-compiler");
  const { status, stdout, stderr } = spawnSync(compiler, [], { cwd, encoding: "utf8" });
  const artifact = (name: string) => readFileSync(join(cwd, "__generated__", `${name}.graphql.ts`), "utf8");
  return { status, output: stdout + stderr, artifact };
}

test("Relay compiles the guide's paginated and refetchable fragments", () => {
  const { status, output, artifact } = compile(block("Board.ts"));
  expect(status, output).toBe(0);
  expect(artifact("BoardPageQuery")).toContain("endCursor");
  expect(artifact("BoardAgentQuery")).toContain("node(id: $id)");
});

test("Relay refuses a field that the schema lacks", () => {
  const { status, output } = compile(block("Board.ts").replace("handle", "nickname"));
  expect(status).not.toBe(0);
  expect(output).toContain("nickname");
});
