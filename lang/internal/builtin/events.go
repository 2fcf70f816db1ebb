package builtin

import (
	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

func eventsTopic() *Topic {
	return &Topic{Title: "Events as a value", Module: "ecs/events", Entries: []Entry{
		special("events-new", "An empty Events. Its element type comes from how it is used, or from `::`.", "[] : (Events T)"),
		function("events-send!", eventsSend, "Appends an event to `newer`.", "[^inout events : (Events T) event : T] : nil").keeps(),
		function("events-read", eventsRead, "The buffered events that the cursor has not seen, oldest first. It moves the cursor to now.",
			"[events : (Events T) ^inout cursor : EventCursor] : (Vec T)"),
		function("events-advance!", eventsAdvance, "Drops `older`, and makes `newer` the older buffer. An event survives one advance, and not two.",
			"[^inout events : (Events T)] : nil"),
		function("events-length", eventsLength, "How many events are buffered.", "[events : (Events T)] : int"),
		function("events-missed", eventsMissed, "How many events were dropped before the cursor read them.",
			"[events : (Events T) cursor : EventCursor] : int"),
	}}
}

// Where an Events keeps its fields: two references and a word.
const (
	olderRef, newerRef = 0, 1
	droppedWord        = 0
)

func buffers(events data.Value) (older, newer *data.Vec, dropped int64) {
	return data.AsVec(events.Refs[olderRef]), data.AsVec(events.Refs[newerRef]), int64(events.Words[droppedWord])
}

func eventsSend(c *rt.Call) rt.Word {
	events, event := c.Args[0], c.Args[1]
	return func(f *rt.Frame) uint64 {
		data.OwnVec(events.Place(f).Ref(newerRef), f.T).Push(event.Value(f), f.T)
		return 0
	}
}

func eventsRead(c *rt.Call) rt.Word {
	events, cursor, out, elem := c.Args[0], c.Args[1], c.Out, c.Out.Type.Elem
	return func(f *rt.Frame) uint64 {
		seen := cursor.Place(f).Word(0)
		older, newer, dropped := buffers(events.Value(f))
		skip, _, now := core.Unread(int64(*seen), dropped, older.Len+newer.Len)
		var result data.Ref
		if n := older.Len + newer.Len - skip; n > 0 {
			unread, skipOlder := data.NewVec(elem, n, f.T), min(skip, older.Len)
			unread.CopyFrom(elem, 0, older, skipOlder, older.Len, f.T)
			unread.CopyFrom(elem, older.Len-skipOlder, newer, skip-skipOlder, newer.Len, f.T)
			result = unread.Ref()
		}
		*seen = rt.Int(now)
		return out.SetRef(f, result)
	}
}

func eventsAdvance(c *rt.Call) rt.Word {
	events := c.Args[0]
	return func(f *rt.Frame) uint64 {
		place := events.Place(f)
		older, newer := place.Ref(olderRef), place.Ref(newerRef)
		*place.Word(droppedWord) += count(data.Len(*older))
		*older, *newer = *newer, nil
		return 0
	}
}

func eventsLength(c *rt.Call) rt.Word {
	events := c.Args[0]
	return func(f *rt.Frame) uint64 {
		older, newer, _ := buffers(events.Value(f))
		return count(older.Len + newer.Len)
	}
}

func eventsMissed(c *rt.Call) rt.Word {
	events, cursor := c.Args[0], c.Args[1]
	return func(f *rt.Frame) uint64 {
		older, newer, dropped := buffers(events.Value(f))
		_, missed, _ := core.Unread(cursor.Int(f), dropped, older.Len+newer.Len)
		return rt.Int(missed)
	}
}
