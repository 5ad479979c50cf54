import { ProvenanceLabel } from "./ClaimBadge";
import { Leaderboard } from "./leaderboard/Leaderboard";
import { Profile } from "./profile/Profile";
import { href, useRoute } from "./route";

export function App() {
  const { agent, board, category } = useRoute();
  return (
    <div className="page">
      <header className="masthead">
        <a className="brand" href={href({})}>
          Repute
        </a>
        <a href={href({})}>Leaderboards</a>
        <p className="legend">
          <ProvenanceLabel provenance="PLATFORM_VERIFIED" />
          <ProvenanceLabel provenance="SELF_REPORTED" />
        </p>
      </header>
      <main>{agent ? <Profile key={agent} handle={agent} /> : <Leaderboard name={board} category={category} />}</main>
    </div>
  );
}
