// Package generated tests the language's promises on seeded, well-typed random programs.
//
// Each test runs one program in several ways that must print the same, and none of which may fail.
// To try more seeds than usual, run
//
//	go test ./tests/generated -seeds 5000
package generated
