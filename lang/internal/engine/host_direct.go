package engine

import (
	"github.com/ecslisp/ecslisp/ecs"
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// directCall returns code that calls fn without reflection, or nil. It serves functions of up to
// three floats, ints or entities of one type, with a result of a number, a bool or none.
func directCall(fn any, c *rt.Call) rt.Word {
	for _, try := range []func(any, *rt.Call) rt.Word{
		takingAll((*rt.Operand).Float),
		takingAll((*rt.Operand).Int),
		takingAll(func(o *rt.Operand, f *rt.Frame) int { return int(o.Int(f)) }),
		takingAll(func(o *rt.Operand, f *rt.Frame) ecs.Entity { return ecs.Entity(o.Word(f)) }),
	} {
		if run := try(fn, c); run != nil {
			return polling(run)
		}
	}
	if call, ok := fn.(func(string)); ok && c.Args[0].Type.Kind == data.KindStr {
		text := c.Args[0]
		return polling(func(f *rt.Frame) uint64 { call(text.Str(f)); return 0 })
	}
	return nil
}

// polling notices a cancellation after each call, since nothing is known of how long one takes.
func polling(run rt.Word) rt.Word {
	return func(f *rt.Frame) uint64 {
		result := run(f)
		f.T.Poll()
		return result
	}
}

// reader gets an argument as a Go value.
type reader[A any] func(*rt.Operand, *rt.Frame) A

func takingAll[A any](read reader[A]) func(any, *rt.Call) rt.Word {
	return func(fn any, c *rt.Call) rt.Word {
		for _, run := range []rt.Word{
			returning(fn, c.Args, read, rt.Float),
			returning(fn, c.Args, read, rt.Int),
			returning(fn, c.Args, read, func(n int) uint64 { return uint64(n) }),
			returning(fn, c.Args, read, rt.Bool),
		} {
			if run != nil {
				return run
			}
		}
		return returningNothing(fn, c.Args, read)
	}
}

func returning[A, R any](fn any, args []*rt.Operand, read reader[A], word func(R) uint64) rt.Word {
	switch call := fn.(type) {
	case func() R:
		return func(*rt.Frame) uint64 { return word(call()) }
	case func(A) R:
		return func(f *rt.Frame) uint64 { return word(call(read(args[0], f))) }
	case func(A, A) R:
		return func(f *rt.Frame) uint64 { return word(call(read(args[0], f), read(args[1], f))) }
	case func(A, A, A) R:
		return func(f *rt.Frame) uint64 { return word(call(read(args[0], f), read(args[1], f), read(args[2], f))) }
	}
	return nil
}

func returningNothing[A any](fn any, args []*rt.Operand, read reader[A]) rt.Word {
	switch call := fn.(type) {
	case func():
		return func(*rt.Frame) uint64 { call(); return 0 }
	case func(A):
		return func(f *rt.Frame) uint64 { call(read(args[0], f)); return 0 }
	case func(A, A):
		return func(f *rt.Frame) uint64 { call(read(args[0], f), read(args[1], f)); return 0 }
	case func(A, A, A):
		return func(f *rt.Frame) uint64 { call(read(args[0], f), read(args[1], f), read(args[2], f)); return 0 }
	}
	return nil
}
