package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
)

// measurePages gives each page's rate as a ratio to that of its own operation, with the reply cache on and off.
func (b *bench) measurePages() {
	var document string
	for _, name := range must(filepath.Glob("internal/site/pages/*.graphql")) {
		document += string(must(os.ReadFile(name)))
	}
	// It goes by its hash, as a page sends no text either.
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(document)))
	persisted := vars{"persistedQuery": vars{"version": 1, "sha256Hash": hash}}
	operation := func(name string, variables vars) string {
		return string(must(json.Marshal(vars{"operationName": name, "variables": variables, "extensions": persisted})))
	}
	board := operation("board", vars{
		"board": "REPUTATION", "isReputation": true, "isCategory": false, "name": "", "featured": "",
		"k": 2, "size": 25,
	})
	pairs := [][2]read{{
		{"a profile's page", "<h1>", 1, func(n int) string { return "/agents/" + handleOf(n) }},
		{"its query", `"registeredAt":`, 1, func(n int) string { return operation("agent", byHandle(n)) }},
	}, {
		{"a board's page", "<h1>", 1, func(int) string { return "/boards/proven" }},
		{"its query", `"board":{`, 1, func(int) string { return board }},
	}}

	fmt.Println("| Work | Server | Requests/s | Median | p99 | Peak memory | Ratio |")
	for _, binary := range b.Repute {
		s := b.fullSite(binary)
		for _, cache := range []string{"--reply-cache=true", "--reply-cache=false"} {
			repute := s.serve("--rate-limit=0", cache)
			repute.name += " " + cache
			text := must(json.Marshal(vars{"query": document, "operationName": "methods", "extensions": persisted}))
			if !repute.gets200(http.MethodPost, "/graphql", "application/graphql-response+json", text) {
				log.Fatalf("%s does not take the pages' operations", binary)
			}
			for _, pair := range pairs {
				targets := []target{{repute, pair[0]}, {repute, pair[1]}}
				printRates(targets, b.byTurns(targets, connections), 1)
			}
			repute.stop()
		}
	}
}
