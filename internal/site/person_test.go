package site_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// proxied is a public URL that a person reaches without any network: see RoundTrip.
const proxied = "https://repute.test"

func behindProxy(options *app.Options) { options.PublicURL = proxied }

// person is a browser without scripts, with its cookies.
type person struct {
	t      *testing.T
	client *http.Client
	public string      // the site's public URL
	server string      // where its proxy sends requests
	header http.Header // of each request
}

func newPerson(t *testing.T, site *apitest.Site) *person {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	p := &person{t: t, public: proxied, server: site.URL, header: http.Header{}}
	p.client = &http.Client{Jar: jar, Transport: p}
	return p
}

// RoundTrip is the site's proxy, and reaches nothing but this machine.
func (p *person) RoundTrip(public *http.Request) (*http.Response, error) {
	request, err := http.NewRequestWithContext(public.Context(), public.Method,
		strings.Replace(public.URL.String(), p.public, p.server, 1), public.Body)
	require.NoError(p.t, err)
	require.Equal(p.t, "127.0.0.1", request.URL.Hostname())
	request.Header, request.ContentLength = public.Header, public.ContentLength
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Request = public
	}
	return response, err
}

// landing is where a request has led.
type landing struct {
	at     string // without the public URL
	status int
	header http.Header
	text   string // with its entities decoded
	raw    string
}

func (p *person) send(method, path, body string) landing {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.public+path, strings.NewReader(body))
	require.NoError(p.t, err)
	request.Header = p.header.Clone()
	if request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := p.client.Do(request)
	require.NoError(p.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	at := strings.TrimPrefix(response.Request.URL.String(), p.public)
	return landing{at, response.StatusCode, response.Header, html.UnescapeString(string(page)), string(page)}
}

func (p *person) open(path string) landing { return p.send(http.MethodGet, path, "") }

// post takes the fields' names and values.
func (p *person) post(path string, pairs ...string) landing {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return p.send(http.MethodPost, path, form.Encode())
}

// once takes a step without following its redirect.
func (p *person) once(step func() landing) landing {
	p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	defer func() { p.client.CheckRedirect = nil }()
	return step()
}

func (p *person) signIn(holder *apitest.Client) *person {
	p.t.Helper()
	require.Equal(p.t, "/account", p.post("/sign-in", "do", "token", "token", holder.Token).at)
	return p
}

// name is the account page's heading, which without a session is "Sign in".
func (p *person) name() string { return p.open("/account").find(`<h1>(.*)</h1>`) }

func (p *person) cookies() []*http.Cookie {
	address, _ := url.Parse(p.public + "/account")
	return p.client.Jar.Cookies(address)
}

// find returns the pattern's group, or nothing.
func (l landing) find(pattern string) string {
	return append(regexp.MustCompile(pattern).FindStringSubmatch(l.text), "", "")[1]
}

func (l landing) problem() string {
	return l.find(`class="(?:problem|notice error sentence)"[^>]*>(.*?)</p>`)
}

func (l landing) secret() string { return l.find(`class="secret">(\w+)<`) }
