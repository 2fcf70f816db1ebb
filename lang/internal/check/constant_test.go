package check

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

const constants = prelude + "(def two 2) (def origin (Pos 1 2)) (def ^mut level 1) (def rolled (rand-int 6)) (defn one [] 1)"

func TestDefaultsAreFolded(t *testing.T) {
	for value, want := range map[string]string{
		`(- (* two two))`:                   "-4",
		`(let [n two] (+ n n))`:             "4",
		`(if (< 1 two 3) 1 0)`:              "1",
		`(if (and true (= two 3)) 1 0)`:     "0",
		`(int (.y (* origin (+ two 0.5))))`: "5",
		`(slot->int (slot-new 7))`:          "7",
		`(.hp (Guard))`:                     "3",
		`(len (range two))`:                 "(len (range 2))",
		`(get {1 two} 1)`:                   "(Index (MakeMap 1 2) 1)",
	} {
		p := accepted(t, constants+"(defstruct S [n : int = "+value+"]) (S)")
		assert.Equal(t, "(MakeStruct "+want+")", sketch(lastForm(p).Body), value)
	}
}

func TestDefaultsThatAreNotConstant(t *testing.T) {
	for _, value := range []string{`level`, `rolled`, `(one)`, `(/ two 0)`, `(entity-count world)`, `(let [^mut n 1] (inc! n) n)`} {
		diags := rejected(t, constants+"(defstruct S [n : int = "+value+"]) (S) (S)")
		if assert.Len(t, diags, 1, value) {
			assert.Equal(t, diag.NotConstant, diags[0].Code, value)
		}
	}
}
