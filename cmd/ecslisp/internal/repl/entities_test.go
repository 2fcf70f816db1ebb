package repl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShortenFloats(t *testing.T) {
	assert.Equal(t, `(A -135.221 2.0 1.5 1.23457e-09 123456789 "\" 1.23456789")`,
		shortenFloats(`(A -135.22098167820218 1.9999999999 1.5 1.23456789e-09 123456789 "\" 1.23456789")`))
}
