package ir

// Op is an operation on one or two words. Package num gives each its meaning.
type Op uint8

// The operations. EqWord and NeWord serve every one-word type but float.
const (
	AddInt Op = iota
	SubInt
	MulInt
	DivInt // faults on zero, as do ModInt and RemInt
	ModInt
	RemInt
	MinInt
	MaxInt
	NegInt
	AbsInt
	BitAnd
	BitOr
	BitXor
	BitNot
	BitShl
	BitShr

	AddFloat
	SubFloat
	MulFloat
	DivFloat
	ModFloat
	RemFloat
	MinFloat
	MaxFloat
	NegFloat
	AbsFloat
	Floor
	Ceil
	Round
	Sqrt
	Pow
	Exp
	Log
	Sin
	Cos
	Tan
	Atan2

	IntToFloat
	FloatToInt // faults on NaN and beyond int

	EqWord
	NeWord
	LtInt
	LeInt
	GtInt
	GeInt
	EqFloat
	NeFloat
	LtFloat
	LeFloat
	GtFloat
	GeFloat
	Not
)
