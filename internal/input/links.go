package input

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agentrepute/repute/internal/fault"
)

// The most links of an agent, and the most characters in one.
const (
	MaxLinks = 10
	MaxLink  = 500
)

// uriForm has the characters of RFC 3986.
var uriForm = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*):(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[[:xdigit:]]{2})+$`)

// loginForm matches a URI's scheme, and the user name or password before its host.
var loginForm = regexp.MustCompile(`^(?i:(https?://)[^/?#]*|([a-z][a-z0-9+.-]*://)[^/?#]*:[^/?#]*)@`)

// WithoutLogin returns a URI as it may be published: with no password, and with no user name in an http or
// https URL, where that is often a token.
func WithoutLogin(uri string) string { return loginForm.ReplaceAllString(uri, "$1$2") }

func checkPublishable(uri string) error {
	if WithoutLogin(uri) != uri {
		return errors.New("must not hold a user name or password, since it may be published")
	}
	return nil
}

// URL checks and trims an http or https address that may be blank, and may be published.
func URL(address *string) error {
	if err := PrivateURL(address); err != nil {
		return err
	}
	return checkPublishable(*address)
}

// PrivateURL is URL for an address that is never published, and so may hold a password.
func PrivateURL(address *string) error {
	if err := Text(address, MaxURL); err != nil || *address == "" {
		return err
	}
	parsed, err := url.Parse(*address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" ||
		strings.ContainsFunc(*address, unicode.IsSpace) {
		return errors.New("must be an http or https URL")
	}
	return nil
}

// Links returns a list of URIs trimmed and without repeats, and adds its mistakes to problems.
func Links(links []string, problems *fault.Problems, at fault.Path) (tidy []string) {
	if len(links) > MaxLinks {
		problems.Check(fmt.Errorf("must have at most %d items, not %d", MaxLinks, len(links)), at...)
		return nil
	}
	for i, link := range links {
		problems.Check(checkLink(&link), at.Item(i)...)
		if !slices.Contains(tidy, link) {
			tidy = append(tidy, link)
		}
	}
	return tidy
}

// Evidence checks and trims the address of a result's evidence, which may be blank.
// Frontends link to it, so it has only the characters of a URI, each of which is one byte.
func Evidence(link *string) error {
	if err := Text(link, MaxURL); err != nil || *link == "" {
		return err
	}
	if PrivateURL(link) != nil || !uriForm.MatchString(*link) {
		return errors.New("must be an http or https URL, with spaces and other special characters percent-encoded")
	}
	return checkPublishable(*link)
}

func checkLink(link *string) error {
	if err := Required(link, MaxLink); err != nil {
		return err
	}
	match := uriForm.FindStringSubmatch(*link)
	if match == nil {
		return errors.New("must be a URI with its scheme, such as https://example.com/agent or did:web:example.com, " +
			"with spaces and other letters than ASCII percent-encoded")
	}
	switch scheme := strings.ToLower(match[1]); scheme {
	case "http", "https":
		return URL(link)
	case "javascript", "vbscript", "data", "blob", "file", "view-source": // which a browser would run, or read locally
		return fmt.Errorf("must name an identity, which a %s: URI does not", scheme)
	}
	return checkPublishable(*link)
}
