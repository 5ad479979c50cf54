package credential

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Verify returns a credential's payload if a key in a saved JWK set has signed it, and it has not expired.
func Verify(credential string, keySet []byte, now time.Time) (json.RawMessage, error) {
	return verify(credential, "credential", credentialType, keySet, now)
}

// VerifyProof is Verify for a proof, which must answer this request.
func VerifyProof(proof string, request Request, keySet []byte, now time.Time) (json.RawMessage, error) {
	payload, err := verify(proof, "proof", proofType, keySet, now)
	if err != nil {
		return nil, err
	}
	var signed struct{ Aud, Nonce string }
	switch err := json.Unmarshal(payload, &signed); {
	case err != nil:
		return nil, err
	case signed.Aud != request.Audience:
		return nil, fmt.Errorf("the proof is for another audience, %q", signed.Aud)
	case signed.Nonce != request.Nonce:
		return nil, errors.New("the proof is for another nonce")
	}
	return payload, nil
}

func verify(text, noun, mediaType string, keySet []byte, now time.Time) (payload json.RawMessage, err error) {
	var keys jose.JSONWebKeySet
	if err := json.Unmarshal(keySet, &keys); err != nil || len(keys.Keys) == 0 {
		return nil, errors.New("the keys are not a JWK set; save the site's /.well-known/jwks.json")
	}
	var given string
	token, err := jwt.ParseSigned(text, []jose.SignatureAlgorithm{jose.ES256})
	if err == nil {
		given, _ = token.Headers[0].ExtraHeaders[jose.HeaderType].(string)
	}
	switch given {
	case mediaType:
	case credentialType:
		return nil, errors.New("this is a public credential, and not a proof: ask the agent to call proveIdentity")
	case proofType:
		return nil, errors.New("this is a proof, and not a credential: check it against your audience and nonce")
	default:
		return nil, fmt.Errorf("this is not a %[1]s: give the value of the %[1]s field alone, a JWT of type %[2]s",
			noun, mediaType)
	}
	keyID := token.Headers[0].KeyID
	if len(keys.Key(keyID)) == 0 {
		return nil, fmt.Errorf("the key %q is not in the set: "+
			"the %s is another site's, or the site's keys have changed", keyID, noun)
	}
	var claims jwt.Claims
	if token.Claims(keys, &claims, &payload) != nil {
		return nil, fmt.Errorf("the signature is wrong: the %s has been altered", noun)
	}
	if !now.Before(claims.Expiry.Time()) {
		return nil, fmt.Errorf("the %s expired at %s", noun, claims.Expiry.Time().UTC().Format(time.RFC3339))
	}
	if now.Add(jwt.DefaultLeeway).Before(claims.IssuedAt.Time()) {
		return nil, fmt.Errorf("the %s is dated over a minute in the future: check this machine's clock", noun)
	}
	// A set may hold the keys of several sites, and none may sign for another.
	issuer, _, _ := strings.Cut(keyID, "#")
	if err := claims.Validate(jwt.Expected{Issuer: issuer, Time: now}); err != nil {
		return nil, err
	}
	return payload, nil
}
