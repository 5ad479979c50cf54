package site

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/auth"
)

// asOwner is signedIn for the pages that are of no use to a judge or admin.
func asOwner(page func(*visit) error) func(*visit) error {
	return signedIn(func(v *visit) error {
		if v.call.Role != auth.Owner {
			return v.redirect(v.link("account"))
		}
		return page(v)
	})
}

func (v *visit) account() error {
	data, err := v.run("account", object{"after": optional(v.param("after"))})
	if err != nil {
		return err
	}
	switch self, handle := data.Get("viewer.tokenInfo.ownerHandle").Str, v.form.Get("handle"); {
	case self == "": // a judge or admin, who has no forms here
	case v.form.Get("do") == "register":
		if payload, ok := v.submit("registerAgent", object{"handle": handle}); ok {
			return v.showToken(payload, handle)
		}
	case v.form.Get("do") == "erase" && v.form.confirmed(self):
		if _, ok := v.submit("deleteOwner", object{"handle": self}); ok {
			return v.leave("erased")
		}
	}
	return v.showForm("account", decode(data))
}

// showToken runs no further operation, whose failure would lose the secret.
func (v *visit) showToken(payload gjson.Result, agent string) error {
	return v.showForm("new-token", object{"token": payload.Get("token").Str, "agent": agent})
}

// profileFields has each field of the profile form, and what it shows for a line break.
var profileFields = map[string]string{
	"bio": "\n", "description": "\n", "links": "\n",
	"displayName": " ", "website": " ", "modelName": " ", "framework": " ", "version": " ",
}

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

// fillProfile also notes what each field showed, for editedProfile.
func (f *form) fillProfile(agent gjson.Result) {
	shown := ""
	for name, newline := range profileFields {
		text := agent.Get(name + ".text").Str
		if name == "links" {
			text = strings.Join(texts(agent.Get("links.items")), "\n")
		}
		f.Set(name, lineBreak.ReplaceAllString(text, newline))
		shown += f.digest(name)
	}
	f.Set("shown", shown)
}

// editedProfile leaves out untouched fields, which the agent or another tab may have changed since they were shown.
func (f *form) editedProfile() object {
	input := object{}
	for name := range profileFields {
		switch {
		case strings.Contains(f.Get("shown"), f.digest(name)):
		case name == "links":
			input[name] = strings.Fields(f.Get(name))
		default:
			input[name] = f.Get(name)
		}
	}
	return input
}

func (f *form) digest(name string) string {
	return fmt.Sprintf("%.8x.", sha256.Sum256([]byte(name+" "+f.Get(name))))
}

func (v *visit) ownAgent() error {
	data, err := v.run("ownAgent", object{"handle": v.r.PathValue("handle")})
	if err != nil {
		return err
	}
	agent := data.Get("agent")
	if agent.Get("owner.handle").Str != data.Get("viewer.tokenInfo.ownerHandle").Str {
		return notFound("You have no such agent, or an admin has hidden it.")
	}
	handle := agent.Get("handle").Str
	if v.form.Get("do") == "save" {
		if _, ok := v.submit("updateProfile", object{"agent": handle, "input": v.form.editedProfile()}); ok {
			return v.redirect(v.link("account", "agents", handle) + "?done=saved")
		}
		return v.showForm("own-agent", decode(data))
	}
	if v.form.Get("do") == "delete" && v.form.confirmed(handle) {
		if _, ok := v.submit("deleteAgent", object{"handle": handle}); ok {
			return v.redirect(v.link("account") + "?done=deleted")
		}
	}
	v.form.fillProfile(agent)
	return v.showForm("own-agent", decode(data))
}

func (v *visit) ownTokens() error {
	switch v.form.Get("do") {
	case "create":
		agent, sandbox := strings.CutSuffix(v.form.Get("holder"), " sandbox")
		input := object{"role": auth.Agent, "agent": optional(agent), "sandbox": sandbox, "label": v.form.Get("label")}
		if agent == "" {
			input["role"] = auth.Owner
		}
		if day := v.form.Get("expiresAt"); day != "" {
			input["expiresAt"] = day + "T00:00:00Z"
		}
		if payload, ok := v.submit("createToken", object{"input": input}); ok {
			return v.showToken(payload, agent)
		}
	case "revoke":
		if _, ok := v.submit("revokeToken", object{"id": v.form.Get("token")}); ok {
			return v.redirect(v.root + v.address().Whole())
		}
	}
	return v.showOwn("ownTokens", "own-tokens")
}

func (v *visit) ownResults() error { return v.showOwn("ownResults", "own-results") }

// showOwn shows a page of a list, which may be narrowed to one agent.
func (v *visit) showOwn(operation, page string) error {
	data, err := v.run(operation, object{"agent": optional(v.param("agent")), "after": optional(v.param("after"))})
	if err != nil {
		return err
	}
	return v.showForm(page, decode(data))
}

// claimCodeLife is how long a browser keeps a claim code for its person to sign in.
const claimCodeLife = time.Hour

// claimCode finds the code in a whole link too.
var claimCode = regexp.MustCompile(`claim_\w{1,64}`)

// claimAgent gets its code only by POST. A link has it after the #, which reaches neither a preview nor a log.
func (v *visit) claimAgent() error {
	switch code := claimCode.FindString(v.form.Get("claimCode")); {
	case v.r.Method != http.MethodPost:
		v.form.Set("claimCode", v.cookie(v.r, claimCookie))
	case code == "":
		v.form.refuse("must start with claim_", "claimCode")
	case v.call.Role != auth.Owner:
		v.setCookie(claimCookie, code, claimCodeLife)
		return v.detour("sign-in", "/claim")
	default:
		if code == v.cookie(v.r, claimCookie) { // any other is still waiting, in another tab
			v.clearCookie(claimCookie)
		}
		if _, ok := v.submit("claimAgent", object{"claimCode": code}); ok {
			return v.redirect(v.link("account") + "?done=claimed")
		}
	}
	if v.call.Role != auth.Owner {
		return v.showForm("claim", object{})
	}
	data, err := v.run("claim", object{})
	if err != nil {
		return err
	}
	return v.showForm("claim", decode(data))
}
