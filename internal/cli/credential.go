package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/newfile"
)

// maxTextFile is far more than any key, key set, credential or proof takes.
const maxTextFile = 1 << 20

type keyCommands struct {
	Create keyCreateCommand `cmd:"" help:"Write a new key for --signing-key."`
}

type keyCreateCommand struct {
	File string `arg:"" help:"The file to write, which must not exist."`
}

func (c *keyCreateCommand) Run(streams Streams) error {
	key, err := credential.NewKey().PEM()
	if err == nil {
		err = newfile.Write(c.File, func(draft string) error { return os.WriteFile(draft, key, 0o600) })
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", c.File, err)
	}
	return streams.say("Wrote a private key. Keep it secret, and serve with --public-url URL --signing-key %s",
		shellWord(c.File))
}

func readKey(file string) (credential.Key, error) {
	if strings.Contains(file, "PRIVATE KEY") { // which an error would print
		return credential.Key{}, errors.New("--signing-key takes the name of a file, not the key itself")
	}
	text, err := readTextFile(file)
	if err != nil {
		return credential.Key{}, fmt.Errorf("--signing-key: %w", err)
	}
	key, err := credential.ParseKey(text)
	if err != nil {
		return key, fmt.Errorf("--signing-key: %s %w", file, err)
	}
	return key, nil
}

type verifyCommand struct {
	File string `arg:"" help:"A file with the credential or proof, or - for standard input."`
	Keys string `required:"" placeholder:"FILE" help:"A saved copy of the issuing site's /.well-known/jwks.json."`
	// Pointers, so that a script's empty variables are an error, and do not let a credential pass for a proof.
	Audience *string `placeholder:"ORIGIN" help:"Accept only a proof of identity that was made for you, by this name."`
	Nonce    *string `placeholder:"TEXT" help:"The one-time text that you gave the agent. It goes with --audience."`
}

func (c *verifyCommand) Validate() error {
	if c.Audience == nil && c.Nonce == nil {
		return nil
	}
	if c.Audience == nil || c.Nonce == nil {
		return errors.New("a proof needs both --audience and --nonce")
	}
	return c.request().Check()
}

func (c *verifyCommand) request() credential.Request {
	return credential.Request{Audience: *c.Audience, Nonce: *c.Nonce}
}

func (c *verifyCommand) verify(token string, keys []byte) (json.RawMessage, error) {
	if c.Audience == nil {
		return credential.Verify(token, keys, time.Now())
	}
	return credential.VerifyProof(token, c.request(), keys, time.Now())
}

func (c *verifyCommand) Run(streams Streams) error {
	keys, err := readTextFile(c.Keys)
	if err != nil {
		return fmt.Errorf("--keys: %w", err)
	}
	var text []byte
	if c.File == "-" {
		text, err = readText(streams.In)
	} else {
		text, err = readTextFile(c.File)
	}
	if err != nil {
		return err
	}
	payload, err := c.verify(strings.Trim(string(text), "\" \t\r\n"), keys)
	if err != nil {
		return err
	}
	printer := json.NewEncoder(streams.Out)
	printer.SetIndent("", "  ")
	return printer.Encode(payload)
}

func readTextFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readText(file)
}

func readText(from io.Reader) ([]byte, error) {
	return io.ReadAll(transform.NewReader(io.LimitReader(from, maxTextFile), unicode.BOMOverride(transform.Nop)))
}
