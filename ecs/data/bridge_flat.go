package data

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"
)

// Cells locates a value whose parts lie Step apart: word k is Words[At+k*Step], and likewise for Refs.
type Cells struct {
	Words    []uint64
	Refs     []Ref
	At, Step int
}

// Check returns an error if a string at src is not a member of the enum that it stands for.
func (c *Codec) Check(src unsafe.Pointer) error {
	for i := range c.enums {
		m := &c.enums[i]
		if name := *(*string)(unsafe.Add(src, m.offset)); memberIndex(m.of, name) < 0 {
			return fmt.Errorf("%s: %q is not a member of %s, which has %s",
				m.path, strings.Clone(name), m.of.Name, strings.Join(m.of.Members, ", "))
		}
	}
	return nil
}

// memberIndex takes Go's zero string for an enum's own zero, the first member.
func memberIndex(enum *Type, name string) int {
	if name == "" {
		return 0
	}
	return slices.Index(enum.Members, name)
}

// Write converts all but the collections of the Go value at src, which has passed Check.
func (c *Codec) Write(src unsafe.Pointer, to *Cells, b Budget) {
	for i := range c.scalars {
		m := &c.scalars[i]
		p, at := unsafe.Add(src, m.offset), to.At+m.at*to.Step
		switch m.op {
		case moveWord:
			to.Words[at] = *(*uint64)(p)
		case moveStr:
			to.Refs[at] = NewStr(*(*string)(p), b)
		case moveKeyword:
			to.Refs[at] = NewKeyword(*(*string)(p), b)
		default:
			to.Words[at] = widen(m.op, p)
		}
	}
	for i := range c.enums {
		m := &c.enums[i]
		to.Words[to.At+m.at*to.Step] = uint64(memberIndex(m.of, *(*string)(unsafe.Add(src, m.offset))))
	}
}

// Read converts all but the collections of a value to the Go value at dst.
func (c *Codec) Read(from *Cells, dst unsafe.Pointer) {
	for i := range c.scalars {
		m := &c.scalars[i]
		p, at := unsafe.Add(dst, m.offset), from.At+m.at*from.Step
		switch m.op {
		case moveWord:
			*(*uint64)(p) = from.Words[at]
		case moveStr:
			*(*string)(p) = Text(from.Refs[at])
		case moveKeyword:
			*(*string)(p) = KeywordName(from.Refs[at])
		default:
			narrow(m.op, from.Words[at], p)
		}
	}
	for i := range c.enums {
		m := &c.enums[i]
		*(*string)(unsafe.Add(dst, m.offset)) = m.of.Members[from.Words[from.At+m.at*from.Step]]
	}
}

func widen(op moveOp, p unsafe.Pointer) uint64 {
	switch op {
	case moveInt8:
		return uint64(*(*int8)(p))
	case moveInt16:
		return uint64(*(*int16)(p))
	case moveInt32:
		return uint64(*(*int32)(p))
	case moveUint16:
		return uint64(*(*uint16)(p))
	case moveUint32:
		return uint64(*(*uint32)(p))
	case moveFloat32:
		return math.Float64bits(float64(*(*float32)(p)))
	default:
		return uint64(*(*uint8)(p))
	}
}

func narrow(op moveOp, word uint64, p unsafe.Pointer) {
	switch op {
	case moveInt16, moveUint16:
		*(*uint16)(p) = uint16(word)
	case moveInt32, moveUint32:
		*(*uint32)(p) = uint32(word)
	case moveFloat32:
		*(*float32)(p) = float32(math.Float64frombits(word))
	case moveBool:
		*(*bool)(p) = word != 0
	default:
		*(*uint8)(p) = uint8(word)
	}
}
