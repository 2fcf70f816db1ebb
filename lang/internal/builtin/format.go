package builtin

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// directive is a stretch of a pattern: some text, and then perhaps a hole for a value.
type directive struct {
	text      string
	spec      string // the hole as written, such as %-8.2f; empty if there is none
	verb      rune
	flags     string
	width     int
	precision int // -1 when it is not given
}

const (
	intVerbs   = "dxXobc"
	floatVerbs = "feEgG"
	textVerbs  = "svq"
	widestHole = 1_000_000
)

func format(c *rt.Call) rt.Word {
	pattern, values, out := c.Args[0], c.Args[1:], c.Out
	if literal, ok := c.Intrinsic.Args[0].(*ir.Const); ok {
		if directives, err := parsePattern(literal.Text, values); err == nil {
			return func(f *rt.Frame) uint64 { return finishText(f, out, fillPattern(f, directives, values)) }
		}
	}
	return func(f *rt.Frame) uint64 {
		directives, err := parsePattern(pattern.Str(f), values)
		if err != nil {
			panic(f.T.Errorf("format %s: %v", data.Brief(pattern.Type, pattern.Value(f)), err).
				Hint("%%d takes an int, %%f a number, and %%s or %%v anything; %%%% is a percent sign"))
		}
		return finishText(f, out, fillPattern(f, directives, values))
	}
}

// parsePattern cuts a pattern into directives, and checks that its holes suit the values.
func parsePattern(pattern string, values []*rt.Operand) ([]directive, error) {
	directives := make([]directive, 0, len(values)+1)
	for holes := 0; ; holes++ {
		start := nextHole(pattern)
		d := directive{text: strings.ReplaceAll(pattern[:start], "%%", "%")}
		if start == len(pattern) {
			if holes < len(values) {
				return nil, fmt.Errorf("the pattern takes %s, but was given %d", diag.Plural(holes, "value"), len(values))
			}
			return append(directives, d), nil
		}
		if err := d.parseHole(pattern[start:]); err != nil {
			return nil, err
		}
		if holes == len(values) {
			return nil, fmt.Errorf("there is no value for %s; it was given only %s", d.spec, diag.Plural(len(values), "value"))
		}
		if err := d.accepts(values[holes]); err != nil {
			return nil, fmt.Errorf("%w, but value %d is %s", err, holes+1, values[holes].Static)
		}
		directives, pattern = append(directives, d), pattern[start+len(d.spec):]
	}
}

// nextHole returns the offset of the first percent sign that is not doubled, or the length.
func nextHole(pattern string) int {
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '%' {
			if !strings.HasPrefix(pattern[i:], "%%") {
				return i
			}
			i++
		}
	}
	return len(pattern)
}

func (d *directive) parseHole(hole string) error {
	rest := strings.TrimLeft(hole[1:], "-+ 0#")
	d.flags, d.precision = hole[1:len(hole)-len(rest)], -1
	d.width, rest = leadingNumber(rest)
	if after, found := strings.CutPrefix(rest, "."); found {
		d.precision, rest = leadingNumber(after)
	}
	verb, size := utf8.DecodeRuneInString(rest)
	d.verb, d.spec = verb, hole[:len(hole)-len(rest)+size]
	switch {
	case rest == "":
		return errors.New("the pattern ends in the middle of a directive")
	case !strings.ContainsRune(intVerbs+floatVerbs+textVerbs+"t", verb):
		return fmt.Errorf("%%%c is not a known directive", verb)
	case d.width > widestHole || d.precision > widestHole:
		return fmt.Errorf("a width or precision can be at most %d", widestHole)
	}
	return nil
}

func leadingNumber(text string) (n int, rest string) {
	for ; text != "" && '0' <= text[0] && text[0] <= '9'; text = text[1:] {
		n = min(10*n+int(text[0]-'0'), widestHole+1)
	}
	return n, text
}

func (d *directive) accepts(x *rt.Operand) error {
	kind := x.Type.Underlying().Kind
	switch {
	case strings.ContainsRune(intVerbs, d.verb) && !isInteger(kind):
		return fmt.Errorf("%s needs an int", d.spec)
	case strings.ContainsRune(floatVerbs, d.verb) && !isInteger(kind) && kind != data.KindFloat:
		return fmt.Errorf("%s needs a number", d.spec)
	case d.verb == 't' && kind != data.KindBool:
		return fmt.Errorf("%s needs a bool", d.spec)
	}
	return nil
}

func isInteger(kind data.Kind) bool {
	return kind == data.KindInt || kind == data.KindSlot || kind == data.KindGeneration
}

func fillPattern(f *rt.Frame, directives []directive, values []*rt.Operand) []byte {
	buf := f.T.Scratch[:0]
	for i := range directives {
		d := &directives[i]
		buf = data.AppendBare(buf, d.text, f.T)
		if d.spec != "" {
			buf = d.appendValue(buf, f, values[i])
		}
	}
	return buf
}

func (d *directive) appendValue(buf []byte, f *rt.Frame, x *rt.Operand) []byte {
	if size := max(d.width, d.precision); size > 1<<10 {
		f.T.Charge(int64(len(buf) + size))
		f.T.Work(size)
	}
	switch d.verb {
	case 's', 'v', 't':
		return d.pad(d.shorten(appendShown(buf, f, x), len(buf)), len(buf))
	case 'q':
		return d.pad(data.AppendValue(buf, x.Type, x.Value(f), f.T), len(buf))
	case 'f', 'e', 'E', 'g', 'G':
		if x.Type.Underlying().Kind == data.KindFloat {
			return d.appendFloat(buf, x.Float(f))
		}
		return d.appendFloat(buf, float64(x.Int(f)))
	}
	if d.verb == 'd' && d.flags == "" && d.precision < 0 {
		return d.pad(strconv.AppendInt(buf, x.Int(f), 10), len(buf))
	}
	return fmt.Appendf(buf, d.spec, x.Int(f))
}

func (d *directive) appendFloat(buf []byte, x float64) []byte {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return d.pad(data.AppendFloat(buf, x), len(buf))
	case d.flags == "" && d.precision >= 0:
		return d.pad(strconv.AppendFloat(buf, x, byte(d.verb), d.precision, 64), len(buf))
	default:
		return fmt.Appendf(buf, d.spec, x)
	}
}

// shorten cuts what follows start to as many characters as the precision allows.
func (d *directive) shorten(buf []byte, start int) []byte {
	if d.precision < 0 {
		return buf
	}
	for n := 0; n < d.precision && start < len(buf); n++ {
		_, size := utf8.DecodeRune(buf[start:])
		start += size
	}
	return buf[:start]
}

// pad widens what follows start with spaces.
func (d *directive) pad(buf []byte, start int) []byte {
	if len(buf)-start >= d.width*utf8.UTFMax {
		return buf
	}
	missing := d.width - utf8.RuneCount(buf[start:])
	if missing <= 0 {
		return buf
	}
	gap := len(buf)
	buf = append(buf, make([]byte, missing)...)
	if !strings.Contains(d.flags, "-") {
		gap = start
		copy(buf[start+missing:], buf[start:])
	}
	for i := range missing {
		buf[gap+i] = ' '
	}
	return buf
}
