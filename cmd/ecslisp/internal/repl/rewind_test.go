package repl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPastForgetsTheOldestAtEitherBound(t *testing.T) {
	p := past{maxBytes: 10, maxTicks: 3}
	for _, snapshot := range []string{"a", "b", "c", "d"} {
		assert.True(t, p.push([]byte(snapshot)))
	}
	assert.Equal(t, "b", string(p.ago(3)))
	assert.True(t, p.push([]byte("nine wide")))
	assert.Len(t, p.snapshots, 2)
	p.drop(1)
	assert.Equal(t, "d", string(p.ago(1)))
	assert.Equal(t, 1, p.bytes)
	assert.False(t, p.push([]byte("eleven wide")))
	assert.Zero(t, p.bytes)
}
