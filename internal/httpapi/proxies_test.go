package httpapi_test

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/httpapi"
)

func TestClientAddress(t *testing.T) {
	proxies := httpapi.Proxies{netip.MustParsePrefix("10.0.0.0/8")}
	for _, test := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:80", []string{"192.0.2.2"}, "192.0.2.1"},
		{"10.0.0.1:80", nil, "10.0.0.1"},
		{"10.0.0.1:80", []string{"192.0.2.9, 192.0.2.2, 10.0.0.2"}, "192.0.2.2"},
		{"10.0.0.1:80", []string{"192.0.2.9", "192.0.2.2:4711", "10.0.0.2"}, "192.0.2.2"},
		{"10.0.0.1:80", []string{"192.0.2.9, unknown"}, "10.0.0.1"},
		{"10.0.0.1:80", []string{"[2001:db8::1]"}, "2001:db8::1"},
		{"10.0.0.1:80", []string{"[2001:db8::1]:4711, [::ffff:10.0.0.2]"}, "2001:db8::1"},
		{"10.0.0.1:80", []string{"[2001:db8::1"}, "10.0.0.1"},
		{"[::ffff:10.0.0.1]:80", []string{"2001:db8::1"}, "2001:db8::1"},
	} {
		request := &http.Request{RemoteAddr: test.peer, Header: http.Header{"X-Forwarded-For": test.forwarded}}
		assert.Equal(t, test.want, proxies.ClientAddress(request).String(), test)
	}
}
