// Not a Go program. This file keeps `go test ./...` out of node_modules, and this folder out of the Go module.
module example.invalid/browsertest

go 1.21
