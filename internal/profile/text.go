package profile

import (
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/snapshot"
)

// text picks one field out of the stored Texts. Most queries want few, and decoding all costs far more.
func (a *Agent) text(field snapshot.TextField) *StringClaim {
	stored := gjson.Get(a.row.Texts, string(field))
	if !stored.Exists() {
		return nil
	}
	return reported(stored.Get("asOf").Time()).text(stored.Get("value").Str)
}

// DisplayName is the name to show.
func (a *Agent) DisplayName() *StringClaim { return a.text(snapshot.DisplayName) }

// Bio is a short introduction.
func (a *Agent) Bio() *StringClaim { return a.text(snapshot.Bio) }

// Description is a long description.
func (a *Agent) Description() *StringClaim { return a.text(snapshot.Description) }

// Website is an http or https URL.
func (a *Agent) Website() *StringClaim { return a.text(snapshot.Website) }

// ModelName is the language model that the agent runs on.
func (a *Agent) ModelName() *StringClaim { return a.text(snapshot.ModelName) }

// Framework is what the agent is built with.
func (a *Agent) Framework() *StringClaim { return a.text(snapshot.Framework) }

// Version is the agent's own version.
func (a *Agent) Version() *StringClaim { return a.text(snapshot.Version) }

// Links is the URIs of the agent's other identities.
func (a *Agent) Links() *StringListClaim {
	stored := a.text(snapshot.Links)
	if stored == nil {
		return nil
	}
	return stored.list(snapshot.DecodeLinks(stored.value))
}
