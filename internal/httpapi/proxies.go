package httpapi

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies is the networks whose X-Forwarded-For header is believed.
type Proxies []netip.Prefix

// ClientAddress follows X-Forwarded-For from its end, for as long as the sender is one of the proxies.
// Entries before that are the client's own words.
func (p Proxies) ClientAddress(r *http.Request) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	for _, line := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for line != "" {
			if !slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) }) {
				return address
			}
			comma := strings.LastIndexByte(line, ',')
			sender := parseAddress(strings.TrimSpace(line[comma+1:]))
			if !sender.IsValid() {
				return address
			}
			address, line = sender, line[:max(comma, 0)]
		}
	}
	return address
}

// parseAddress takes an address with or without a port, and returns the zero Addr for anything else.
func parseAddress(text string) netip.Addr {
	if host, _, err := net.SplitHostPort(text); err == nil {
		text = host
	} else if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap().WithZone("")
}
