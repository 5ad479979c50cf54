// Package ballast makes collections rare while the live heap is small.
// A higher GC percent would do the same, but multiply the heap under load too.
//
// It imports nothing, so that it is initialized before the first collection.
// After one, the runtime may clear the bytes, and they would then take real memory.
package ballast

// Bytes is never touched.
var Bytes = make([]byte, 16<<20)
