// Package explorer serves GraphiQL, open on a query that works on any site. gqlgen's own page cannot set one.
package explorer

import (
	_ "embed"
	"html/template"
	"net/http"
)

var (
	//go:embed explorer.html
	source string
	//go:embed opening.graphql
	openingQuery string

	page = template.Must(template.New("explorer").Parse(source))
)

// Handler serves the page.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // people paste tokens here
		_ = page.Execute(w, openingQuery)                                   // fails only if the client has left
	})
}
