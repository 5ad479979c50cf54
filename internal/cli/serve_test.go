package cli_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/httpapi"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func serverOptions(t *testing.T, args ...string) (options app.Options, complaint string) {
	var errors strings.Builder
	cli.Run(t.Context(), args, cli.Streams{Out: io.Discard, Err: &errors}, func(_ context.Context, flags *cli.Serve, _ cli.Streams) (err error) {
		options, err = flags.Options(io.Discard)
		options.Logger = nil
		return err
	})
	return options, errors.String()
}

var defaultOptions = app.Options{Registration: account.Claimed, AgentsPerOwner: 3, RateLimit: 1200, ReplyCache: true}

func TestServerFlagsReachTheAPI(t *testing.T) {
	options, _ := serverOptions(t)
	assert.Equal(t, defaultOptions, options)

	t.Setenv("REPUTE_CORS_ORIGINS", "https://a.example,https://*.b.example")
	options, _ = serverOptions(t, "--rate-limit", "0", "--reply-cache=false", "--registration=closed", "--trusted-proxies", "10.0.0.0/8,2001:db8::1",
		"--public-url", "https://repute.example:8443/agents/", "--agents-per-owner", "20", "--site-name", "Our Bench", "--featured-suite", "v2")
	assert.Equal(t, app.Options{
		SiteName:       "Our Bench",
		FeaturedSuite:  "v2",
		PublicURL:      "https://repute.example:8443/agents",
		Registration:   account.Closed,
		AgentsPerOwner: 20,
		CORSOrigins:    []string{"https://a.example", "https://*.b.example"},
		TrustedProxies: httpapi.Proxies{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("2001:db8::1/128")},
	}, options)
}

func TestAServerFlagThatCouldNotWorkIsRefused(t *testing.T) {
	for flag, value := range map[string]string{
		"--rate-limit": "-1", "--trusted-proxies": "proxy.example", "--cors-origins": "https://a.example/", "--log-level": "loud",
	} {
		_, complaint := serverOptions(t, flag+"="+value)
		assert.Contains(t, complaint, flag)
	}
	for _, url := range []string{"repute.example", "https://u:p@repute.example", "https://repute.example/?a", "https://repute.example/$(id)", "https://repute.example/../a"} {
		_, complaint := serverOptions(t, "--public-url="+url)
		assert.Contains(t, complaint, "such as https://")
	}
}

func TestTheDemoIsOpenUnlessToldOtherwise(t *testing.T) {
	options, _ := serverOptions(t, "--demo")
	assert.Equal(t, account.Open, options.Registration)
	options, _ = serverOptions(t, "--demo", "--registration", "claimed")
	assert.Equal(t, account.Claimed, options.Registration)
	t.Setenv("REPUTE_REGISTRATION", "closed")
	options, _ = serverOptions(t, "--demo")
	assert.Equal(t, account.Closed, options.Registration)
}

func TestBadRulesForOwnersAreRefusedWithTheChoices(t *testing.T) {
	for _, count := range []string{"0", "-1", "21", "three", "2.5", "", "99999999999999999999"} {
		_, complaint := serverOptions(t, "--agents-per-owner="+count)
		assert.Contains(t, complaint, "--agents-per-owner: must be from 1 to 20", count)
	}
	for _, mode := range []string{"invited", "OPEN", ""} {
		_, complaint := serverOptions(t, "--registration="+mode)
		assert.Contains(t, complaint, `--registration must be one of "claimed","open","closed"`, mode)
	}
}

func TestAnEmptyVariableIsUnset(t *testing.T) {
	for _, command := range cli.Grammar().Leaves(false) {
		for _, flag := range command.Flags {
			t.Setenv(flag.Envs[0], "")
		}
	}
	options, complaint := serverOptions(t)
	assert.Empty(t, complaint)
	assert.Equal(t, defaultOptions, options)
}

func TestListsMayHaveSpacesAndOriginsADefaultPort(t *testing.T) {
	t.Setenv("REPUTE_CORS_ORIGINS", " https://a.example:443, http://b.example:80 http://c.example:443,https://d.example:8443, ")
	t.Setenv("REPUTE_TRUSTED_PROXIES", "192.0.2.1")
	options, complaint := serverOptions(t, "--trusted-proxies", "10.0.0.0/8, ::1", "--trusted-proxies", "fd00::/8")
	assert.Empty(t, complaint)
	assert.Equal(t, []string{"https://a.example", "http://b.example", "http://c.example:443", "https://d.example:8443"}, options.CORSOrigins)
	assert.Equal(t, "[10.0.0.0/8 ::1/128 fd00::/8]", fmt.Sprint(options.TrustedProxies))
}

func TestTheGreetingSaysIfTheFeaturedSuiteIsMissing(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	site.Judge.CreateChallenges("math", 10)
	site.CreateSuite(apitest.Vars{"slug": "math", "category": "math"})
	for slug, missing := range map[string]bool{"MATH": false, "maths": true} {
		var out strings.Builder
		require.NoError(t, (&cli.Serve{FeaturedSuite: slug}).Greet(t.Context(), &out, site.DB, &net.TCPAddr{}))
		assert.Equal(t, missing, strings.Contains(out.String(), "No published suite is named"), slug)
	}
}
