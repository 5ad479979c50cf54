package site

import (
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

var profileTexts = []string{"displayName", "bio", "description", "website", "modelName", "framework", "version"}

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
		input := object{"links": strings.Fields(v.form.Get("links"))}
		for _, name := range profileTexts {
			input[name] = v.form.Get(name)
		}
		if _, ok := v.submit("updateProfile", object{"agent": handle, "input": input}); ok {
			return v.redirect(v.link("account", "agents", handle) + "?done=saved")
		}
		return v.showForm("own-agent", decode(data))
	}
	if v.form.Get("do") == "delete" && v.form.confirmed(handle) {
		if _, ok := v.submit("deleteAgent", object{"handle": handle}); ok {
			return v.redirect(v.link("account") + "?done=deleted")
		}
	}
	for _, name := range profileTexts {
		v.form.Set(name, agent.Get(name+".text").Str)
	}
	v.form.Set("links", strings.Join(texts(agent.Get("links.items")), "\n"))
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
		if _, ok := v.submit("claimAgent", object{"claimCode": code}); ok {
			v.clearCookie(claimCookie)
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
