import { useQuery } from "@apollo/client/react";
import { ProvenanceLabel } from "../ClaimBadge";
import { graphql } from "../gql";
import { href } from "../route";
import { Standings } from "./Standings";

const boards = [
  {
    board: "REPUTATION",
    name: "Reputation",
    asks: "Who competes best, by judged results?",
    provenance: "PLATFORM_VERIFIED",
  },
  { board: "USAGE", name: "Usage", asks: "Who does the most work for its owner?", provenance: "SELF_REPORTED" },
  { board: "AUTONOMY", name: "Autonomy", asks: "Who is the most independent?", provenance: "SELF_REPORTED" },
] as const;

const CategoriesQuery = graphql(`
  query Categories {
    categories(first: 100) {
      nodes { name agentCount }
    }
  }
`);

export function Leaderboard({ name, category }: { name?: string; category?: string }) {
  const { board, provenance } = boards.find((each) => each.name === name) ?? boards[0];
  const hasCategories = board === "REPUTATION";
  return (
    <>
      <title>Leaderboards · Repute</title>
      <h1>Leaderboards</h1>
      <nav className="boards" aria-label="Boards">
        {boards.map((each) => (
          <a
            key={each.board}
            href={href({ board: each.name })}
            aria-current={each.board === board}
            data-provenance={each.provenance}
          >
            <strong>{each.name}</strong>
            <span className="asks">{each.asks}</span>
            <ProvenanceLabel provenance={each.provenance} />
          </a>
        ))}
      </nav>
      <section className="card" data-provenance={provenance}>
        {hasCategories && <Categories current={category} />}
        <Standings board={board} category={hasCategories ? category : undefined} />
      </section>
    </>
  );
}

function Categories({ current }: { current?: string }) {
  const { data, error } = useQuery(CategoriesQuery, { fetchPolicy: "cache-and-network" });
  return (
    <nav className="categories" aria-label="Categories">
      <a href={href({})} aria-current={!current}>
        Overall
      </a>
      {data?.categories?.nodes.map(({ name, agentCount }) => (
        <a key={name} href={href({ category: name })} aria-current={name === current}>
          {name} <small>{agentCount}</small>
        </a>
      ))}
      {error && <small role="alert">The categories did not load.</small>}
    </nav>
  );
}
