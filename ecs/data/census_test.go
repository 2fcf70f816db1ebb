package data

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func bytesAlive(refs ...Ref) int64 {
	var c Census
	c.Add(refs...)
	return c.Total()
}

func TestCensusCountsEachObjectOnce(t *testing.T) {
	text := strValue(strings.Repeat("x", 10_000))
	assert.InDelta(t, 10_000, bytesAlive(vecValue(text, text, text).Refs[0], text.Refs[0]), 200)
	assert.Less(t, bytesAlive(towerOf(60, 2).Refs...), int64(60*200))
}

func TestCensusTakesAnyDepth(t *testing.T) {
	assert.InDelta(t, 128*300_000, bytesAlive(towerOf(300_000, 1).Refs...), 64*300_000)
}

func TestCensusCountsABorrowedArrayOnce(t *testing.T) {
	tails := []Ref{NewVec(IntType, 10_000, nil).Ref()}
	for range 100 {
		v := AsVec(tails[len(tails)-1])
		tails = append(tails, v.Slice(IntType, 1, v.Len, nil))
	}
	assert.Equal(t, 80_000+101*vecHeader, bytesAlive(tails...))
}

type selfHolder struct {
	Foreign
	held []Ref
}

func (*selfHolder) String() string { return "#<holder>" }

func (h *selfHolder) Measure(c *Census) {
	c.AddBytes(1000)
	c.Add(h.held...)
}

func TestCensusFollowsAForeignCycle(t *testing.T) {
	h := &selfHolder{}
	h.Self, h.held = h, []Ref{h.Ref(), NewStr("12345678", nil)}
	assert.Equal(t, int64(1000+strHeader+8), bytesAlive(h.Ref()))
}
