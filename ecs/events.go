package ecs

import (
	"iter"
	"slices"

	"github.com/ecslisp/ecslisp/ecs/core"
)

// EventCursor is one reader's place among events. The zero cursor has seen none. Any value is
// allowed: one before the oldest buffered event reads them all, and one past the newest reads none.
type EventCursor struct {
	// Seen is how many events had ever been sent when the cursor last read.
	Seen int64
}

// advance moves the cursor to now, and returns how many of the buffered events it had seen.
// A nil cursor has seen none.
func (c *EventCursor) advance(dropped int64, buffered int) (skip int) {
	if c != nil {
		skip, _, c.Seen = core.Unread(c.Seen, dropped, buffered)
	}
	return skip
}

func (c EventCursor) missed(dropped int64) int64 {
	_, missed, _ := core.Unread(c.Seen, dropped, 0)
	return missed
}

// unread yields the numbers of the events that a cursor has not seen, and moves it past each.
// It leaves those that are sent meanwhile for next time. window says which events are buffered.
func (c *EventCursor) unread(window func() (dropped int64, buffered int), yield func(index int) bool) {
	if c == nil {
		c = &EventCursor{}
	}
	dropped, buffered := window()
	end := dropped + int64(buffered)
	for c.Seen = min(c.Seen, end); ; dropped, buffered = window() {
		if c.Seen = max(c.Seen, dropped); c.Seen >= min(end, dropped+int64(buffered)) {
			return
		}
		c.Seen++
		if !yield(int(c.Seen - 1 - dropped)) {
			return
		}
	}
}

// Events is a queue that any number of readers follow, each with an [EventCursor]. An event outlives
// the first Advance after it was sent, and the second drops it; so a reader that reads once between
// advances sees each event exactly once. The zero Events is ready. Do not copy one that is in use.
type Events[T any] struct {
	buffered []T
	older    int // how many of them the next Advance drops
	dropped  int64
}

// Send adds an event.
func (q *Events[T]) Send(event T) { q.buffered = append(q.buffered, event) }

// Read returns a copy of the events that the cursor has not seen, oldest first, and moves it to now.
func (q *Events[T]) Read(cursor *EventCursor) []T {
	unseen := q.buffered[cursor.advance(q.dropped, len(q.buffered)):]
	if len(unseen) == 0 {
		return nil
	}
	return slices.Clone(unseen)
}

// Unread yields what Read would return, without allocating. It moves the cursor past each event as
// it goes, so a loop that stops early loses none.
func (q *Events[T]) Unread(cursor *EventCursor) iter.Seq[T] {
	return func(yield func(T) bool) {
		cursor.unread(q.window, func(i int) bool { return yield(q.buffered[i]) })
	}
}

func (q *Events[T]) window() (dropped int64, buffered int) { return q.dropped, len(q.buffered) }

// Advance drops the events that were sent before the previous Advance.
func (q *Events[T]) Advance() {
	q.buffered = slices.Delete(q.buffered, 0, q.older)
	q.dropped += int64(q.older)
	q.older = len(q.buffered)
}

// Len returns how many events are buffered.
func (q *Events[T]) Len() int { return len(q.buffered) }

// Missed returns how many events were dropped before the cursor read them.
func (q *Events[T]) Missed(cursor EventCursor) int64 { return cursor.missed(q.dropped) }
