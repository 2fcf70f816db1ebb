package builtin

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/expand"
)

var update = flag.Bool("update", false, "write docs/library.md afresh")

const (
	referencePath = "../../../docs/library.md"
	regenerate    = "go test ./lang/internal/builtin -run Reference -update"

	referenceOpening = "# Library reference\n\n" +
		"Every form, function, macro and type that comes with ecslisp. `ecslisp doc NAME` prints the same help.\n" +
		"This page is generated from the help that stands beside each definition, by\n`" + regenerate + "`.\n\n" +
		"| in a signature | means |\n| --- | --- |\n" +
		"| `T` `U` `K` `V` | any one type |\n" +
		"| `N` | `int` or `float` |\n" +
		"| `O` | a type that has an order |\n" +
		"| `C` `R` `E` | a component, a resource, an event |\n" +
		"| `(Type C)` | the name of such a type |\n" +
		"| `Handle` | a world, or an int that stands for one |\n" +
		"| `any` | a value of any type |\n" +
		"| `never` | it does not return |\n" +
		"| `^inout` | a place, which it changes |\n" +
		"| `& more`, `body...` | any number of them |\n" +
		"| `x?` | it may be left out |\n"
)

type section struct {
	title string
	rows  []string
}

func (s *section) add(usages []string, help string) {
	cells := make([]string, len(usages))
	for i, usage := range usages {
		cells[i] = "`" + usage + "`"
		if strings.Contains(usage, "`") {
			cells[i] = "`` " + usage + " ``"
		}
	}
	oneLine := func(cell string) string {
		return strings.ReplaceAll(strings.Join(strings.Fields(cell), " "), "|", `\|`)
	}
	s.rows = append(s.rows, "| "+oneLine(strings.Join(cells, "<br>"))+" | "+oneLine(help)+" |\n")
}

func sections() []*section {
	all := []*section{{title: "Special forms"}}
	for _, doc := range expand.SpecialForms() {
		all[0].add([]string{doc.Usage}, doc.Help)
	}
	for _, topic := range Topics() {
		s := &section{title: topic.Title}
		for _, e := range topic.Entries {
			if !e.Private() {
				s.add(e.Usages(), e.Help)
			}
		}
		if len(s.rows) > 0 {
			all = append(all, s)
		}
	}
	defined := expand.LibraryDocs()
	slices.SortStableFunc(defined, func(a, b expand.Doc) int { return strings.Compare(a.Module, b.Module) })
	for _, doc := range defined {
		if title := "Macros and functions of " + doc.Module; title != all[len(all)-1].title {
			all = append(all, &section{title: title})
		}
		all[len(all)-1].add([]string{doc.Usage}, doc.Help)
	}
	return all
}

func reference() string {
	var contents []string
	var tables strings.Builder
	for _, s := range sections() {
		anchor := strings.NewReplacer(" ", "-", ",", "", "/", "", "'", "").Replace(strings.ToLower(s.title))
		contents = append(contents, fmt.Sprintf("- [%s](#%s)\n", s.title, anchor))
		fmt.Fprintf(&tables, "\n## %s\n\n| usage | meaning |\n| --- | --- |\n%s", s.title, strings.Join(s.rows, ""))
	}
	return referenceOpening + "\n" + strings.Join(contents, "") + tables.String()
}

func TestReferenceIsUpToDate(t *testing.T) {
	want := reference()
	if *update {
		require.NoError(t, os.WriteFile(referencePath, []byte(want), 0o600))
	}
	got, err := os.ReadFile(referencePath)
	require.NoError(t, err)
	assert.Equal(t, want, strings.ReplaceAll(string(got), "\r\n", "\n"), "docs/library.md is stale: run %s", regenerate)
}
