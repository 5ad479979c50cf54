package site

import (
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/httpapi/send"
)

const drawingsBytes = 4 << 20

// drawing is a public page. It follows from its address and its reply alone, so it holds while that reply is the same.
type drawing struct {
	key, digest string // of the reply
	html        []byte
	gzipped     func() []byte
}

// unlessDrawn skips a page's own work while the reply cache has the reply that it was last drawn from.
func unlessDrawn(page func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		if v.last, _ = v.drawings.Get(v.r.URL.RequestURI()); v.last != nil {
			v.key, v.reply = v.last.key, v.engine.Cached(v.r.Context(), v.last.key)
		}
		if v.reply == nil || v.reply.Digest() != v.last.digest {
			return page(v)
		}
		if !v.sentNotModified() {
			v.sendDrawing()
		}
		return nil
	}
}

// showPlain sends a public page that needs nothing but the reply of its operation.
func (v *visit) showPlain(page string, variables object) error {
	data, err := v.run(page, variables)
	if err != nil {
		return err
	}
	return v.show(page, data, nil)
}

// show sends a public page, and draws it only if neither the browser nor this server has it.
func (v *visit) show(page string, data gjson.Result, extra object) error {
	if v.sentNotModified() {
		return nil
	}
	if v.last == nil || v.last.digest != v.reply.Digest() {
		fields := decode(data)
		maps.Copy(fields, extra)
		html, err := v.draw(page, fields)
		if err != nil {
			v.w.Header().Del("Etag")
			return err
		}
		address := strings.Clone(v.r.URL.RequestURI())
		v.last = &drawing{v.key, v.reply.Digest(), html, sync.OnceValue(func() []byte { return engine.Gzip(html) })}
		v.drawings.Put(address, v.last, len(address)+len(v.key)+cap(html)+len(html)/2) // with the gzipped form
	}
	v.sendDrawing()
	return nil
}

func (v *visit) sentNotModified() bool { return send.NotModified(v.w, v.r, v.version+v.reply.Digest()) }

func (v *visit) sendDrawing() {
	send.Body(v.w, http.StatusOK, "text/html", send.Encoded(v.w, v.r, v.last.html, v.last.gzipped))
}
