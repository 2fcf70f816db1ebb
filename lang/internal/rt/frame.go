package rt

import (
	"unsafe"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

// Word is compiled code. It returns its value when that is one word.
type Word = func(f *Frame) uint64

// Frame holds the bindings and temporaries of one call. Its slices stay put during that call.
type Frame struct {
	W []uint64
	R []data.Ref
	A []Alias
	T *Thread

	next, prev *Frame
	site       *Site // what it is doing, while it waits for a call or has a fault
	level      level
	room       room
}

// Slot is where a value starts in a Frame.
type Slot struct{ Word, Ref int }

// Size is the room that a function needs in its Frame.
type Size struct{ Words, Refs, Aliases int }

// Site is a place in a function from which it calls, polls or fails.
type Site struct {
	diag.Call
	// LiveRefs is how many of the frame's references are in use there.
	LiveRefs int

	cost level // of a call from here
}

// NewSite returns a site that lies nesting closures deep in its function.
func NewSite(call diag.Call, nesting, liveRefs int) *Site {
	return &Site{
		Call: call, LiveRefs: liveRefs,
		cost: oneCall + level(nesting+callOverhead),
	}
}

// At notes that f is at site, and returns its Thread, ready to charge, poll or fail from there.
func (f *Frame) At(site *Site) *Thread {
	t := f.T
	f.site, t.top = site, f
	return t
}

// Step counts one turn of a loop at site.
func (f *Frame) Step(site *Site) {
	if f.T.fuel--; f.T.fuel < 0 {
		f.refuel(site)
	}
}

//go:noinline
func (f *Frame) refuel(site *Site) { f.At(site).refuel() }

// Word returns the address of W[i] and checks nothing, which keeps the commonest closures free of
// calls. i must lie within the Size that the frame was pushed with.
func (f *Frame) Word(i int) *uint64 {
	return (*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(f.W)), i*8))
}

// Value returns a view of the value of type t at a slot.
func (f *Frame) Value(at Slot, t *data.Type) data.Value {
	return data.Value{Words: f.W[at.Word : at.Word+t.Words], Refs: f.R[at.Ref : at.Ref+t.Refs]}
}

// Push counts a call from site, and returns the frame in which to put the arguments of code and
// run it. Nothing else may be called from f in between. If it returns nil, call PushSlowly.
func (f *Frame) Push(site *Site, code *Code) *Frame {
	g, level := f.next, f.level+site.cost
	f.site = site
	if f.T.fuel--; f.T.fuel < 0 || g == nil || level&(tooManyCalls|stackIsFull) != 0 || (g.room-code.room)&roomGuards != roomGuards {
		return nil
	}
	g.level = level
	return g
}

// PushSlowly finishes what Push could not. It also returns what to run in place of code.Run.
func (f *Frame) PushSlowly(code *Code) (*Frame, Word) {
	t := f.At(f.site)
	if t.fuel < 0 {
		t.refuel()
	}
	g := f.nextFrame(code.Size)
	if g.level = f.level + f.site.cost; g.level&(tooManyCalls|stackIsFull) != 0 {
		t.deep = code
		return g, enterDeep
	}
	return g, code.Run
}

// room packs a Size, so that one subtraction compares all its parts: the guard bit above a part
// stays set if that part is large enough.
type room uint64

const roomGuards room = 1<<63 | 1<<41 | 1<<20

// pack makes a part that is too large for its bits the greatest, less slack.
func pack(size Size, slack int) room {
	const greatest = 1<<20 - 1
	return room(min(size.Words, greatest-slack))<<42 | room(min(size.Refs, greatest-slack))<<21 | room(min(size.Aliases, greatest-slack))
}

func (f *Frame) holds(size Size) bool {
	return len(f.W) >= size.Words && len(f.R) >= size.Refs && len(f.A) >= size.Aliases
}

// nextFrame returns the frame after f, which must be its thread's top, with at least the given size.
func (f *Frame) nextFrame(size Size) *Frame {
	const leastWords, leastRefs, headerBytes, aliasBytes = 16, 4, 128, 80
	if f.next == nil {
		f.T.Charge(headerBytes)
		f.next = &Frame{T: f.T, prev: f, room: roomGuards}
	}
	g := f.next
	if !g.holds(size) {
		words, refs := max(size.Words, len(g.W), leastWords), max(size.Refs, len(g.R), leastRefs)
		aliases := max(size.Aliases, len(g.A))
		f.T.Charge(int64(8*(words+refs) + aliasBytes*aliases))
		g.W, g.R, g.A = make([]uint64, words), make([]data.Ref, refs), make([]Alias, aliases)
		g.room = roomGuards | pack(Size{words, refs, aliases}, 1)
	}
	return g
}

// Mirror returns a frame of t that starts as a copy of f, so that a worker can run part of f's
// function. The first size of f must be all that the function uses.
func (t *Thread) Mirror(f *Frame, size Size) *Frame {
	g := t.top.nextFrame(size)
	copy(g.W, f.W[:size.Words])
	copy(g.R, f.R[:size.Refs])
	copy(g.A, f.A[:size.Aliases])
	g.level = f.level
	t.callers = f.prev
	return g
}

// dropFrames lets go of what the frames after f refer to. Every frame that called another has a site.
func (f *Frame) dropFrames() {
	const keptFrames = 256
	for kept := 0; f.site != nil && f.next != nil; f, kept = f.next, kept+1 {
		if kept == keptFrames {
			f.next = nil
			break
		}
		f.site = nil
		f.next.dropRefs()
	}
	f.site = nil
}

// dropRefs looks before it clears, since a usual frame has few references and fewer that are set.
func (f *Frame) dropRefs() {
	for i, r := range f.R {
		if r != nil {
			f.R[i] = nil
		}
	}
	if len(f.A) > 0 {
		clear(f.A)
	}
}
