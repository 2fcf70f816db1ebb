package syntax_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

func read(text string) (string, diag.List) {
	_, forms, errs := syntax.Read("t.ecs", []byte(text), syntax.Limits{})
	var printed []string
	for _, f := range forms {
		printed = append(printed, f.String())
	}
	return strings.Join(printed, " "), errs
}

var spellings = map[string]string{
	"42 -7 +5 0xff -0xF 0b101 1_000 010":          "42 -7 5 255 -15 5 1000 10",
	"-9223372036854775808 0xffffffffffffffff":     "-9223372036854775808 -1",
	"1.5 .5 -.5 2e3 1E-7 1_0.5 09.5":              "1.5 0.5 -0.5 2000.0 1e-7 10.5 9.5",
	`"a\n\t\r\e\\\"\u{1F600}" "x` + "\n" + `y"`:   `"a\n\t\r\e\\\"😀" "x\ny"`,
	":k :a.b true false nil":                      ":k :a.b true false nil",
	"slot->int ptr<void> ecs/cap :: - ... größe":  "slot->int ptr<void> ecs/cap :: - ... größe",
	"(a [b] {c d}) {:a 1, :b 2}":                  "(a [b] {c d}) {:a 1 :b 2}",
	"'x `(a ~b ~@c) `{~@m} x' t#":                 "'x `(a ~b ~@c) `{~@m} x' t#",
	"p.x.y x#.f v1.2 (.x p) a.é":                  "(.y (.x p)) (.f x#) v1.2 (.x p) (.é a)",
	"[^mut x: int] (f []: nil)":                   "[^mut x : int] (f [] : nil)",
	"a ; b\nc #| d #| e |# |# f":                  "a c f",
	"#;a b (c #;(d e)) #; #; f g h '#;i j [#;k]":  "b (c) h 'j []",
	`(f ")" "(" "'") "“fine”" ; “fine”`:           `(f ")" "(" "'") "“fine”"`,
	"#!/usr/bin/env ecslisp\n(a\u00a0b\tc\u200b)": "(a b c)",
	"": "",
}

func TestSpellings(t *testing.T) {
	for text, want := range spellings {
		got, errs := read(text)
		assert.Empty(t, errs.Render(false), text)
		assert.Equal(t, strings.ReplaceAll(want, "e-7", "e-07"), strings.ReplaceAll(got, "e-7", "e-07"))
	}
}

func toUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEncodingsReadLikeTheCleanFile(t *testing.T) {
	const clean = "; é\n(f \"😀\n\")\n"
	for _, text := range []string{
		"\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		toUTF16(binary.LittleEndian, "\uFEFF"+clean), toUTF16(binary.BigEndian, "\uFEFF"+strings.ReplaceAll(clean, "\n", "\r\n")),
	} {
		source, _, errs := syntax.Read("t.ecs", []byte(text), syntax.Limits{})
		require.Empty(t, errs)
		assert.Equal(t, clean, source.Text)
		assert.Equal(t, text, string(syntax.EncodeLike([]byte(text), clean)))
	}
}

var mistakes = []struct {
	text, at, says string
	incomplete     bool
}{
	{"(a)\n(b (c)\n(d (e)", "2:1", "never closed", true},
	{"(a \"b)", "1:4", "string is never closed", true},
	{"#| a #| b |#", "1:1", "comment is never closed", true},
	{"a '", "1:3", "must follow '", true},
	{"#;", "1:1", "must follow #;", true},
	{"(a ')", "1:4", "must follow '", false},
	{"(a))", "1:4", "closes nothing", false},
	{"(let [x 1) x)", "1:10", "[ at line 1, column 6", false},
	{"(é 12abc", "1:1", "never closed", false},
	{"é 12abc", "1:3", "not a number", false},
	{"1/2", "1:1", "(/ 1 2)", false},
	{"1__0", "1:1", "not a number", false},
	{"0x", "1:1", "not a number", false},
	{"9223372036854775808", "1:1", "64 bits", false},
	{"0x1_0000_0000_0000_0000", "1:1", "64 bits", false},
	{"1e999", "1:1", "too large", false},
	{`"a\qb"`, "1:3", `\q`, false},
	{`"\u{D800}"`, "1:2", "escape", false},
	{"(f).x", "1:4", "(.x (...))", false},
	{"a:.b", "1:1", "not a name", false},
	{"`(~ @a)", "1:5", "~@", false},
	{"{:a}", "1:1", "a value for each key", false},
	{"(map #(+ % 1) xs)", "1:6", "(fn [x]", false},
	{`(f \a)`, "1:4", `"a"`, false},
	{"(f “a (b”)", "1:4", "curly quote", false},
	{"(f ‘a)", "1:4", "curly quote", false},
	{"a\x1bb", "1:2", "U+001B", false},
	{"a\n\"caf\xe9\"", "2:5", "not UTF-8", false},
	{"(\x00a\x00)\x00", "1:2", "UTF-16", false},
	{"\xe9\x00a\x00", "1:1", "UTF-16 without", false},
	{"\xff\xfea\x00\x00\xd8", "1:2", "damaged UTF-16", false},
	{"\xff\xfe\x00\x00", "1:1", "UTF-32", false},
	{"(f ```c\nreturn '(';\n```)", "1:4", "inline C", false},
}

func TestMistakes(t *testing.T) {
	for _, m := range mistakes {
		_, errs := read(m.text)
		require.NotEmpty(t, errs, m.text)
		assert.Equal(t, "t.ecs:"+m.at, errs[0].Span.Position().String(), m.text)
		assert.Contains(t, errs[0].Render(false), m.says)
		assert.Equal(t, m.incomplete, syntax.Incomplete(errs), m.text)
	}
}

func TestEachMistakeIsReportedOnce(t *testing.T) {
	_, errs := read("(f 1x “a b”))\n(g \"\\q\" #(h))")
	assert.Len(t, errs, 5)
	_, errs = read(strings.Repeat(") 1x ", 1e4))
	assert.Len(t, errs, 50)
}

func TestMoreFormsThanParticipleRepeats(t *testing.T) {
	_, forms, errs := syntax.Read("t.ecs", []byte(strings.Repeat("1 ", 1_000_001)), syntax.Limits{})
	assert.Empty(t, errs)
	assert.Equal(t, 1_000_001, len(forms))
}

func TestLimits(t *testing.T) {
	nested := map[string]func(n int) string{
		"brackets": func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) },
		"quotes":   func(n int) string { return strings.Repeat("'", n) + "x" },
		"drops":    func(n int) string { return strings.Repeat("#;", n) + strings.Repeat(" x", n) },
		"fields":   func(n int) string { return "p" + strings.Repeat(".x", n) },
	}
	for name, text := range nested {
		_, errs := read(text(1000))
		assert.Empty(t, errs, name)
		for _, n := range []int{1001, 300_000} {
			_, errs = read(text(n))
			require.Len(t, errs, 1, name)
			assert.Equal(t, diag.LimitPassed, errs[0].Code)
			assert.False(t, syntax.Incomplete(errs))
		}
	}
	_, errs := read(strings.Repeat(" ", 4<<20))
	assert.Empty(t, errs)
	_, errs = read(strings.Repeat(" ", 4<<20+1))
	assert.Contains(t, errs.Render(false), "lang.Limits.SourceBytes")
}

// What reads must print as something that reads the same, and what does not must have a diagnostic that renders.
func FuzzRead(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	for _, m := range mistakes {
		f.Add(m.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		printed, errs := read(text)
		if len(errs) > 0 {
			require.NotContains(t, errs.Render(false), "\x1b")
			return
		}
		again, errs := read(printed)
		require.Empty(t, errs.Render(false))
		require.Equal(t, printed, again)
	})
}

func BenchmarkRead(b *testing.B) {
	text := []byte(strings.Repeat("(defn step [p : Pos n : int] : float (+ p.x (* n 1.5))) ; a line\n", 1000))
	b.ReportAllocs()
	for b.Loop() {
		syntax.Read("t.ecs", text, syntax.Limits{})
	}
}
