package core

import (
	"sync/atomic"
	"unsafe"
)

// meter counts the bytes that its owner holds. It may be read while they change.
type meter struct {
	registry *Registry
	bytes    atomic.Int64
}

// ask lets the budget refuse an allocation, which it does by panicking.
func (m *meter) ask(bytes int64) {
	if b := m.registry.Budget; b != nil && bytes > 0 {
		b.Charge(bytes)
	}
}

func (m *meter) charge(bytes int64) {
	m.ask(bytes)
	m.bytes.Add(bytes)
}

// reserve returns s with room for n elements, and charges m for any growth.
func reserve[T any](m *meter, s []T, n int) []T {
	if n <= cap(s) {
		return s
	}
	var element T
	room := max(roomFor(cap(s), n), cap(s)+cap(s)/2) // a log may grow to gigabytes, and is copied each time
	m.charge(int64(room-cap(s)) * int64(unsafe.Sizeof(element)))
	return append(make([]T, 0, room), s...)
}

// roomFor doubles small capacities, and adds a quarter to large ones.
func roomFor(capacity, n int) int {
	return max(n, capacity+max(capacity/4, min(capacity, 1<<14)))
}

// lengthen returns s with zeros appended, so that it has at least n elements.
func lengthen[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	if n > cap(s) {
		return append(make([]T, 0, roomFor(cap(s), n)), s...)[:n]
	}
	clear(s[len(s):n])
	return s[:n]
}
