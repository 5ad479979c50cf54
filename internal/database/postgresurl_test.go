package database

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestProvidersURLsWork(t *testing.T) {
	t.Parallel()
	address := databasetest.Postgres(t)
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	for _, address := range []string{
		address + "&channel_binding=prefer&gssencmode=disable&sslcompression=0",
		address + "&keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=5",
		strings.Replace(address, parsed.Host, refusing(t)+","+parsed.Host, 1) + "&target_session_attrs=read-write",
	} {
		assert.Equal(t, SchemaVersion(), number(t, open(t, address), countApplied))
	}
}

func TestOptionsThatCannotBeHonouredAreNamed(t *testing.T) {
	server := refusing(t)
	for option, message := range map[string]string{
		"channel_binding=require":                        "channel_binding cannot be honoured",
		"channel_binding=prefer&channel_binding=require": "channel_binding cannot be honoured",
		"gssencmode=require":                             "gssencmode cannot be honoured",
		"require_auth=scram-sha-256":                     "require_auth cannot be honoured",
		"sslcrl=revoked.pem":                             "sslcrl cannot be honoured",
		"sslpassword=sesame":                             "sslpassword cannot be honoured",
		"keepalives_idle=soon":                           "keepalives_idle must be",
		"target_session_attrs=prefer-standby":            "target_session_attrs must be",
		"sslmode=disable&sslmode=require":                "does not offer TLS",
		"sslmode=verify-full;password=sesame":            "malformed",
		"host=" + t.TempDir() + ",127.0.0.1":             "either sockets or network hosts",
	} {
		_, err := Open(t.Context(), Options{Address: "postgres://me:sesame@" + server + "/site?" + option})
		require.ErrorContains(t, err, message, option)
		assert.NotContains(t, err.Error(), "sesame")
	}
}

func readURL(t *testing.T, address string) boundedConnector {
	t.Helper()
	s, err := parseSource(address)
	require.NoError(t, err, address)
	assert.NotContains(t, s.String(), "sesame")
	connector, err := postgresConnector(*s.url)
	require.NoError(t, err, address)
	return connector
}

func TestHostLists(t *testing.T) {
	for hosts, want := range map[string]string{
		"a:1":                    "a 1",
		"[::1]:1/site":           "::1 1",
		"a:1,b:2/site":           "a 1, b 2",
		"a:1,b/site":             "a 1, b 5432",
		"a,b:2/site":             "a 2, b 2",
		"a,b/site?port=3":        "a 3, b 3",
		"[::1]:1,[::2]:2":        "::1 1, ::2 2",
		"/site?host=/run&port=4": "/run 4",
	} {
		config := readURL(t, "postgres://me:sesame@"+hosts).config
		got := fmt.Sprint(config.Host, " ", config.Port)
		for _, other := range config.Multi {
			got += fmt.Sprint(", ", other.Host, " ", other.Port)
		}
		assert.Equal(t, want, got, hosts)
		assert.Equal(t, "sesame", config.Password)
	}
	assert.Equal(t, "site", readURL(t, "postgres:///site").config.Database)
}

func TestKeepalivesReachTheDialer(t *testing.T) {
	assert.Equal(t, net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 10 * time.Second, Count: 5},
		readURL(t, "postgres://a/site?keepalives_idle=30&keepalives_interval=10&keepalives_count=5").dialer.KeepAliveConfig)
	assert.False(t, readURL(t, "postgres://a/site?keepalives=0").dialer.KeepAliveConfig.Enable)
}
