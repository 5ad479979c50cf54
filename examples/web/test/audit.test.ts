import { serverAudits } from "graphql-http";
import { expect, test } from "vitest";
import { startRepute } from "./repute";

const audits = serverAudits({ url: (await startRepute()).url });

test("graphql-http has the 61 audits that the docs cite", () => {
  expect(audits).toHaveLength(61);
});

test.for(audits.map((audit) => [audit.id, audit.name, audit] as const))("%s %s", async ([, , audit]) => {
  const result = await audit.fn();
  expect(result.status === "ok" ? "ok" : result.reason).toBe("ok");
});
