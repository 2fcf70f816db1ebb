package repl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplitForms(t *testing.T) {
	for entry, want := range map[string][]string{
		"1 (a b) c":           {"1", "(a b)", "c"},
		`"a \" b" [1 2]`:      {`"a \" b"`, "[1 2]"},
		"' a b":               {"' a", "b"},
		"#; (a) b":            {"#; (a)", "b"},
		"(a ; ) b\n c) ; end": {"(a ; ) b\n c)"},
		"#| a #| ( |# |# b":   {"#| a #| ( |# |#", "b"},
		"(a) (b":              {"(a)", "(b"},
		"#| open":             {"#| open"},
		"  ; only a comment":  nil,
	} {
		assert.Equal(t, want, splitForms(entry), entry)
	}
}

func TestAnEntryIsWholeAtItsLastLine(t *testing.T) {
	for _, entry := range []string{
		"", "1", "(a]", "(a\n\n b)", "\"a\nb\"", ":type (a\n b)", ":load (odd.ecs",
		"(do\n" + strings.Repeat("(a \")\")\n", shortEntry) + ")",
	} {
		var p pending
		lines := strings.Split(entry, "\n")
		for i, line := range lines {
			assert.Equal(t, i == len(lines)-1, p.add(line), "line %d of %.20q", i, entry)
		}
		assert.Equal(t, entry, p.take())
	}
}
