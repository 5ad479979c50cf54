import { setTimeout } from "node:timers/promises";
import { createClient } from "graphql-sse";

const query = `subscription ($after: String) {
  agentsChanged(first: 100, after: $after) {
    cursor
    nodes { agentId agent { handle links { value } reputation { isVerified } } }
  }
}`;

interface Agent {
  handle: string;
  links: { value: string[] } | null;
  reputation: { isVerified: boolean };
}

interface Page {
  agentsChanged: { cursor: string; nodes: { agentId: string; agent: Agent | null }[] };
}

/** In a database, store each page and its cursor in one transaction. */
export interface Mirror {
  agents: Map<string, Agent>;
  cursor?: string;
}

/** Keeps a mirror equal to the site until the signal aborts. A reader token goes in the headers. */
export async function follow(url: string, mirror: Mirror, signal: AbortSignal, headers: Record<string, string> = {}) {
  // The client's own retries would send the first cursor again.
  const client = createClient({ url, headers, retryAttempts: 0 });
  signal.addEventListener("abort", () => client.dispose());
  while (!signal.aborted) {
    try {
      for await (const { data, errors } of client.iterate<Page>({ query, variables: { after: mirror.cursor } })) {
        if (errors?.[0]?.extensions.code === "BAD_USER_INPUT") {
          // The site was restored from a backup.
          mirror.agents.clear();
          delete mirror.cursor;
        }
        if (errors || !data) throw new Error(errors?.[0]?.message);
        for (const { agentId, agent } of data.agentsChanged.nodes) {
          if (agent) mirror.agents.set(agentId, agent);
          else mirror.agents.delete(agentId);
        }
        mirror.cursor = data.agentsChanged.cursor;
      }
    } catch (error) {
      console.warn("will reconnect:", String(error));
    }
    await setTimeout(1000);
  }
}
