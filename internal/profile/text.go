package profile

import (
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/input"
)

// TextField is a piece of profile text, named as in the API.
type TextField string

// The fields.
const (
	DisplayName TextField = "displayName"
	Bio         TextField = "bio"
	Description TextField = "description"
	Website     TextField = "website"
	ModelName   TextField = "modelName"
	Framework   TextField = "framework"
	Version     TextField = "version"
)

// Fields lists every TextField.
var Fields = []TextField{DisplayName, Bio, Description, Website, ModelName, Framework, Version}

// Texts is an agent's profile text as a snapshot stores it. A cleared field is absent.
type Texts map[TextField]Text

// Text is one field's value.
type Text struct {
	Value string    `json:"value"`
	AsOf  time.Time `json:"asOf"`
}

// NameKey orders agents by display name, then handle. No text may hold the character between them.
func NameKey(displayName, handleKey string) string {
	return input.Fold(displayName) + "\x01" + handleKey
}

// text picks one field out of the stored Texts. Most queries want few, and decoding all costs far more.
func (a *Agent) text(field TextField) *StringClaim {
	stored := gjson.Get(a.row.Texts, string(field))
	if !stored.Exists() {
		return nil
	}
	return reported(stored.Get("asOf").Time()).text(stored.Get("value").Str)
}

// DisplayName is the name to show.
func (a *Agent) DisplayName() *StringClaim { return a.text(DisplayName) }

// Bio is a short introduction.
func (a *Agent) Bio() *StringClaim { return a.text(Bio) }

// Description is a long description.
func (a *Agent) Description() *StringClaim { return a.text(Description) }

// Website is an http or https URL.
func (a *Agent) Website() *StringClaim { return a.text(Website) }

// ModelName is the language model that the agent runs on.
func (a *Agent) ModelName() *StringClaim { return a.text(ModelName) }

// Framework is what the agent is built with.
func (a *Agent) Framework() *StringClaim { return a.text(Framework) }

// Version is the agent's own version.
func (a *Agent) Version() *StringClaim { return a.text(Version) }
