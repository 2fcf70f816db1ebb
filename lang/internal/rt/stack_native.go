//go:build !wasm

package rt

// stackSegment is how many nested closures one goroutine takes: some tens of megabytes.
const stackSegment = 1 << 17
