package main

import (
	"fmt"
	"slices"
	"strings"
)

// value is a vector in a formula: the result of an instruction, or a constant in memory.
type value struct {
	memory   string
	register int
	lastUse  int
}

type instruction struct {
	text string // with a %s for each input, and then one for the result
	ins  []*value
	out  *value
	// from, if it is set, is what the result's register must hold beforehand.
	from *value
}

// formula is straight-line vector code that gets its registers once it is complete.
type formula struct {
	*assembler
	code []instruction
}

// formula writes a ranged handler whose result and wrong lanes come from body.
func (a *assembler) formula(op string, body func(f *formula, x, y *value) (result, wrong *value)) {
	a.inRange(op, func() {
		f := &formula{assembler: a}
		x, y := &value{register: 0}, &value{register: 1}
		result, wrong := body(f, x, y)
		result.lastUse, wrong.lastUse = len(f.code), len(f.code)
		f.write(x, y)
		a.line("VMOVAPD %s, Y15; VMOVAPD %s, Y0", wrong, result)
	})
}

func (v *value) String() string {
	if v.memory != "" {
		return v.memory
	}
	return acc(v.register)
}

func (f *formula) write(held ...*value) {
	for at, in := range f.code {
		release := func() { held = slices.DeleteFunc(held, func(v *value) bool { return v.lastUse <= at }) }
		if in.from == nil {
			release()
		}
		prefix := ""
		if in.from != nil && in.from.memory == "" && in.from.lastUse == at {
			in.out.register = in.from.register
		} else if in.out.register = freeRegister(held); in.from != nil {
			prefix = fmt.Sprintf("VMOVUPD %s, %s; ", in.from, in.out)
		}
		release()
		held = append(held, in.out)
		text := in.text
		for _, v := range append(in.ins, in.out) {
			text = strings.Replace(text, "%s", v.String(), 1)
		}
		f.line("%s%s", prefix, text)
	}
}

func freeRegister(held []*value) int {
	for r := range 15 {
		if !slices.ContainsFunc(held, func(v *value) bool { return v.register == r }) {
			return r
		}
	}
	panic("a formula needs more than 15 registers")
}

// into adds an instruction. Only its first input stays in memory.
func (f *formula) into(from *value, text string, ins ...*value) *value {
	for i := 1; i < len(ins); i++ {
		ins[i] = f.loaded(ins[i])
	}
	for _, v := range append(ins[:len(ins):len(ins)], from) {
		if v != nil {
			v.lastUse = len(f.code)
		}
	}
	out := &value{}
	f.code = append(f.code, instruction{text, ins, out, from})
	return out
}

func (f *formula) loaded(v *value) *value {
	if v.memory == "" {
		return v
	}
	return f.into(nil, "VMOVUPD %s, %s", v)
}

func (f *formula) k(x float64) *value   { return &value{memory: f.float(x)} }
func (f *formula) word(w uint64) *value { return &value{memory: f.bits(w)} }

func (f *formula) op(name string, x, y *value) *value { return f.into(nil, name+" %s, %s, %s", y, x) }
func (f *formula) add(x, y *value) *value             { return f.op("VADDPD", x, y) }
func (f *formula) sub(x, y *value) *value             { return f.op("VSUBPD", x, y) }
func (f *formula) mul(x, y *value) *value             { return f.op("VMULPD", x, y) }
func (f *formula) div(x, y *value) *value             { return f.op("VDIVPD", x, y) }
func (f *formula) or(x, y *value) *value              { return f.op("VORPD", x, y) }
func (f *formula) xor(x, y *value) *value             { return f.op("VXORPD", x, y) }
func (f *formula) abs(x *value) *value                { return f.op("VANDPD", x, f.word(absBits)) }
func (f *formula) sign(x *value) *value               { return f.op("VANDPD", x, f.word(signBit)) }
func (f *formula) neg(x *value) *value                { return f.xor(x, f.word(signBit)) }

// fma is x*y + z, and fnma is -x*y + z.
func (f *formula) fma(x, y, z *value) *value  { return f.into(z, "VFMADD231PD %s, %s, %s", y, x) }
func (f *formula) fnma(x, y, z *value) *value { return f.into(z, "VFNMADD231PD %s, %s, %s", y, x) }

func (f *formula) round(x *value) *value { return f.into(nil, "VROUNDPD "+toNearest+", %s, %s", x) }

// shift moves each lane's bits left, or right for a negative count.
func (f *formula) shift(x *value, count int) *value {
	if count < 0 {
		return f.into(nil, fmt.Sprintf("VPSRLQ $%d, %%s, %%s", -count), x)
	}
	return f.into(nil, fmt.Sprintf("VPSLLQ $%d, %%s, %%s", count), x)
}

// Predicates of VCMPPD. Those with Not in their names hold for NaN.
const (
	isEqual    = "$0x00"
	isGreater  = "$0x1e"
	isNotLess  = "$0x15"
	isNotAbove = "$0x1a"
)

func (f *formula) test(x *value, predicate string, y *value) *value {
	return f.op("VCMPPD "+predicate+",", x, y)
}

// choose gives x where the sign bit of mask is set, and y elsewhere.
func (f *formula) choose(mask, x, y *value) *value {
	return f.into(nil, "VBLENDVPD %s, %s, %s, %s", f.loaded(mask), f.loaded(x), y)
}
