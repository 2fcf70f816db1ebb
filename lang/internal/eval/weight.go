package eval

import (
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// A thread polls every few hundred steps, which is too seldom where one step runs a huge body or
// copies huge structs. So the compiler weighs what it compiles, and adds a poll for each pollWeight.
const (
	pollWeight   = 1024
	wordsAWeight = 4
)

// weigh counts e, and returns a statement to run before it if a poll is due.
func (c *compiler) weigh(e ir.Expr) statement {
	t := layoutOf(e)
	if c.weight += 1 + (t.Words+t.Refs)/wordsAWeight; c.weight < pollWeight {
		return nil
	}
	work := c.weight
	c.weight = 0
	return working(work, c.site(e.Span()))
}

//go:noinline
func working(work int, site *rt.Site) statement {
	return func(f *frame) uint64 {
		f.At(site).Work(work)
		return 0
	}
}
