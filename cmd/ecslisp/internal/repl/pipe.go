package repl

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

// maxLine ends the reading of an endless line. The engine refuses far less, and names its limit.
const maxLine = 64 << 20

// pipe reads lines of text, not keys, and shows no prompts.
type pipe struct {
	lines chan string // closed at the end
	err   error       // set before that
}

// newPipe reads on a goroutine of its own, so that a signal need not wait for the next line.
func newPipe(ctx context.Context, in io.Reader) *pipe {
	p := &pipe{lines: make(chan string, 64), err: io.EOF}
	go func() {
		defer close(p.lines)
		scanner := bufio.NewScanner(asUTF8(in))
		scanner.Buffer(nil, maxLine)
		for mark := "\uFEFF"; scanner.Scan(); mark = "" {
			for line := range strings.SplitSeq(strings.TrimPrefix(scanner.Text(), mark), "\r") {
				select {
				case p.lines <- line:
				case <-ctx.Done():
					return
				}
			}
		}
		if err := scanner.Err(); err != nil {
			p.err = fmt.Errorf("cannot read standard input: %w", err)
		}
	}()
	return p
}

func (p *pipe) readLine(ctx context.Context, _ string) (string, error) {
	select {
	case line, ok := <-p.lines:
		if ok {
			return line, nil
		}
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", p.err
}

// asUTF8 converts input that opens with the mark of UTF-16, which comes from a file and is read whole.
func asUTF8(in io.Reader) io.Reader {
	buffered := bufio.NewReader(in)
	if first, err := buffered.Peek(1); err != nil || first[0] < 0xfe {
		return buffered
	}
	text, err := io.ReadAll(io.LimitReader(buffered, maxLine))
	var order binary.ByteOrder = binary.LittleEndian
	if text[0] == 0xfe {
		order = binary.BigEndian
	}
	if err != nil || len(text)%2 != 0 || order.Uint16(text) != 0xfeff {
		return io.MultiReader(bytes.NewReader(text), buffered)
	}
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = order.Uint16(text[2*i:])
	}
	return io.MultiReader(strings.NewReader(string(utf16.Decode(units))), buffered)
}
