package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/ecslisp/ecslisp/ecs/core"
)

const (
	portableWidth = 64
	threadedWidth = 32
	cacheLine     = 64
)

// Caller does the jobs that a Program's Calls name.
type Caller interface {
	// Call does in.Target for the given lanes, of which there is at least one.
	Call(m *Machine, in *Instr, lanes uint64)
}

// Machine holds the registers of one Code. It serves one goroutine at a time.
type Machine struct {
	// Columns and Sets are the page's. Fill them in before each Run.
	Columns []*[core.PageSize]uint64
	Sets    []core.Bits
	// Scalars are the Program's. Call Start after changing any.
	Scalars []uint64

	code   *Code
	caller Caller
	words  []uint64
	space  []uint64 // the temps and the spread scalars

	// The state of a run, which the threaded code shares.
	lanes     core.Bits
	lane      int // the first of the block
	live      uint64
	halted    int
	fuel      int
	fullFuel  int
	first     *step
	resume    *step
	addresses []uintptr // of each vector, for the block
}

// NewMachine returns a machine for c. caller may be nil if c has no Call.
func NewMachine(c *Code, caller Caller) *Machine {
	m := &Machine{
		Columns:  make([]*[core.PageSize]uint64, c.Columns),
		Sets:     make([]core.Bits, c.Sets),
		code:     c,
		caller:   caller,
		words:    aligned(c.Masks + c.Scalars),
		space:    aligned((c.room + c.Scalars) * c.width),
		fullFuel: c.Fuel,
	}
	m.Scalars = m.words[c.Masks:]
	if c.Vectorised() {
		m.first = &c.steps[0]
		m.addresses = make([]uintptr, c.Columns, c.Columns+c.room+c.Scalars+cacheLine/8)
		for at := 0; at < len(m.space); at += c.width {
			m.addresses = append(m.addresses, uintptr(unsafe.Pointer(&m.space[at])))
		}
	}
	return m
}

// aligned returns n words that share no cache line with anything else.
func aligned(n int) []uint64 {
	words := make([]uint64, n+2*cacheLine/8)
	skip := int(-uintptr(unsafe.Pointer(&words[0])) % cacheLine / 8)
	return words[skip : skip+n]
}

// Start takes note of the Scalars.
func (m *Machine) Start() {
	for _, s := range m.code.spread {
		if v, word := m.Vector(Reg{Scalar, s}), m.Scalars[s]; v[0] != word {
			for i := range v {
				v[i] = word
			}
		}
	}
}

// Run runs the given lanes of the page, in order. It returns the lane at which a Halt stopped it,
// or -1 if it ran them all.
func (m *Machine) Run(lanes *core.Bits) int {
	m.halted = -1
	if m.first != nil {
		m.lanes = *lanes
		m.runThreaded()
		return m.halted
	}
	for i := 0; i < len(lanes) && m.halted < 0; i++ {
		if lanes[i] != 0 {
			m.lane, m.live, m.fuel = i*portableWidth, lanes[i], m.fullFuel
			m.words[Live.Index] = m.live
			m.runBlock()
		}
	}
	return m.halted
}

func (m *Machine) runThreaded() {
	steps := m.code.steps
	m.lane = -threadedWidth
	for enter(m, &steps[len(steps)-1]); m.resume != nil; enter(m, &steps[m.resume.index+1]) {
		m.execute(&m.code.Code[m.resume.source])
	}
}

func (m *Machine) runBlock() {
	code := m.code.Code
	for at := 0; at < len(code); {
		in := &code[at]
		at++
		switch lanes := m.words[in.Mask.Index]; in.Op {
		case Skip:
			if lanes == 0 {
				at = in.Target
			}
		case Repeat:
			if lanes != 0 && m.fuel > 0 {
				m.fuel--
				at = in.Target
			}
		case Halt:
			if lanes != 0 {
				m.halted = m.lane + bits.TrailingZeros64(lanes)
				m.live &= lanes&-lanes - 1
			}
		default:
			m.execute(in)
		}
	}
}

// Lane returns the lane of the page at which the current block starts.
func (m *Machine) Lane() int { return m.lane }

// Vector returns the current block's part of a Column or Temp, or a Scalar once for each lane.
func (m *Machine) Vector(r Reg) []uint64 {
	c := m.code
	if r.Class == Column {
		return m.Columns[r.Index][m.lane:][:c.width]
	}
	return m.space[(c.vectorIndex(r)-c.Columns)*c.width:][:c.width]
}

// Word returns the address of a Mask or a Scalar.
func (m *Machine) Word(r Reg) *uint64 { return &m.words[m.code.wordIndex(r)] }
