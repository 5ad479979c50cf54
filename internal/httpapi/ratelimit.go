package httpapi

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/telemetry"
)

// The first two are those of draft-ietf-httpapi-ratelimit-headers-10, as net/http spells them.
const (
	rateLimitHeader = "Ratelimit"
	policyHeader    = "Ratelimit-Policy"
	costHeader      = "Repute-Cost"
)

// setRateHeaders tells a client what its request cost and what is left. The reply's Cache-Control must be final.
func setRateHeaders(header http.Header, rates *ratelimit.Limiter, request *telemetry.Request) {
	if request.Cost > 0 {
		header.Set(costHeader, strconv.Itoa(request.Cost))
	}
	caching := header.Get("Cache-Control")
	for i, b := range rates.Balances(request.Payers, request.Registers) {
		header.Add(policyHeader, fmt.Sprintf(`"%s";q=%d;w=%d`, b.Name, b.Count, int(b.Period.Seconds())))
		if strings.Contains(caching, "max-age") {
			continue // a cache would pass it on unasked, and many take the directive below for a plain "private"
		}
		header.Add(rateLimitHeader, fmt.Sprintf(`"%s";r=%d;t=%d`, b.Name, b.Remaining, b.Seconds))
		if i == 0 && !strings.Contains(caching, "no-store") {
			header.Add("Cache-Control", `private="RateLimit"`)
		}
	}
}
