package lru_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/lru"
)

func TestTheLeastRecentlyUsedEntriesMakeRoom(t *testing.T) {
	cache := lru.New[string, int](100_000)
	kept := func() (keys string) {
		for _, key := range "abcdefg" {
			if _, ok := cache.Get(string(key)); ok {
				keys += string(key)
			}
		}
		return keys
	}
	for _, key := range "aaaaabcd" {
		cache.Put(string(key), 0, 20_000)
	}
	assert.Equal(t, "abcd", kept(), "a replaced entry counts once")

	cache.Get("a")
	cache.Put("e", 0, 20_000)
	assert.Equal(t, "acde", kept())

	cache.Put("a", 0, 90_000)
	assert.Equal(t, "cde", kept(), "a huge entry pushes out nothing, and leaves no older value behind")
}
