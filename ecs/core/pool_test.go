package core

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNestedJobsDoEachItemOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		p := forcedPool(t, workers)
		counts := make([]int, 6*40)
		for range 50 {
			p.Run(jobFunc(func(_, outer int) {
				inUse := make([]atomic.Bool, workers)
				p.Run(jobFunc(func(worker, inner int) {
					assert.False(t, inUse[worker].Swap(true), "two goroutines are one worker")
					counts[outer*40+inner]++
					inUse[worker].Store(false)
				}), 40)
			}), 6)
		}
		assert.Equal(t, slices.Repeat([]int{50}, len(counts)), counts)
	}
}

// meet runs a job that can finish only if n goroutines work on it at once.
func meet(p *Pool, n int) {
	var all sync.WaitGroup
	all.Add(n)
	p.Run(jobFunc(func(int, int) {
		all.Done()
		all.Wait()
	}), n)
}

func TestLowestPanicReachesTheCaller(t *testing.T) {
	p := forcedPool(t, 4)
	var done atomic.Int32
	assert.PanicsWithValue(t, 3, func() {
		p.Run(jobFunc(func(_, item int) {
			if done.Add(1); item >= 3 {
				panic(item)
			}
		}), 20)
	})
	assert.Equal(t, int32(20), done.Load())
	meet(p, 4)
}

func (p *Pool) helperCount() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.helpers
}

func TestHelpersComeWhenNeededAndLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(3)
		assert.Zero(t, p.helperCount())
		meet(p, 3)
		assert.Equal(t, 2, p.helperCount())

		time.Sleep(3 * idleTime)
		assert.Zero(t, p.helperCount())

		meet(p, 3)
		p.Close()
		assert.Zero(t, p.helperCount())

		done := 0
		p.Run(jobFunc(func(int, int) { done++ }), 5)
		assert.Equal(t, 5, done)
	})
}
