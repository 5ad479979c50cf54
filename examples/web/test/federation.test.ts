import { ApolloGateway, IntrospectAndCompose, RemoteGraphQLDataSource } from "@apollo/gateway";
import { ApolloServer } from "@apollo/server";
import {
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { startStandaloneServer } from "@apollo/server/standalone";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";
import { afterAll, expect, test, vi } from "vitest";
import { blocks } from "./guide";
import { run, startRepute } from "./repute";

// By default a gateway reports to Apollo, and asks each cloud's metadata service where it runs.
vi.stubEnv("APOLLO_TELEMETRY_DISABLED", "true");
const plugins = [
  ApolloServerPluginInlineTraceDisabled(),
  ApolloServerPluginSchemaReportingDisabled(),
  ApolloServerPluginUsageReportingDisabled(),
];

const repute = await startRepute();
const reader = run("token", "create", "--role", "reader", ...repute.database).trim();

async function idOf(handle: string) {
  return (await repute.request<{ agent: { id: string } }>(`{ agent(handle: "${handle}") { id } }`)).agent.id;
}

await repute.register("before");
await repute.register("shy");
const [heron, puffin, shy] = [await idOf("demo-heron"), await idOf("demo-puffin"), await idOf("shy")];
await repute.mutate(`renameAgent(handle: "before", newHandle: "after", reason: "test")`);
await repute.hide("shy");

async function serve(server: ApolloServer) {
  const { url } = await startStandaloneServer(server, { listen: { host: "127.0.0.1", port: 0 } });
  afterAll(() => server.stop());
  return url;
}

type Key = Record<string, string>;

/** A gateway over Repute and a shop. The shop knows agents by one key, and lists those with the given values of it. */
async function startGateway(key: "id" | "handle", listed: string[], priced: string) {
  const guide = blocks.find(({ code }) => code.startsWith("# shop.graphql\n"))?.code ?? "";
  const own = key === "id" ? guide : guide.replace(`"id") {\n  id: ID!`, `"handle") {\n  handle: String!`);
  const clashing = `
    extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable", "@override"])
    scalar DateTime
    interface Node { id: ID! }
    type PageInfo @shareable { hasNextPage: Boolean! hasPreviousPage: Boolean! startCursor: String endCursor: String }
    type Shop implements Node { id: ID! openedAt: DateTime! pageInfo: PageInfo! }
    extend type Agent implements Node
    extend type Query { node(id: ID!): Node @override(from: "repute") }`;
  const typeDefs = parse(key === "id" ? own.replace(/^extend schema .*/m, "") + clashing : own);
  const shop = { __typename: "Shop", openedAt: "2026-01-01T00:00:00Z", pageInfo: { hasNextPage: false } };
  const resolvers = {
    Query: {
      listings: () => listed.map((value) => ({ agent: { [key]: value } })),
      ...(key === "id" && {
        node: (_: unknown, { id }: Key) => (id?.startsWith("agent:") ? { __typename: "Agent", id } : { ...shop, id }),
      }),
    },
    Agent: { price: (agent: Key) => (agent[key] === priced ? 40 : null) },
  };
  const schema = buildSubgraphSchema({ typeDefs, resolvers });
  const subgraphs = [
    { name: "repute", url: repute.url },
    { name: "shop", url: await serve(new ApolloServer({ schema, plugins })) },
  ];
  const gateway = new ApolloGateway({
    supergraphSdl: new IntrospectAndCompose({ subgraphs }),
    buildService: ({ name, url }) =>
      new RemoteGraphQLDataSource({
        url,
        willSendRequest({ request }) {
          if (name === "repute") request.http?.headers.set("Authorization", `Bearer ${reader}`);
        },
      }),
  });
  const url = await serve(new ApolloServer({ gateway, plugins }));
  return async (query: string) => {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query }) });
    const { data, errors } = (await response.json()) as Record<string, unknown>;
    return { data, errors };
  };
}

const gateways = {
  id: await startGateway("id", [heron, "agent:unknown", puffin, shy, heron], heron),
  handle: await startGateway("handle", ["DEMO-Heron", "nobody", "demo-puffin", "shy", "before"], "demo-heron"),
};
const keys = ["id", "handle"] as const;

test.for(keys)("the shop's listings reach Repute's agents by %s", async (key) => {
  const reply = await gateways[key](`{ listings { agent { id reputation { stats { __typename } } } } }`);
  const verified = { id: heron, reputation: { stats: { __typename: "ReputationStats" } } };
  const last = key === "id" ? verified : { id: await idOf("after"), reputation: { stats: null } };
  const agents = [verified, null, { id: puffin, reputation: { stats: null } }, null, last];
  expect(reply).toEqual({ data: { listings: agents.map((agent) => ({ agent })) } });
});

test.for(keys)("Repute's agents reach the shop's fields by %s", async (key) => {
  const reply = await gateways[key](`{ agentsByHandle(handles: ["DEMO-HERON", "nobody", "before"]) { handle price } }`);
  expect(reply).toEqual({
    data: { agentsByHandle: [{ handle: "demo-heron", price: 40 }, null, { handle: "after", price: null }] },
  });
});

test("an unknown agent stays an object if only nullable fields are selected", async () => {
  const { data } = await gateways.id(`{ listings { agent { id bio { text } } } }`);
  expect(data).toHaveProperty("listings.1.agent", { id: "agent:unknown", bio: null });
});

test("the shop shares Relay's types, and takes over node", async () => {
  const reply = await gateways.id(`{
    shop: node(id: "shop:1") { ... on Shop { openedAt pageInfo { hasNextPage } } }
    agent: node(id: "${heron}") { ... on Agent { handle price } }
    agents(first: 1) { pageInfo { hasNextPage } }
  }`);
  expect(reply).toEqual({
    data: {
      shop: { openedAt: "2026-01-01T00:00:00Z", pageInfo: { hasNextPage: false } },
      agent: { handle: "demo-heron", price: 40 },
      agents: { pageInfo: { hasNextPage: true } },
    },
  });
});

test("a refusal keeps its code", async () => {
  expect(await gateways.id(`{ auditLog { nodes { action } } }`)).toMatchObject({
    errors: [{ extensions: { code: "FORBIDDEN" } }],
  });
});
