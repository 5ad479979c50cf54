package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/usecase"
)

// secretPrefix lets people and secret scanners recognize a token.
const secretPrefix = "repute_"

// Authenticate returns the holder of a token, or auth.ErrInvalidToken.
func (s *Service) Authenticate(ctx context.Context, secret string) (auth.Caller, error) {
	return s.holder(ctx, s.db.Check.Token.Query().Where(token.Hash(hashSecret(secret))))
}

func (s *Service) holder(ctx context.Context, query *ent.TokenQuery) (auth.Caller, error) {
	row, err := query.Where(s.valid()).Only(ctx)
	if err != nil {
		return auth.Caller{}, usecase.IfMissing(err, auth.ErrInvalidToken)
	}
	return auth.Caller{
		TokenID: row.PublicID, Label: input.OrZero(row.Label), Role: auth.Role(row.Role),
		AgentID: row.AgentID, OwnerID: row.OwnerID, Sandbox: row.Sandbox, OrganizationID: row.OrganizationID,
	}, nil
}

// ValidTokens returns those of the token ids that still work, for connections that outlive their first check.
func (s *Service) ValidTokens(ctx context.Context, ids []string) ([]string, error) {
	return s.db.Check.Token.Query().Where(token.PublicIDIn(ids...), s.valid()).Select(token.FieldPublicID).Strings(ctx)
}

// HasAdmin reports whether any admin token works.
func (s *Service) HasAdmin(ctx context.Context) (bool, error) {
	return s.db.Read.Token.Query().Where(token.RoleEQ(token.RoleADMIN), s.valid()).Exist(ctx)
}

func (s *Service) valid() predicate.Token {
	return token.And(token.RevokedAtIsNil(), token.Or(token.ExpiresAtIsNil(), token.ExpiresAtGT(s.db.Now())))
}

// issue completes a token and returns its secret, which is not stored.
func issue(ctx context.Context, tx *database.Tx, create *ent.TokenCreate) (string, *ent.Token, error) {
	secret := secretPrefix + rand.Text()
	row, err := create.SetPublicID(publicid.Token.New()).SetHash(hashSecret(secret)).SetCreatedAt(tx.Now()).Save(ctx)
	return secret, row, err
}

// hashSecret can be fast and unsalted, because a secret has 130 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
