// Package guides serves what tells a programmer or an agent how to use the API.
package guides

import (
	"bytes"
	"cmp"
	"embed"
	htmltemplate "html/template"
	"io"
	"net/http"
	"text/template"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/httpapi/send"
)

var (
	//go:embed explorer.html llms.txt skill.md
	sources embed.FS
	//go:embed opening.graphql
	openingQuery string

	pages = htmltemplate.Must(htmltemplate.ParseFS(sources, "*.html"))
	texts = template.Must(template.ParseFS(sources, "llms.txt", "skill.md"))
)

// Handlers returns the handler of each path.
// Links are relative if the public URL is empty: a Host header could be anyone's.
func Handlers(publicURL string) map[string]http.Handler {
	site := map[string]string{"PublicURL": publicURL, "Base": cmp.Or(publicURL, "."), "Query": openingQuery}
	filled := func(execute func(io.Writer, string, any) error, name string) func(io.Writer) error {
		return func(w io.Writer) error { return execute(w, name, site) }
	}
	return map[string]http.Handler{
		"/explorer":       file("text/html", filled(pages.ExecuteTemplate, "explorer.html")),
		"/llms.txt":       file("text/plain", filled(texts.ExecuteTemplate, "llms.txt")),
		"/skill.md":       file("text/markdown", filled(texts.ExecuteTemplate, "skill.md")),
		"/schema.graphql": file("text/plain", func(w io.Writer) error { graph.PrintSchema(w); return nil }),
	}
}

func file(mediaType string, write func(io.Writer) error) http.Handler {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		panic(err) // the templates are compiled in
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // people paste tokens into the explorer
		send.Body(w, http.StatusOK, mediaType, content.Bytes())
	})
}
