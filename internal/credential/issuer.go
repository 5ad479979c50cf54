// Package credential signs a profile's public view, as a W3C Verifiable Credential for anyone or as a proof of identity
// for the agent itself, and checks both.
package credential

import (
	"crypto"
	"encoding/base64"
	"net/url"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/cryptosigner"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/agentrepute/repute/internal/profile"
)

const (
	credentialType = "vc+jwt"
	proofType      = "repute-proof+jwt"
	contexts       = "https://www.w3.org/ns/credentials/"
	// lifetime is the only revocation.
	lifetime = 24 * time.Hour
)

type object = map[string]any

// Issuer signs in the name of a site.
type Issuer struct {
	url, did  string
	didPath   string
	key       Key
	published jose.JSONWebKeySet
	now       func() time.Time
}

// NewIssuer signs with the first key, and publishes all. The URL has no slash at its end.
func NewIssuer(publicURL string, keys []Key, now func() time.Time) *Issuer {
	_, address, _ := strings.Cut(publicURL, "://")
	i := &Issuer{url: publicURL, did: "did:web", didPath: "/.well-known/did.json", key: keys[0], now: now}
	for part := range strings.SplitSeq(address, "/") {
		i.did += ":" + url.QueryEscape(part)
	}
	if strings.Contains(address, "/") { // did:web looks right under a path
		i.didPath = "/did.json"
	}
	for _, key := range keys {
		public := jose.JSONWebKey{Key: key.Public(), Algorithm: string(jose.ES256), Use: "sig"}
		thumbprint, _ := public.Thumbprint(crypto.SHA256) // every Key has one
		public.KeyID = i.did + "#" + base64.RawURLEncoding.EncodeToString(thumbprint)
		if len(i.published.Key(public.KeyID)) == 0 {
			i.published.Keys = append(i.published.Keys, public)
		}
	}
	return i
}

func (i *Issuer) sign(mediaType jose.ContentType, claims object) (string, error) {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: cryptosigner.Opaque(i.key)},
		new(jose.SignerOptions).WithType(mediaType).WithHeader("kid", i.published.Keys[0].KeyID))
	if err != nil {
		return "", err
	}
	return jwt.Signed(signer).Claims(claims).Serialize()
}

func (i *Issuer) subjectID(agent *profile.Agent) string {
	return i.url + "/api/v1/agents/" + agent.ID() + "/reputation"
}

// Issue dates the credential at the start of the hour, so that its bytes change only with that or with the profile.
func (i *Issuer) Issue(agent *profile.Agent) (string, error) {
	id, from := i.subjectID(agent), i.now().UTC().Truncate(time.Hour)
	until := from.Add(lifetime)
	about, _ := subject(id, agent)
	return i.sign(credentialType, object{
		"@context": []string{contexts + "v2", contexts + "undefined-terms/v2"},
		"type":     []string{"VerifiableCredential", "AgentReputationCredential"},
		"issuer":   i.did, "validFrom": from, "validUntil": until, "credentialSubject": about,
		// JWT libraries read only these.
		"iss": i.did, "sub": id, "iat": from.Unix(), "exp": until.Unix(),
	})
}

// KeyDocuments returns the public keys as a JWK set and as a DID document, by the path where verifiers look.
func (i *Issuer) KeyDocuments() map[string]any {
	var methods []object
	var ids []string
	for _, key := range i.published.Keys {
		add := func(id, kind string) {
			methods = append(methods, object{"id": id, "type": kind, "controller": i.did, "publicKeyJwk": key})
			ids = append(ids, id)
		}
		add(key.KeyID, "JsonWebKey")             // as VC-JOSE-COSE requires of the method that kid names
		add(key.KeyID+"-2020", "JsonWebKey2020") // for did-jwt, which ignores kid and does not know JsonWebKey
	}
	return map[string]any{
		"/.well-known/jwks.json": i.published,
		i.didPath: object{
			"@context": []string{
				"https://www.w3.org/ns/did/v1",
				"https://w3id.org/security/jwk/v1", "https://w3id.org/security/suites/jws-2020/v1",
			},
			"id": i.did, "verificationMethod": methods, "assertionMethod": ids,
		},
	}
}
