package rt

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

func newTestMachine(t *testing.T, config Config) *Machine {
	m := NewMachine(config)
	t.Cleanup(m.Close)
	return m
}

func TestAGoPanicBecomesAnInternalFault(t *testing.T) {
	m := newTestMachine(t, Config{})
	fault := m.Run(t.Context(), func(*Thread) { panic("boom") })
	require.NotNil(t, fault)
	assert.Equal(t, diag.Internal, fault.Code)
	assert.Contains(t, fault.Message, "boom")
	assert.Nil(t, m.Run(t.Context(), (*Thread).Poll))
}

func TestExitCarriesItsStatus(t *testing.T) {
	fault := newTestMachine(t, Config{}).Run(t.Context(), func(t *Thread) { t.Exit(3) })
	require.NotNil(t, fault)
	assert.True(t, fault.Exited)
	assert.Equal(t, 3, fault.Status)
}

func TestStepsAreExactAcrossThreads(t *testing.T) {
	m := newTestMachine(t, Config{Limits: Limits{Steps: 2000}})
	spend := func(last int) *Fault {
		return m.Run(t.Context(), func(main *Thread) {
			main.Spend(700)
			main.Delegate(func() { assert.Nil(t, main.Assist(nil, nil, func(t *Thread) { t.Spend(300) })) })
			main.Spend(last)
		})
	}
	assert.Nil(t, spend(1000))
	fault := spend(1001)
	require.NotNil(t, fault)
	assert.Equal(t, diag.LimitPassed, fault.Code)
	assert.Nil(t, spend(1000), "each run has a count of its own")
}

func TestACancelledInnerCallLeavesTheOuterRunning(t *testing.T) {
	inner, cancel := context.WithCancel(t.Context())
	cancel()
	fault := newTestMachine(t, Config{}).Run(t.Context(), func(thread *Thread) {
		assert.ErrorIs(t, thread.Reenter(inner, func(t *Thread) { t.Spend(1) }), context.Canceled)
		thread.Poll()
	})
	assert.Nil(t, fault)
}

func TestGarbageDoesNotCountButGlobalsDo(t *testing.T) {
	m := newTestMachine(t, Config{Limits: Limits{Memory: 1 << 20}})
	const words = 1 << 15
	assert.Nil(t, m.Run(t.Context(), func(t *Thread) {
		for range 100 {
			data.NewVec(data.IntType, words, t)
		}
	}))

	cell := NewCell(data.VecOf(data.VecOf(data.IntType)))
	m.Globals["kept"] = cell
	fault := m.Run(t.Context(), func(t *Thread) {
		for {
			data.OwnVec(&cell.Value.Refs[0], t).PushRef(data.NewVec(data.IntType, words, t).Ref(), t)
		}
	})
	require.NotNil(t, fault)
	assert.Equal(t, diag.LimitPassed, fault.Code)
	assert.InDelta(t, 1<<20, 8*words*data.Len(cell.Value.Refs[0]), 1<<19)
}

func TestWorkersParkWhileOneMeasures(t *testing.T) {
	m := newTestMachine(t, Config{Limits: Limits{Memory: 1 << 20}})
	cells := []*Cell{NewCell(data.StrType), NewCell(data.StrType), NewCell(data.StrType)}
	for i, cell := range cells {
		m.Globals[string(rune('a'+i))] = cell
	}
	assert.Nil(t, m.Run(t.Context(), func(main *Thread) {
		main.Delegate(func() {
			var workers sync.WaitGroup
			for _, cell := range cells {
				workers.Go(func() {
					assert.Nil(t, main.Assist(nil, nil, func(t *Thread) {
						for range 500 {
							cell.Value.Refs[0] = data.NewVec(data.IntType, 4000, t).Ref()
						}
					}))
				})
			}
			workers.Wait()
		})
	}))
}

func TestHandles(t *testing.T) {
	m := newTestMachine(t, Config{})
	assert.Nil(t, m.Run(t.Context(), func(thread *Thread) {
		boxed, dropped := m.NewWorld(""), m.NewWorld("")
		box, own := thread.Box(boxed), m.Handle(dropped)
		assert.Same(t, dropped, thread.Load(own))
		assert.Contains(t, thread.Try(func(t *Thread) { t.Free(own) }).Message, "cannot be freed")

		thread.Alive()
		assert.Nil(t, thread.Lookup(own), "a world's own handle does not keep it alive")
		assert.Same(t, boxed, thread.Load(box))
		assert.Same(t, m.World, thread.Load(m.Handle(m.World)))

		thread.Free(box)
		assert.Contains(t, thread.Try(func(t *Thread) { t.Load(box) }).Message, "dead")
		assert.Contains(t, thread.Try(func(t *Thread) { t.Load(0) }).Message, "not the handle")
	}))
}

func TestKeptOutputIsWrittenInOrder(t *testing.T) {
	var both bytes.Buffer
	var kept Output
	m := newTestMachine(t, Config{Stdout: &both, Stderr: &both})
	assert.Nil(t, m.Run(t.Context(), func(thread *Thread) {
		thread.Output = &kept
		thread.Print(Stdout, []byte("a"))
		thread.Print(Stderr, []byte("b"))
		thread.Print(Stdout, []byte("c"))
		assert.Empty(t, both.String())
		thread.Flush(&kept)
	}))
	assert.Equal(t, "abc", both.String())
	assert.Zero(t, m.buffered.Load())
}

func TestAFailedWriteKeepsItsCause(t *testing.T) {
	reader, writer := io.Pipe()
	closed := errors.New("closed")
	require.NoError(t, reader.CloseWithError(closed))
	fault := newTestMachine(t, Config{Stdout: writer}).Run(t.Context(), func(t *Thread) { t.Print(Stdout, []byte("a")) })
	assert.ErrorIs(t, fault, closed)
}
