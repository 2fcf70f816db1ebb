package diag_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

func spanOf(source *diag.Source, text string) diag.Span {
	start := int32(strings.Index(source.Text, text))
	return diag.Span{Source: source, Start: start, End: start + int32(len(text))}
}

func TestRenderMarksTheSpanPastTabsAndWideCharacters(t *testing.T) {
	source := &diag.Source{Name: "a.ecs", Text: "(do\n\t(f \"世界\" oops))\n"}
	d := diag.Errorf(spanOf(source, "oops"), diag.Unbound, "oops is not defined").Suggest("oops", slices.Values([]string{"ops"}))
	d.Stack = []diag.Call{{Function: "g", Span: d.Span}}
	assert.Equal(t, `a.ecs:2:10: error[E0003]: oops is not defined
  2 |     (f "世界" oops))
    |               ^^^^
  hint: did you mean ops?
  in g at a.ecs:2:10
`, d.Render(false))
}

func TestRenderWithoutAPlace(t *testing.T) {
	var list diag.List
	list.Warnf(diag.Span{}, diag.DefNotRerun, "kept")
	assert.Equal(t, "warning[W0003]: kept\n", list.Render(false))
	assert.Contains(t, list.Render(true), "\x1b[1;33mwarning")
}

func TestNothingDrivesTheTerminal(t *testing.T) {
	const nasty = "\x1b[2J\r\a\u009b\u202e\x9b"
	source := &diag.Source{Name: nasty, Text: "x" + nasty}
	d := diag.Errorf(spanOf(source, "x"), diag.RunTime, "%s", nasty).Hint("%s", nasty)
	d.Stack = []diag.Call{{Function: nasty, Span: d.Span}}
	for _, part := range []string{"\x1b", "\r", "\a", "\u202e", "\x9b"} {
		assert.NotContains(t, d.Render(false), part)
	}
}

func TestLongThingsAreCutShort(t *testing.T) {
	source := &diag.Source{Name: "a.ecs", Text: strings.Repeat("é ", 1e5) + "oops" + strings.Repeat(" é", 1e5)}
	d := diag.Errorf(spanOf(source, "oops"), diag.RunTime, "%s", strings.Repeat("é", 1e5))
	for i := range 10_000 {
		d.Stack = append(d.Stack, diag.Call{Function: fmt.Sprint("f", i/2), Span: d.Span})
	}
	text := d.Render(false)
	assert.Less(t, len(text), 4000)
	assert.Contains(t, text, "a.ecs:1:200001:")
	assert.Contains(t, text, "é oops é")
	assert.Contains(t, text, "in f0 at a.ecs:1:200001 (2 times)")
	assert.Contains(t, text, "... 9968 more calls")
	assert.Contains(t, text, "in f4999 ")
}
