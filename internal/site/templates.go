package site

import (
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// operations is one GraphQL document, so that pages can share fragments.
var operations = func() string {
	var document strings.Builder
	for _, name := range glob("pages/*.graphql") {
		text, _ := files.ReadFile(name) // it is embedded
		document.Write(text)
	}
	return document.String()
}()

func glob(pattern string) []string {
	names, _ := fs.Glob(files, pattern) // fails only on a bad pattern
	return names
}

// parseTemplates gives each page the layout and the other parts that pages share.
// It does that when a page is first drawn, so that the collector has less to scan on a server that draws few.
func (s *Site) parseTemplates() map[string]func() *template.Template {
	shared := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"site": func() Options { return s.Options }, "version": func() string { return s.version },
		"origin": s.origin, "link": s.link, "trend": trend, "ends": ends, "date": date,
		"statusText": http.StatusText, "lower": strings.ToLower, "words": words,
		"list": func(items ...any) []any { return items },
	}).ParseFS(files, "pages/shared/*.html"))
	pages := map[string]func() *template.Template{}
	for _, name := range glob("pages/*.html") {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValue(func() *template.Template {
			return template.Must(template.Must(shared.Clone()).ParseFS(files, name))
		})
	}
	return pages
}

// ends is a list's first and last item.
func ends(items []any) []any {
	if len(items) <= 2 {
		return items
	}
	return []any{items[0], items[len(items)-1]}
}

// date shortens a DateTime.
func date(timestamp string) (string, error) {
	at, err := time.Parse(time.RFC3339, timestamp)
	return at.Format("2 Jan 2006"), err
}

// words turns an enum's value, such as STREAK_DAYS, into "Streak days".
func words(name string) string {
	return name[:1] + strings.ToLower(strings.ReplaceAll(name[1:], "_", " "))
}

// address is where a page is, for its links to itself.
type address struct {
	Path string // within the site
	url.Values
	root string
}

// Whole is the path with all of its parameters.
func (a address) Whole() string { return strings.TrimSuffix(a.Path+"?"+a.Encode(), "?") }

// With sets parameters, given as names and values, and drops those that it makes empty. It starts at the first page.
func (a address) With(pairs ...string) string {
	values := maps.Clone(a.Values)
	for pair := range slices.Chunk(append([]string{"after", "", "before", "", "find", ""}, pairs...), 2) {
		values.Set(pair[0], pair[1])
	}
	maps.DeleteFunc(values, func(_ string, given []string) bool { return given[0] == "" })
	return a.root + address{Path: a.Path, Values: values}.Whole()
}
