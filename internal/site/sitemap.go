package site

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"slices"

	"github.com/agentrepute/repute/internal/httpapi/send"
)

// sitemap lists the boards and the leading agents. A crawler finds the other agents through the pages of /search.
func (v *visit) sitemap() error {
	data, err := v.run("sitemap", object{})
	if err != nil {
		return err
	}
	paths := []string{"/", "/boards", "/search", "/methods"}
	for name := range boardsByName {
		paths = append(paths, "/boards/"+name)
	}
	for prefix, names := range map[string]string{
		"/suites/": "suites.nodes.#.slug", "/agents/": "[agents,adjusted,proven].#.nodes.#.handle|@flatten",
	} {
		for _, name := range data.Get(names).Array() {
			paths = append(paths, prefix+url.PathEscape(name.Str))
		}
	}
	slices.Sort(paths)

	type entry struct {
		Address string `xml:"loc"`
	}
	var set struct {
		XMLName xml.Name `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
		Entries []entry  `xml:"url"`
	}
	for _, path := range slices.Compact(paths) {
		set.Entries = append(set.Entries, entry{v.origin() + path})
	}
	body, err := xml.Marshal(set)
	if err == nil {
		send.Body(v.w, http.StatusOK, "application/xml", append([]byte(xml.Header), body...))
	}
	return err
}

// robots keeps crawlers from the pages of which there is no end.
func (v *visit) robots() error {
	send.Body(v.w, http.StatusOK, "text/plain", []byte(
		"User-agent: *\nDisallow: /compare?\nDisallow: /*find=\n\nSitemap: "+v.origin()+"/sitemap.xml\n"))
	return nil
}
