package ecs_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs"
)

// eventHistory is the oracle: it keeps every event, with the number of advances before it was sent.
type eventHistory struct {
	sentAt   []int
	advances int
}

func (h *eventHistory) read(seen int64) (events []int, missed int64) {
	for event, at := range h.sentAt {
		switch {
		case int64(event) < seen:
		case h.advances-at < 2:
			events = append(events, event)
		default:
			missed++
		}
	}
	return events, missed
}

func TestEventsAgreeWithNaiveModel(t *testing.T) {
	for seed := range uint64(20) {
		rng, w := rand.New(rand.NewPCG(seed, 1)), ecs.NewWorld()
		queue := must(ecs.EventsOf[int](w))
		var events ecs.Events[int]
		var model eventHistory
		var cursors [3]ecs.EventCursor
		for range 300 {
			cursor := &cursors[rng.IntN(len(cursors))]
			switch op := rng.IntN(10); {
			case op < 4:
				events.Send(len(model.sentAt))
				require.NoError(t, queue.Send(len(model.sentAt)))
				model.sentAt = append(model.sentAt, model.advances)
			case op < 6:
				events.Advance()
				require.NoError(t, w.EndTick())
				model.advances++
			case op == 6:
				cursor.Seen = []int64{math.MinInt64, -1, rng.Int64N(150), math.MaxInt64}[rng.IntN(4)]
			default:
				want, missed := model.read(cursor.Seen)
				buffered, _ := model.read(0)
				require.Equal(t, []int{len(buffered), len(buffered)}, []int{events.Len(), queue.Len()})
				require.Equal(t, []int64{missed, missed}, []int64{events.Missed(*cursor), queue.Missed(*cursor)})
				second, third := *cursor, *cursor
				require.Equal(t, want, events.Read(cursor))
				require.Equal(t, want, slices.Collect(events.Unread(&second)))
				require.Equal(t, want, queue.Read(&third))
				now := int64(len(model.sentAt))
				require.Equal(t, []int64{now, now, now}, []int64{cursor.Seen, second.Seen, third.Seen})
			}
		}
	}
}

func TestUnreadLosesNothingWhenTheLoopStopsOrSends(t *testing.T) {
	var events ecs.Events[int]
	var cursor ecs.EventCursor
	events.Send(1)
	events.Send(2)
	for range events.Unread(&cursor) {
		break
	}
	for n := range events.Unread(&cursor) {
		events.Send(n * 10)
	}
	assert.Equal(t, []int{20}, events.Read(&cursor))
	assert.Equal(t, []int{1, 2, 20}, events.Read(nil))
}

func TestReadGivesACopy(t *testing.T) {
	var events ecs.Events[int]
	events.Send(1)
	events.Read(nil)[0] = 2
	assert.Equal(t, []int{1}, events.Read(nil))
}

func TestSteadyEventsDoNotAllocate(t *testing.T) {
	w := ecs.NewWorld()
	queue := must(ecs.EventsOf[Landed](w))
	var events ecs.Events[int]
	var first, second ecs.EventCursor
	read := 0
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		events.Send(1)
		check(queue.Send(Landed{}))
		for range events.Unread(&first) {
			read++
		}
		for range queue.Unread(&second) {
			read++
		}
		events.Advance()
		check(w.EndTick())
	}))
	assert.Equal(t, 202, read)
}
