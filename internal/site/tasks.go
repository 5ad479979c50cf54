package site

import "fmt"

// tasks lists an open suite's challenges, or the results at one of them, or those of one agent.
func (v *visit) tasks() error {
	suite, agent, task := v.param("suite"), v.param("agent"), v.param("task")
	if suite == "" {
		return v.redirect(v.link("boards"))
	}
	data, err := v.run("tasks", object{
		"suite": suite, "agent": optional(agent), "task": optional(task), "after": optional(v.param("after")),
		"handle": agent, "slug": task, "results": agent+task != "",
	})
	switch {
	case err != nil:
		return err
	case !data.Get("suite").IsObject():
		return noSuite(suite)
	case !data.Get("suite.showsResults").Bool():
		return notFound("This suite keeps its single results secret.")
	case agent != "" && !data.Get("agent").IsObject():
		return noAgent(agent)
	case task != "" && !data.Get("challenge").IsObject():
		return notFound(fmt.Sprintf("There is no challenge named “%s”.", task))
	}
	return v.show("tasks", data, nil)
}
