package ratelimit

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/agentrepute/repute/internal/auth"
)

// Client is who sent a request, and from where.
type Client struct {
	auth.Caller
	Address netip.Addr
}

// key is whom an allowance belongs to: one of its fields is set.
type key struct {
	network netip.Addr
	agent   int
	token   string
}

func (c Client) key() key {
	switch {
	case c.Anonymous():
		return c.network()
	case c.Role == auth.Agent: // which can mint tokens at will
		return key{agent: c.AgentID}
	}
	return key{token: c.TokenID}
}

// network takes an IPv6 /64 for one address, as that is the least that one subscriber gets.
func (c Client) network() key {
	if c.Address.Is6() {
		return key{network: netip.PrefixFrom(c.Address, 64).Masked().Addr()}
	}
	return key{network: c.Address}
}

// Vetted reports whether the operator issued the client's token. Anyone can get an agent's.
func (c Client) Vetted() bool { return !c.Anonymous() && c.Role != auth.Agent }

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
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap().WithZone("")
}
