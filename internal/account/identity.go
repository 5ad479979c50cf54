package account

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/owner"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/usecase"
)

// digestKey lets a site know a deleted owner again, without keeping its identity or handle.
type digestKey string

func loadDigestKey(ctx context.Context, tx *database.Tx) (digestKey, error) {
	row, err := tx.DigestKey.Get(ctx, 1)
	if ent.IsNotFound(err) {
		row, err = tx.DigestKey.Create().SetID(1).SetSecret(rand.Text()).Save(ctx)
	}
	if err != nil {
		return "", err
	}
	return digestKey(row.Secret), nil
}

// digest starts with a character that no handle has.
func (k digestKey) digest(parts ...string) string {
	mac := hmac.New(sha256.New, []byte(k))
	_, _ = fmt.Fprintf(mac, "%+q", parts)
	return fmt.Sprintf("#%x", mac.Sum(nil))
}

// storeOwner creates an owner, or brings back the deleted one with this identity.
// An admin gives no identity. Then the handle stands for it, and may look like another's.
func storeOwner(ctx context.Context, tx *database.Tx, handle string, identity auth.Identity) (*ent.Owner, error) {
	tx.MarkPublic()
	key, err := loadDigestKey(ctx, tx)
	if err != nil {
		return nil, err
	}
	handleKey, bare, byAdmin := input.Key(handle), input.BareKey(handle), identity == auth.Identity{}
	digest := key.digest(identity.Issuer, cmp.Or(identity.Subject, handleKey))
	rivals := owner.And(owner.BareKeyIn(bare, key.digest(bare)), owner.IdentityDigestNEQ(digest))
	refusal := "is taken, or differs from another owner's only in '-', '_' or '.'; choose another"
	if byAdmin {
		rivals, refusal = owner.HandleKey(handleKey), "is taken; choose another, or issue that owner a token"
	}
	if err := tx.LockName(ctx, "owner "+bare); err != nil {
		return nil, err
	}
	if taken, err := tx.Owner.Query().Where(rivals).Exist(ctx); err != nil || taken {
		return nil, cmp.Or(err, fault.Refuse(fault.Taken, refusal, "handle"))
	}

	row, err := tx.Owner.Query().Where(owner.IdentityDigest(digest)).Modify(tx.ForUpdate()).Only(ctx)
	switch {
	case ent.IsNotFound(err):
		row, err = tx.Owner.Create().SetPublicID(publicid.Owner.New()).SetIdentityDigest(digest).
			SetHandle(handle).SetHandleKey(handleKey).SetBareKey(bare).
			SetIssuer(identity.Issuer).SetSubject(identity.Subject).
			SetState(owner.StateVisible).SetDeletedAgents(0).SetCountedAt(tx.Now()).Save(ctx)
	case err != nil:
	case row.State != owner.StateDeleted:
		return row, nil // the person has chosen a handle in another browser
	default:
		state := owner.StateVisible
		if row.ReturnsHidden && !byAdmin { // or deleting oneself would undo an admin's hiding
			state = owner.StateHidden
		}
		row, err = row.Update().SetHandle(handle).SetHandleKey(handleKey).SetBareKey(bare).
			SetIssuer(identity.Issuer).SetSubject(identity.Subject).SetState(state).Save(ctx)
	}
	if err != nil {
		return nil, err
	}
	return row, audit.Append(ctx, tx, audit.Event{Action: audit.OwnerCreated, Subject: handle})
}

// eraseOwner removes a locked owner's tokens, with their sessions, and all that names it.
// The digest of its handle keeps others from choosing that.
func eraseOwner(ctx context.Context, tx *database.Tx, row *ent.Owner) error {
	key, err := loadDigestKey(ctx, tx)
	if err != nil {
		return err
	}
	return usecase.Exec(ctx,
		tx.Token.Delete().Where(token.OwnerID(row.ID)).Exec,
		tx.Owner.Update().Where(owner.ID(row.ID)).SetState(owner.StateDeleted).
			SetReturnsHidden(row.State == owner.StateHidden).SetIssuer("").SetSubject("").
			SetHandle("").SetHandleKey(row.IdentityDigest).SetBareKey(key.digest(row.BareKey)).Save)
}
