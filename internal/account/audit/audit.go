// Package audit keeps the append-only log of who voided, hid, deleted or issued what, and why.
package audit

import (
	"context"
	"database/sql"
	"strings"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/auditentry"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
)

// Action is what an entry records.
type Action string

// The actions.
const (
	ResultVoided        Action = "RESULT_VOIDED"
	AgentHidden         Action = "AGENT_HIDDEN"
	AgentRestored       Action = "AGENT_RESTORED"
	AgentDeleted        Action = "AGENT_DELETED"
	AgentRecovered      Action = "AGENT_RECOVERED"
	AgentRenamed        Action = "AGENT_RENAMED"
	AgentOwnerSet       Action = "AGENT_OWNER_SET"
	OwnerCreated        Action = "OWNER_CREATED"
	OwnerHidden         Action = "OWNER_HIDDEN"
	OwnerRestored       Action = "OWNER_RESTORED"
	OwnerDeleted        Action = "OWNER_DELETED"
	ProfileEdited       Action = "PROFILE_EDITED"
	HandleReleased      Action = "HANDLE_RELEASED"
	TokenCreated        Action = "TOKEN_CREATED"
	TokenExpirySet      Action = "TOKEN_EXPIRY_SET" //nolint:gosec // no credential
	TokenRevoked        Action = "TOKEN_REVOKED"
	ChallengeDeleted    Action = "CHALLENGE_DELETED"
	ChallengeRetired    Action = "CHALLENGE_RETIRED"
	ChallengeRestored   Action = "CHALLENGE_RESTORED"
	ChallengeMoved      Action = "CHALLENGE_MOVED"
	ChallengesRevealed  Action = "CHALLENGES_REVEALED"
	RunDeleted          Action = "RUN_DELETED"
	AttemptForfeited    Action = "ATTEMPT_FORFEITED"
	SuiteCreated        Action = "SUITE_CREATED"
	SuiteUpdated        Action = "SUITE_UPDATED"
	SuiteDeleted        Action = "SUITE_DELETED"
	OrganizationDeleted Action = "ORGANIZATION_DELETED"
	MemberAdded         Action = "MEMBER_ADDED"
	MemberRemoved       Action = "MEMBER_REMOVED"
)

// Event is something to log. Agent and Reason may be absent.
type Event struct {
	Action  Action
	Subject string
	Agent   *ent.Agent
	Reason  *string
}

// Append logs events in the name of the context's caller, in the transaction that brings them about.
func Append(ctx context.Context, tx *database.Tx, events ...Event) error {
	caller, now := auth.From(ctx), tx.Now()
	token := sql.NullString{String: caller.TokenID, Valid: caller.TokenID != ""}
	rows := make([][]any, len(events))
	for i, event := range events {
		var handleKey any
		if event.Agent != nil {
			handleKey = event.Agent.HandleKey
		}
		rows[i] = []any{now, string(event.Action), describe(caller), token, event.Subject, handleKey, event.Reason}
	}
	return tx.Insert(ctx, auditentry.Table, []string{
		auditentry.FieldAt, auditentry.FieldAction, auditentry.FieldActor, auditentry.FieldActorToken,
		auditentry.FieldSubject, auditentry.FieldHandleKey, auditentry.FieldReason,
	}, rows)
}

func describe(caller auth.Caller) string {
	role := strings.ToLower(string(caller.Role))
	switch {
	case caller.Anonymous():
		return "anonymous"
	case caller.Label == "", caller.HasAgents(): // whose labels are erased with them
		return role
	}
	return role + " (" + caller.Label + ")"
}
