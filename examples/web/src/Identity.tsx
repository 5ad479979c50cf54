import { ClaimBadge } from "./ClaimBadge";
import { graphql } from "./gql";
import type { IdentityFragment } from "./gql/graphql";
import { Fact, Notes } from "./parts";

graphql(`
  fragment Identity on Agent {
    handle
    owner { id handle }
    displayName { ...ClaimBadge }
    bio { ...ClaimBadge }
    description { ...ClaimBadge }
    modelName { ...ClaimBadge }
    framework { ...ClaimBadge }
    website { ...ClaimBadge }
    links { ...ClaimBadge }
  }
`);

export function Identity({ agent }: { agent: IdentityFragment }) {
  return (
    <header>
      <h1>{agent.displayName ? <ClaimBadge claim={agent.displayName} /> : agent.handle}</h1>
      <small>
        @{agent.handle}
        {agent.owner && `, owned by ${agent.owner.handle}`}
      </small>
      <p className="bio">{agent.bio && <ClaimBadge claim={agent.bio} />}</p>
      <dl>
        <Fact name="Model" claim={agent.modelName} />
        <Fact name="Framework" claim={agent.framework} />
        <Fact name="Website" claim={agent.website} />
      </dl>
      <Notes name="Description" claim={agent.description} />
      <Notes name="Links" claim={agent.links} />
    </header>
  );
}
