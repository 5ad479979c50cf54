package credential

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
)

var errNotKey = errors.New("must hold an unencrypted P-256 private key in PEM, as repute key create writes")

// Key is a private key on P-256 that signs by RFC 6979, so that the same content gives the same bytes.
type Key struct{ private *ecdsa.PrivateKey }

// NewKey returns a random Key.
func NewKey() Key {
	private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // which cannot fail
	return Key{private}
}

// ParseKey reads PEM in either of the forms that OpenSSL writes.
func ParseKey(text []byte) (Key, error) {
	block, rest := pem.Decode(text)
	if block == nil {
		return Key{}, errNotKey
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		parsed, err = x509.ParseECPrivateKey(block.Bytes)
	}
	if private, ok := parsed.(*ecdsa.PrivateKey); err == nil && ok && private.Curve == elliptic.P256() {
		return Key{private}, nil
	}
	return ParseKey(rest) // the curve's name may come first
}

// PEM is the private key in PKCS #8.
func (k Key) PEM() ([]byte, error) {
	encoded, err := x509.MarshalPKCS8PrivateKey(k.private)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), err
}

// Public is a part of crypto.Signer.
func (k Key) Public() crypto.PublicKey { return k.private.Public() }

// Sign is a part of crypto.Signer. It uses no randomness.
func (k Key) Sign(_ io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	return k.private.Sign(nil, digest, options)
}
