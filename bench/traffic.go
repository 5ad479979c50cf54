//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// traffic is one kind of request, sent at a fixed rate however slow the replies.
type traffic struct {
	name         string
	after, every time.Duration
	most         int // 0 for no end but the context's
	send         func(context.Context) (ok bool)

	latencies []float64 // in milliseconds
	failed    int
}

func (t *traffic) run(ctx context.Context) {
	var requests sync.WaitGroup
	var mutex sync.Mutex
	due := time.Now().Add(t.after)
	for n := 0; t.most == 0 || n < t.most; n, due = n+1, due.Add(t.every) {
		if time.Sleep(time.Until(due)); ctx.Err() != nil {
			break
		}
		requests.Go(func() {
			start := time.Now()
			ok := t.send(ctx)
			mutex.Lock()
			defer mutex.Unlock()
			if t.latencies = append(t.latencies, time.Since(start).Seconds()*1000); !ok {
				t.failed++
			}
		})
	}
	requests.Wait()
}

// caller sends requests as a trusted proxy would pass them on from an address.
type caller struct{ url, address, token string }

func (c caller) send(ctx context.Context, method, url, accept string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {accept}, "Accept-Encoding": {"identity"}, "X-Forwarded-For": {c.address},
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return client.Do(request)
}

// uncached is a request that the reply cache has not seen.
func uncached(query string, variables vars) []byte {
	all := vars{"unused": rand.Int()}
	maps.Copy(all, variables)
	return requestBody(query, all)
}

// data reads a whole reply but keeps only its start, where errors come, so that the client takes little of the processor.
func (c caller) data(ctx context.Context, query string, variables vars) (gjson.Result, bool) {
	response, err := c.send(ctx, http.MethodPost, c.url, "", uncached(query, variables))
	if err != nil {
		return gjson.Result{}, false
	}
	defer response.Body.Close()
	start, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	_, err = io.Copy(io.Discard, response.Body)
	reply := gjson.ParseBytes(start)
	return reply.Get("data"), err == nil && succeeded(reply)
}

func (c caller) ask(ctx context.Context, query string, variables vars) bool {
	_, ok := c.data(ctx, query, variables)
	return ok
}

// subscribe waits for the first update. The stream then stays open, and is read, until the context ends.
func (c caller) subscribe(ctx context.Context, query string) bool {
	response, err := c.send(ctx, http.MethodPost, c.url, "text/event-stream", requestBody(query, nil))
	if err != nil {
		return false
	}
	defer func() {
		go func() {
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}()
	}()
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadString('\n')
		if update, found := strings.CutPrefix(line, "data: "); found || err != nil {
			return found && succeeded(gjson.Parse(update))
		}
	}
}
