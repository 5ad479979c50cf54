package account

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/owner"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/session"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/usecase"
)

const (
	sessionLife = 14 * 24 * time.Hour
	signUpLife  = 30 * time.Minute
	// sessionsPerSweep keeps the clean-up's transaction short.
	sessionsPerSweep = 5000
)

var (
	errSignUpEnded = fault.New(fault.Unauthenticated, "this sign-in has expired; sign in again")
	errNoNewOwners = fault.New(fault.Forbidden, "registration is closed; ask the operator for an owner token")
)

// Session is a browser's sign-in. Its secret is not a token, and works only with AuthenticateSession.
type Session struct {
	Secret      string
	Life        time.Duration
	NeedsHandle bool // it acts as nobody, and is only good for SignUp
}

// AuthenticateSession returns the holder of the token that a session acts as, or auth.ErrInvalidToken.
func (s *Service) AuthenticateSession(ctx context.Context, secret string) (auth.Caller, error) {
	return s.holder(ctx, s.db.Check.Session.Query().Where(s.liveSession(secret)).QueryToken())
}

func (s *Service) liveSession(secret string) predicate.Session {
	return session.And(session.Hash(hashSecret(secret)), session.ExpiresAtGT(s.db.Now()))
}

// StartSession begins a session that acts as the caller's token, for as long as that works.
func (s *Service) StartSession(ctx context.Context) (Session, error) {
	return usecase.Write(ctx, s.db, auth.People, nil, func(tx *database.Tx) (Session, error) {
		row, err := tx.Token.Query().Where(token.PublicID(auth.From(ctx).TokenID)).Modify(tx.ForUpdate()).Only(ctx)
		if err != nil {
			return Session{}, usecase.IfMissing(err, auth.ErrInvalidToken)
		}
		return storeSession(ctx, tx, &row.ID, auth.Identity{})
	})
}

// SignIn begins a session for a person whom a provider has vouched for.
func (s *Service) SignIn(ctx context.Context, identity auth.Identity) (Session, error) {
	return database.Writing(ctx, s.db, func(tx *database.Tx) (Session, error) {
		key, err := loadDigestKey(ctx, tx)
		if err != nil {
			return Session{}, err
		}
		row, err := tx.Owner.Query().
			Where(owner.IdentityDigest(key.digest(identity.Issuer, identity.Subject)), livingOwner).
			Modify(tx.ForUpdate()).Only(ctx)
		switch {
		case err == nil:
			return ownerSession(ctx, tx, row)
		case !ent.IsNotFound(err):
			return Session{}, err
		case s.Policy.Registration == Closed:
			return Session{}, errNoNewOwners
		}
		return storeSession(ctx, tx, nil, identity)
	})
}

// SignUp makes an owner of the person whose session needs a handle, and replaces that session.
func (s *Service) SignUp(ctx context.Context, secret, handle string) (Session, error) {
	if s.Policy.Registration == Closed {
		return Session{}, errNoNewOwners
	}
	if err := fault.Check(input.Handle(handle), "handle"); err != nil {
		return Session{}, err
	}
	return database.Writing(ctx, s.db, func(tx *database.Tx) (Session, error) {
		pending, err := tx.Session.Query().Where(s.liveSession(secret), session.TokenIDIsNil()).
			Modify(tx.ForUpdate()).Only(ctx)
		if err != nil {
			return Session{}, usecase.IfMissing(err, errSignUpEnded)
		}
		if err := tx.Session.DeleteOne(pending).Exec(ctx); err != nil {
			return Session{}, err
		}
		row, err := storeOwner(ctx, tx, handle, auth.Identity{Issuer: pending.Issuer, Subject: pending.Subject})
		if err != nil {
			return Session{}, err
		}
		return ownerSession(ctx, tx, row)
	})
}

// ownerSession issues a token whose secret nobody gets. So the owner sees its sessions, and can revoke them.
func ownerSession(ctx context.Context, tx *database.Tx, row *ent.Owner) (Session, error) {
	_, issued, err := issue(ctx, tx, tx.Token.Create().SetRole(token.RoleOWNER).SetOwner(row).SetSandbox(false).
		SetLabel("Browser sign-in").SetExpiresAt(tx.Now().Add(sessionLife)))
	if err != nil {
		return Session{}, err
	}
	return storeSession(ctx, tx, &issued.ID, auth.Identity{Issuer: row.Issuer, Subject: row.Subject})
}

func storeSession(ctx context.Context, tx *database.Tx, tokenID *int, identity auth.Identity) (Session, error) {
	begun := Session{Secret: "session_" + rand.Text(), Life: sessionLife}
	if tokenID == nil {
		begun.Life, begun.NeedsHandle = signUpLife, true
	}
	return begun, tx.Session.Create().SetHash(hashSecret(begun.Secret)).SetNillableTokenID(tokenID).
		SetIssuer(identity.Issuer).SetSubject(identity.Subject).SetExpiresAt(tx.Now().Add(begun.Life)).Exec(ctx)
}

// SignOut ends the session with this secret, if there is one.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	return endSessions(ctx, s.db, session.Hash(hashSecret(secret)))
}

// SessionsExpired reports whether EndExpiredSessions has work.
func SessionsExpired(ctx context.Context, db *database.DB) (bool, error) {
	return db.Read.Session.Query().Where(session.ExpiresAtLTE(db.Now())).Exist(ctx)
}

// EndExpiredSessions removes sessions that no longer work.
func EndExpiredSessions(ctx context.Context, db *database.DB) error {
	return endSessions(ctx, db, session.ExpiresAtLTE(db.Now()))
}

// endSessions deletes sessions, and the tokens that were issued for them.
func endSessions(ctx context.Context, db *database.DB, where predicate.Session) error {
	rows, err := db.Read.Session.Query().Where(where).Limit(sessionsPerSweep).All(ctx)
	if len(rows) == 0 {
		return database.Classify(err)
	}
	var ids, tokenIDs []int
	for _, row := range rows {
		ids = append(ids, row.ID)
		if row.Issuer != "" {
			tokenIDs = append(tokenIDs, row.TokenID)
		}
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		return usecase.Exec(ctx,
			tx.Token.Delete().Where(token.IDIn(tokenIDs...)).Exec,
			tx.Session.Delete().Where(session.IDIn(ids...)).Exec)
	})
}
