package site

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
)

// The cookies.
const (
	sessionCookie = "repute_session"
	claimCookie   = "repute_claim" // while the person signs in
)

// flowCookie is kept while the browser is at a provider. Each sign-in has its own, so two tabs do not clash.
func flowCookie(state string) string { return fmt.Sprintf("repute_sign_in_%.8s", state) }

// errSignedOut is not a redirect, which would lose what was typed.
var errSignedOut = failure{
	http.StatusUnauthorized, "You are no longer signed in. Sign in from another tab, then reload this one.",
}

// servePrivate is serve for the pages that read the session's cookie and take forms.
func (s *Site) servePrivate(page func(*visit) error) http.HandlerFunc {
	return s.serve(s.admitSession, func(v *visit) error {
		v.w.Header().Set("Referrer-Policy", "strict-origin") // a callback's address holds a code
		v.w.Header().Set("X-Robots-Tag", "noindex")
		if err := v.readForm(); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeoutCause(v.r.Context(), limits.RequestTimeout, limits.ErrTimeout)
		defer cancel()
		v.r = v.r.WithContext(ctx)
		return page(v)
	})
}

// admitSession takes a visitor whose session has ended for an anonymous one.
func (s *Site) admitSession(r *http.Request) (ratelimit.Client, error) {
	client, err := s.engine.AdmitSession(r.Context(), s.cookie(r, sessionCookie))
	if errors.Is(err, auth.ErrInvalidToken) {
		err = nil
	}
	return client, err
}

// signedIn sends a visitor without a session to sign in, and then back.
func signedIn(page func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		switch {
		case !v.call.Anonymous():
			return page(v)
		case v.r.Method == http.MethodPost:
			return errSignedOut
		}
		return v.detour("sign-in", v.r.URL.Path)
	}
}

// detour goes to a page of signing in, which leads on to next.
func (v *visit) detour(page, next string) error {
	return v.redirect(v.link(page) + "?" + url.Values{"next": {next}}.Encode())
}

var plainPath = regexp.MustCompile(`^(/[\w-][\w.-]{0,99}){1,5}$`)

// destination is where to go after signing in, and never another site.
func destination(next string) string {
	if !plainPath.MatchString(next) {
		return "/account"
	}
	return next
}

// begin replaces the browser's session, and goes on.
func (v *visit) begin(session account.Session, next string) error {
	if err := v.engine.Accounts.SignOut(v.r.Context(), v.cookie(v.r, sessionCookie)); err != nil {
		return err
	}
	v.setCookie(sessionCookie, session.Secret, session.Life)
	if session.NeedsHandle {
		return v.detour("sign-up", destination(next))
	}
	return v.redirect(v.root + destination(next))
}

func (v *visit) signOut() error {
	if err := v.engine.Accounts.SignOut(v.r.Context(), v.cookie(v.r, sessionCookie)); err != nil {
		return err
	}
	return v.leave("signed-out")
}

// leave clears the cookies of a session that has ended.
func (v *visit) leave(why string) error {
	v.clearCookie(sessionCookie)
	v.clearCookie(claimCookie)
	return v.redirect(v.link("sign-in") + "?done=" + why)
}

func (s *Site) secure() bool { return strings.HasPrefix(s.PublicURL, "https:") }

// cookieName adds, where browsers allow it, the prefix that keeps other hosts of the domain from setting the cookie.
func (s *Site) cookieName(name string) string {
	if s.secure() && s.root == "" {
		return "__Host-" + name
	}
	return name
}

func (s *Site) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{ //nolint:gosec // Secure wherever the site has TLS
		Name: v.cookieName(name), Value: value, Path: v.link(""), MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.secure(),
	})
}

func (v *visit) clearCookie(name string) { v.setCookie(name, "", -time.Second) }
