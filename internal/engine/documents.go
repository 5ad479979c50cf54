package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"runtime"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/lru"
)

const (
	documentCacheBytes  = 8 << 20
	persistedCacheBytes = 4 << 20
)

// documents compiles queries, and remembers them by text and, for automatic persisted queries, by hash.
type documents struct {
	compiler  *limits.Compiler
	compiling chan struct{} // more at once than there are cores would only take memory
	compiled  *lru.Cache[string, *limits.Document]
	persisted *lru.Cache[string, string]
}

func newDocuments(schema *ast.Schema) *documents {
	return &documents{
		compiler:  limits.NewCompiler(schema),
		compiling: make(chan struct{}, runtime.GOMAXPROCS(0)),
		compiled:  lru.New[string, *limits.Document](documentCacheBytes),
		persisted: lru.New[string, string](persistedCacheBytes),
	}
}

// load returns a request's document, and fills in its query if that came as a hash.
func (d *documents) load(ctx context.Context, r *Request) (*limits.Document, error) {
	persisted := r.Extensions.PersistedQuery
	switch {
	case persisted == nil && r.Query == "":
		return nil, Malformed{fault.New(fault.BadUserInput, "the request has no query")}
	case persisted == nil:
		return d.compile(ctx, r.Query)
	case persisted.Version != 1:
		return nil, Malformed{fault.New(fault.BadUserInput, "persistedQuery.version must be 1")}
	case r.Query == "":
		var known bool
		if r.Query, known = d.persisted.Get(persisted.Hash); !known {
			// Clients know this message and code, and then send the text.
			return nil, &gqlerror.Error{Message: "PersistedQueryNotFound", Extensions: map[string]any{"code": "PERSISTED_QUERY_NOT_FOUND"}}
		}
		r.Bytes += len(r.Query)
		return d.compile(ctx, r.Query)
	}
	if sum := sha256.Sum256([]byte(r.Query)); hex.EncodeToString(sum[:]) != persisted.Hash {
		return nil, Malformed{fault.New(fault.BadUserInput, "persistedQuery.sha256Hash is not the hash of the query")}
	}
	document, err := d.compile(ctx, r.Query)
	if err == nil {
		d.persisted.Put(persisted.Hash, strings.Clone(r.Query), len(r.Query))
	}
	return document, err
}

func (d *documents) compile(ctx context.Context, query string) (*limits.Document, error) {
	if document, ok := d.compiled.Get(query); ok {
		return document, nil
	}
	select {
	case d.compiling <- struct{}{}:
		defer func() { <-d.compiling }()
	case <-ctx.Done():
		return nil, limits.ErrBusy
	}
	query = strings.Clone(query) // or it would keep the whole URL that it is part of
	document, invalid := d.compiler.Compile(query)
	if invalid != nil {
		return nil, invalid
	}
	d.compiled.Put(query, document, document.Bytes)
	return document, nil
}
