package repl

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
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
		scanner := bufio.NewScanner(in)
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
