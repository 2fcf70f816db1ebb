// Package eval is the scalar evaluator: the reference for what a program means.
//
// A function is compiled when it is first called, into a tree of Go closures over an unboxed
// rt.Frame. Every binding and temporary has a fixed slot, so numbers and structs never allocate.
// An expression is compiled for the way that its value is wanted: as a word, as a reference,
// into a slot, or not at all.
//
// The last two are statements, which return a signal: zero to go on, or the number of the jump
// under way. An expression that holds a jump has its operands computed into slots by statements
// first, so nothing else needs to look for signals, and no jump needs a panic.
//
// A place is a root and a path from it, whose indices sit in slots. An ^inout let is just its
// place, known while compiling. An ^inout parameter is an rt.Alias.
//
// Small functions that return a closure are marked go:noinline. Once Go has inlined one, it
// inlines nothing into the closure, which makes that several times slower.
package eval

//go:generate go run ./gen
