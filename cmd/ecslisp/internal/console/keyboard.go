package console

import (
	"context"
	"io"
	"os"

	"golang.org/x/term"
)

// Keys that several readers of the Keyboard treat alike.
const (
	CtrlC  = 3
	CtrlD  = 4
	CtrlZ  = 26
	Escape = 27
)

// Keyboard hands the terminal's input to the line editor, the pager and the view in turn. A read
// cannot be withdrawn from the system, so one whose caller gave up delivers to the next caller, and
// no key is lost. It serves one goroutine at a time.
type Keyboard struct {
	file    *os.File
	chunks  chan []byte // closed at the end of input
	reading bool
	cooked  *term.State // not nil in raw mode
	early   int         // how many of the next bytes were typed before raw mode
}

func newKeyboard(file *os.File) *Keyboard {
	return &Keyboard{file: file, chunks: make(chan []byte, 1)}
}

// Read waits for the next bytes, which arrived together. Its error is io.EOF or the context's.
func (k *Keyboard) Read(ctx context.Context) ([]byte, error) {
	if !k.reading {
		k.reading = true
		go k.readChunk()
	}
	select {
	case chunk, ok := <-k.chunks:
		if !ok {
			return nil, io.EOF
		}
		for i, b := range chunk[:min(k.early, len(chunk))] {
			if b == 0 {
				chunk[i] = CtrlD
			}
		}
		k.reading, k.early = false, max(0, k.early-len(chunk))
		return chunk, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (k *Keyboard) readChunk() {
	chunk := make([]byte, 4096)
	if n, _ := k.file.Read(chunk); n > 0 {
		k.chunks <- chunk[:n]
	} else {
		close(k.chunks)
	}
}

// Raw makes keys arrive as they are pressed, unechoed, and Ctrl-C arrive as a key. A line feed
// that is written meanwhile does not return the cursor.
func (k *Keyboard) Raw() (err error) {
	if k.cooked == nil {
		k.cooked, err = term.MakeRaw(int(k.file.Fd()))
		k.early = typedAhead(k.file)
	}
	return err
}

// Restore undoes Raw.
func (k *Keyboard) Restore() {
	if k.cooked != nil {
		_ = term.Restore(int(k.file.Fd()), k.cooked) // it fails only when the terminal has gone
		k.cooked = nil
	}
}

// Suspend does what Ctrl-Z does outside raw mode, and returns in raw mode when the shell resumes us.
func (k *Keyboard) Suspend() error {
	k.Restore()
	suspend()
	return k.Raw()
}
