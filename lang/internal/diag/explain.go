package diag

import (
	_ "embed"
	"strings"
)

// explanations has a section for each code. docs/errors.md is made from it.
//
//go:embed explain.md
var explanations string

const sectionMark = "## "

// Explain returns, as plain text, what a code means and how to mend its cause.
func Explain(code string) (string, bool) {
	for section := range strings.SplitSeq("\n"+strings.ReplaceAll(explanations, "\r\n", "\n"), "\n"+sectionMark) {
		if name, _, _ := strings.Cut(section, ":"); name != "" && strings.EqualFold(name, code) {
			return plainText(section), true
		}
	}
	return "", false
}

// plainText indents the examples of a section in place of fencing them.
func plainText(section string) string {
	var lines []string
	fenced := false
	for line := range strings.SplitSeq(strings.TrimSpace(section), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced:
			lines = append(lines, strings.TrimRight("    "+line, " "))
		default:
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
