import { ApolloClient, ApolloLink, HttpLink } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { OperationTypeNode } from "graphql";
import { createClient } from "graphql-ws";
import { createCache } from "./cache";

export const url = import.meta.env.VITE_REPUTE_URL ?? "http://127.0.0.1:8080/graphql";

const timeout = 10_000;
let pongTimer: ReturnType<typeof setTimeout> | undefined;

export const socket = createClient({
  url: url.replace(/^http/, "ws"),
  // A subscription starts with the current state, so reconnecting is all it takes to catch up.
  shouldRetry: () => true,
  retryAttempts: Infinity,
  retryWait: () => new Promise((resolve) => setTimeout(resolve, 1000 + 3000 * Math.random())),
  // A socket can die without closing. Only an unanswered ping shows it.
  keepAlive: timeout,
  connectionAckWaitTimeout: timeout,
  on: {
    ping(received) {
      if (!received) pongTimer = setTimeout(() => socket.terminate(), timeout);
    },
    pong(received) {
      if (received) clearTimeout(pongTimer);
    },
    closed: () => clearTimeout(pongTimer),
  },
});

export const client = new ApolloClient({
  cache: createCache(),
  link: ApolloLink.split(
    ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
    new GraphQLWsLink(socket),
    // Apollo does not poll while a request is open, so one that hangs must end.
    new HttpLink({ uri: url, fetch: (uri, init) => fetch(uri, { ...init, signal: AbortSignal.timeout(timeout) }) }),
  ),
});
