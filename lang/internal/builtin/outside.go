package builtin

import (
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

func outsideTopic() *Topic {
	const prints = "[& values : any] : nil"
	return &Topic{Title: "Output, errors and the outside", Entries: []Entry{
		function("print", printer(rt.Stdout, ""), "Writes the values to standard output, with spaces between.", prints).does(ir.Prints),
		function("println", printer(rt.Stdout, "\n"), "Like `print`, and ends the line. A str shows bare, and everything else as it is written.", prints).does(ir.Prints),
		function("eprintln", printer(rt.Stderr, "\n"), "Like `println`, to standard error.", prints).does(ir.Prints),
		function("args", args, "The script's arguments: what follows `--` on the command line.", "(Vec str)"),
		function("exit", exit, "Ends the program with an exit status. A system that may exit runs alone.",
			"[status : int] : never").does(ir.Exits | ir.Faults),
		function("error", fail, "Fails with a run-time error. The message is the values, with a space wherever two would touch.",
			"[& message : any] : never").faults(),
		special("assert", "Fails unless the condition holds. A failed `(assert (= a b))` shows both sides.", "[condition : bool message?] : nil"),
		function("%assert-failed", assertFailed, "Fails with a text, and the values that were compared.",
			"[text : str & values : any] : never").faults(),
	}}
}

//go:noinline
func printer(stream rt.Stream, ending string) rt.Body {
	return func(c *rt.Call) rt.Word {
		values := c.Args
		return func(f *rt.Frame) uint64 {
			buf := f.T.Scratch[:0]
			for i, x := range values {
				if i > 0 {
					buf = append(buf, ' ')
				}
				buf = appendShown(buf, f, x)
			}
			buf = append(buf, ending...)
			keepScratch(f, buf)
			f.T.Print(stream, buf)
			return 0
		}
	}
}

func args(c *rt.Call) rt.Word {
	out := c.Out
	return func(f *rt.Frame) uint64 {
		given := f.T.Machine.Args
		v := data.NewVec(data.StrType, len(given), f.T)
		for i, arg := range given {
			v.Refs[i] = data.NewStr(arg, f.T)
		}
		return out.SetRef(f, v.Ref())
	}
}

func exit(c *rt.Call) rt.Word {
	status := c.Args[0]
	return func(f *rt.Frame) uint64 {
		f.T.Exit(int(status.Int(f)))
		return 0
	}
}

func fail(c *rt.Call) rt.Word {
	parts := c.Args
	return func(f *rt.Frame) uint64 {
		var message []byte
		for _, x := range parts {
			part := messagePart(f, x)
			if len(message) > 0 && part != "" && message[len(message)-1] > ' ' && part[0] > ' ' {
				message = append(message, ' ')
			}
			message = append(message, part...)
		}
		if len(message) == 0 {
			panic(f.T.Errorf("the script called error"))
		}
		panic(f.T.Errorf("%s", message))
	}
}

// messagePart returns an operand as println shows it, cut short if no one would read it all.
func messagePart(f *rt.Frame, x *rt.Operand) string {
	const mostChars = 4000
	switch {
	case x.Type.Underlying().Kind != data.KindStr:
		return data.Brief(x.Type, x.Value(f))
	case data.StrLen(x.Ref(f)) > mostChars:
		return data.Substring(x.Ref(f), 0, mostChars) + "..."
	default:
		return x.Str(f)
	}
}

func assertFailed(c *rt.Call) rt.Word {
	text, values := c.Args[0], c.Args[1:]
	return func(f *rt.Frame) uint64 {
		message := messagePart(f, text)
		if len(values) == 2 {
			left, right := values[0], values[1]
			panic(f.T.Errorf("%s: left is %s, right is %s", message, data.Brief(left.Type, left.Value(f)), data.Brief(right.Type, right.Value(f))))
		}
		for _, x := range values {
			message += ": " + messagePart(f, x)
		}
		panic(f.T.Errorf("%s", message))
	}
}
