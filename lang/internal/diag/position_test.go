package diag_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

func TestBlame(t *testing.T) {
	user := &diag.Source{Text: "macro own call"}
	own, call, macro := spanOf(user, "own"), spanOf(user, "call"), spanOf(user, "macro")
	macro.Generated = true
	library := diag.Span{Source: &diag.Source{Library: true}}
	caller := diag.Call{Span: call}

	assert.Equal(t, own, diag.Blame(own, nil))
	assert.Equal(t, own, diag.Blame(own, []diag.Call{{Generated: true}, caller}), "an argument of a macro")
	assert.Equal(t, macro, diag.Blame(macro, []diag.Call{{}, caller}), "a macro call in the user's function")
	assert.Equal(t, call, diag.Blame(macro, []diag.Call{{Generated: true}, caller}), "a generated function")
	assert.Equal(t, call, diag.Blame(library, []diag.Call{{}, {Span: library}, caller}), "the library")
	assert.Equal(t, macro, diag.Blame(library, []diag.Call{{}, {Span: macro, Generated: true}}), "no call of the user's")
}

func TestSortedKeepsEachMistakeOnce(t *testing.T) {
	source := &diag.Source{Text: "a b"}
	var list diag.List
	b := list.Errorf(spanOf(source, "b"), diag.Unbound, "b")
	a := list.Warnf(spanOf(source, "a"), diag.LostChange, "a")
	list.Errorf(spanOf(source, "b"), diag.Unbound, "b")
	assert.Equal(t, diag.List{a, b}, list.Sorted())
	assert.Equal(t, diag.List{a}, list.Warnings())
	assert.Len(t, list.Errors(), 2)
}

func TestSortedPrefersTheArgumentToItsMacroCall(t *testing.T) {
	source := &diag.Source{Text: "(m) (m arg)"}
	var list diag.List
	for _, text := range []string{"(m)", "(m arg)", "arg"} {
		list.Errorf(spanOf(source, text), diag.TypeMismatch, "wrong").Span.Generated = text != "arg"
	}
	assert.Equal(t, diag.List{list[0], list[2]}, list.Sorted())
}

func TestNearest(t *testing.T) {
	known := slices.Values([]string{"velocity", "println", "print", "Pos", "x", ":angry", "set!"})
	for typed, want := range map[string]string{
		"velocty": "velocity", "pritnln": "println", "pos": "Pos", ":angy": ":angry", "set": "set!", "y": "", "banana": "",
	} {
		got, _ := diag.Nearest(typed, known)
		assert.Equal(t, want, got, typed)
	}
}

func TestPositionsInLongLines(t *testing.T) {
	source := &diag.Source{Text: strings.Repeat(strings.Repeat("aé😀", 341)+"\n", 3) + strings.Repeat("b", 600)}
	want := diag.Position{Line: 1, Column: 1}
	for offset, r := range source.Text + " " {
		assert.Equal(t, want, diag.Span{Source: source, Start: int32(offset)}.Position())
		if want.Column++; r == '\n' {
			want.Line, want.Column = want.Line+1, 1
		}
	}
}
