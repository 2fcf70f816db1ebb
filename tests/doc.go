// Package tests checks the project from the outside: it builds the ecslisp command once, and runs
// the script cases, the examples and the manual's snippets through it.
//
// A case is a file in cases/ that states what it expects in comments:
//
//	;; => text          the next line of standard output; all of it must be listed
//	;; error: E0101     on the line that the first diagnostic points at; the exit status is 1
//	;; says: text       standard error contains this text
//	;; exit: 3          the exit status
//	;; args: --ticks 3  more arguments for ecslisp run
//
// A file with none of these is a module that cases import. Each case runs with the default flags,
// with --scalar and with --workers 4. To run some of them:
//
//	go test ./tests -run Cases/world/
//
// A clojure block in the manual is a case too, even without marks. One whose first line is
// ";; file: NAME" is saved under that name, for the page's other blocks to import.
//
// Every script must be as ecslisp fmt leaves it, unless it has the comment ";; odd layout".
package tests
