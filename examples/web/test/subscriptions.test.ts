import { createClient as createSseClient } from "graphql-sse";
import { createClient as createWsClient } from "graphql-ws";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { startRepute } from "./repute";

const repute = await startRepute();

const transports = {
  "graphql-ws": (headers: Record<string, string>) =>
    createWsClient({
      url: repute.url.replace("http", "ws"),
      webSocketImpl: WebSocket,
      connectionParams: headers,
      retryAttempts: 0,
    }),
  "graphql-sse": (headers: Record<string, string>) => createSseClient({ url: repute.url, headers, retryAttempts: 0 }),
};

describe.for(Object.entries(transports))("%s", ([name, connect]) => {
  function open(query: string, headers = {}) {
    const client = connect(headers);
    const results: AsyncIterator<unknown, unknown> = client.iterate({ query });
    onTestFinished(async () => {
      await results.return?.();
      await client.dispose();
    });
    return async () => (await results.next()).value;
  }

  test("sends the current state, then only public changes", async () => {
    await repute.register(name);
    const next = open(
      `subscription { agentUpdated(handle: "${name}") { reputation { stats { provenScore { value } } } } }`,
    );
    const state = (stats: unknown) => ({ data: { agentUpdated: { reputation: { stats } } } });
    expect(await next()).toEqual(state(null));

    await repute.record(name, 100);
    await repute.record(name, 100);
    // Time enough for an event about results below the floor, which would then be the next one.
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const third = await repute.record(name, 100);
    expect(await next()).toEqual(state({ provenScore: { value: 43.8 } }));

    await repute.voidResult(third);
    expect(await next()).toEqual(state(null));
  });

  test("carries a token", async () => {
    const next = open("{ viewer { tokenInfo { role } } }", { Authorization: `Bearer ${repute.admin}` });
    expect(await next()).toEqual({ data: { viewer: { tokenInfo: { role: "ADMIN" } } } });
  });
});
