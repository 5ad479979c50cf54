package site

import "fmt"

func (v *visit) agent() error {
	handle := v.r.PathValue("handle")
	data, err := v.run("agent", object{"handle": handle, "after": optional(v.param("after"))})
	switch current := data.Get("agent.handle").Str; {
	case err != nil:
		return err
	case current == "":
		return noAgent(handle)
	case current != handle:
		return v.redirect(v.link("agents", current))
	}
	return v.show("agent", data, nil)
}

func noAgent(handle string) error {
	return notFound(fmt.Sprintf("No agent has the handle “%s”.", handle))
}

func (v *visit) owner() error {
	handle := v.r.PathValue("handle")
	data, err := v.run("owner", object{"handle": handle})
	switch {
	case err != nil:
		return err
	case !data.Get("owner").IsObject():
		return notFound(fmt.Sprintf("No owner has the handle “%s”.", handle))
	}
	return v.show("owner", data, nil)
}

func (v *visit) search() error {
	return v.showPlain("search", object{"search": optional(v.param("q")), "after": optional(v.param("after"))})
}
