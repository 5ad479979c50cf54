package profile

import (
	"time"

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

func (t Texts) claim(field TextField) *StringClaim {
	text, ok := t[field]
	if !ok {
		return nil
	}
	return reported(text.AsOf).text(text.Value)
}

// DisplayName is the name to show.
func (t Texts) DisplayName() *StringClaim { return t.claim(DisplayName) }

// Bio is a short introduction.
func (t Texts) Bio() *StringClaim { return t.claim(Bio) }

// Description is a long description.
func (t Texts) Description() *StringClaim { return t.claim(Description) }

// Website is an http or https URL.
func (t Texts) Website() *StringClaim { return t.claim(Website) }

// ModelName is the language model that the agent runs on.
func (t Texts) ModelName() *StringClaim { return t.claim(ModelName) }

// Framework is what the agent is built with.
func (t Texts) Framework() *StringClaim { return t.claim(Framework) }

// Version is the agent's own version.
func (t Texts) Version() *StringClaim { return t.claim(Version) }
