// Package core keeps worlds and runs stages, for package ecs and for scripts alike.
//
// An entity never moves: it is a slot and a generation. A [Store] keeps one component by slot, in
// pages that hold a presence bitset and a column for each word and reference of the value. A
// [Cursor] ANDs the bitsets. The allocator gives entities that are spawned with the same
// components neighbouring slots, so most pages that a loop visits are full.
//
// A [Schedule] sorts systems into waves by their [Access], and runs a wave on a [Pool]. Nothing
// that the systems of a wave use is locked, since none of them writes what another touches. What
// they might both create (a store, a cursor, an entity at a chosen slot) is made under a lock or
// waits for the wave's end. A [Scope] knows which system is running and what it may touch.
//
// It is importable only because Go's internal rule cannot span two top-level folders.
// It promises nothing: use packages ecs and lang.
package core
