package rt

// Stream is standard output or standard error.
type Stream uint8

// The streams.
const (
	Stdout Stream = iota
	Stderr
)

// Output keeps what a system prints until its turn comes. The zero Output is ready.
type Output struct {
	text []byte
	runs []outputRun
}

// Empty reports whether o holds nothing.
func (o *Output) Empty() bool { return len(o.runs) == 0 }

// outputRun is a stretch of text for one stream.
type outputRun struct {
	stream Stream
	end    int
}

const (
	outputRunBytes = 16
	// writeAtOnce bounds one write, so that a cancellation is noticed between them.
	writeAtOnce = 1 << 20
)

// Print writes text to the thread's Output if it has one, and otherwise straight through.
func (t *Thread) Print(stream Stream, text []byte) {
	o := t.Output
	if o == nil {
		t.write(stream, text)
		return
	}
	last := len(o.runs) - 1
	joins := last >= 0 && o.runs[last].stream == stream
	bytes := int64(len(text))
	if !joins {
		bytes += outputRunBytes
	}
	t.Charge(bytes)
	t.Machine.buffered.Add(bytes)
	o.text = append(o.text, text...)
	if joins {
		o.runs[last].end = len(o.text)
	} else {
		o.runs = append(o.runs, outputRun{stream, len(o.text)})
	}
}

// Flush writes out all that o holds, even after a cancellation, and empties it.
func (t *Thread) Flush(o *Output) {
	if len(o.runs) == 0 {
		return
	}
	text, runs := o.text, o.runs
	t.Machine.buffered.Add(-int64(len(text) + outputRunBytes*len(runs)))
	o.text, o.runs = text[:0], runs[:0]
	if cap(text)+outputRunBytes*cap(runs) > keptBufferBytes {
		*o = Output{}
	}
	start := 0
	for _, run := range runs {
		t.writeAll(run.stream, text[start:run.end])
		start = run.end
	}
}

func (t *Thread) write(stream Stream, text []byte) {
	for len(text) > 0 {
		n := min(len(text), writeAtOnce)
		t.writeAll(stream, text[:n])
		text = text[n:]
		t.Poll()
	}
}

func (t *Thread) writeAll(stream Stream, text []byte) {
	to, name := t.Machine.Stdout, "standard output"
	if stream == Stderr {
		to, name = t.Machine.Stderr, "standard error"
	}
	if to == nil {
		return
	}
	if _, err := to.Write(text); err != nil {
		panic(t.Errorf("cannot write to %s: %v", name, err).Because(err))
	}
}
