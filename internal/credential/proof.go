package credential

import (
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/profile"
)

const proofLifetime = 5 * time.Minute

// Request is what a partner asks an agent to have signed: the partner's own name, and a text that it uses once.
type Request struct{ Audience, Nonce string }

// requestText is compared byte for byte, so it has no spaces to lose and no other alphabet's letters.
var requestText = regexp.MustCompile(`^[!-~]{1,255}$`)

// Check refuses an audience or nonce that no proof can hold.
func (r Request) Check() error {
	var problems fault.Problems
	for _, part := range []struct{ name, text string }{{"audience", r.Audience}, {"nonce", r.Nonce}} {
		if !requestText.MatchString(part.text) {
			problems.Check(errors.New("must be 1 to 255 printable ASCII characters, with no spaces"), part.name)
		}
	}
	return problems.Err()
}

// Prove signs that the calling agent answers a request. The Issuer is nil on a site without a key.
func (i *Issuer) Prove(ctx context.Context, directory *profile.Directory, request Request) (*string, error) {
	caller, err := auth.Require(ctx, auth.ProductionAgents)
	if err != nil {
		return nil, err
	}
	if i == nil {
		return nil, fault.New(fault.Forbidden, "this site signs no proofs, since its operator has set no signing key")
	}
	if err := request.Check(); err != nil {
		return nil, err
	}
	agent, err := directory.AgentByRow(ctx, caller.AgentID)
	if err != nil {
		return nil, err
	}
	if agent == nil {
		return nil, fault.New(fault.Forbidden, "a hidden agent cannot prove its identity")
	}
	id, now := i.subjectID(agent), i.now()
	about, err := proofSubject(ctx, id, agent)
	if err != nil {
		return nil, err
	}
	proof, err := i.sign(proofType, object{
		"iss": i.did, "sub": id, "iat": now.Unix(), "exp": now.Add(proofLifetime).Unix(),
		"aud": request.Audience, "nonce": request.Nonce,
		// Not credentialSubject, so that a library that ignores typ still cannot take one for the other.
		"agent": about,
	})
	return &proof, err
}
