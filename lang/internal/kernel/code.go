package kernel

import "slices"

// Backend says what runs the operations.
type Backend uint8

// The backends.
const (
	Fastest  Backend = iota // AVX2 where the CPU and the build have it
	Portable                // Go loops
)

// Code is a compiled Program. It never changes, so any number of Machines may share it.
type Code struct {
	Program
	width  int     // the lanes in a block
	places []int32 // where each Temp is kept; those that are never live together share
	room   int     // how many such places there are
	steps  []step  // the threaded code, or nil for the portable backend
	spread []int32 // the scalars that some operation reads as a whole vector
}

// Compile prepares p to run.
func Compile(p Program, backend Backend) *Code {
	c := &Code{Program: p, width: portableWidth}
	c.placeTemps()
	if backend == Fastest && hasAVX2 {
		c.width = threadedWidth
		c.thread()
	} else {
		for i := range p.Code {
			p.Code[i].Vectors(func(r *Reg) { c.needSpread(*r) })
		}
	}
	slices.Sort(c.spread)
	c.spread = slices.Compact(c.spread)
	return c
}

// Vectorised reports whether the code runs on vector instructions.
func (c *Code) Vectorised() bool { return c.steps != nil }

func (c *Code) needSpread(r Reg) {
	if r.Class == Scalar {
		c.spread = append(c.spread, r.Index)
	}
}

// placeTemps lets Temps share memory. No Dst shares with an operand of its own Instr.
func (c *Code) placeTemps() {
	first, last := c.lifetimes()
	ending := make([][]int32, len(c.Code))
	c.places = make([]int32, c.Temps)
	var free []int32
	for at, in := range c.Code {
		if t := in.Dst.Index; in.Dst.Class == Temp && first[t] == at {
			if len(free) == 0 {
				free = append(free, int32(c.room))
				c.room++
			}
			c.places[t], free = free[len(free)-1], free[:len(free)-1]
			ending[last[t]] = append(ending[last[t]], c.places[t])
		}
		free = append(free, ending[at]...)
	}
}

// lifetimes returns the first and last Instr during which each Temp must be kept.
func (c *Code) lifetimes() (first, last []int) {
	first, last = slices.Repeat([]int{-1}, c.Temps), make([]int, c.Temps)
	for at := range c.Code {
		in := &c.Code[at]
		touch := func(r *Reg) {
			if r.Class == Temp {
				if first[r.Index] < 0 {
					first[r.Index] = at
				}
				last[r.Index] = at
			}
		}
		in.Vectors(touch)
		touch(&in.Dst)
		if in.Op != Repeat {
			continue
		}
		for t := range first {
			if first[t] < in.Target && last[t] >= in.Target {
				last[t] = at
			}
		}
	}
	return first, last
}

// The vectors of a Machine are numbered columns first, then temps, then spread scalars.
func (c *Code) vectorIndex(r Reg) int {
	switch r.Class {
	case Column:
		return int(r.Index)
	case Temp:
		return c.Columns + int(c.places[r.Index])
	default:
		return c.Columns + c.room + int(r.Index)
	}
}

// The words of a Machine are numbered masks first, then scalars.
func (c *Code) wordIndex(r Reg) int {
	if r.Class == Scalar {
		return c.Masks + int(r.Index)
	}
	return int(r.Index)
}
