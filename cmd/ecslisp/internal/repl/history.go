package repl

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/atomicfile"
)

const historyLimit = 1000

// history is the file of earlier entries, which only its owner can read. Each entry is one line, a
// quoted string, so that a form of several lines comes back whole. Entries are appended as they are
// made, so sessions that run side by side, or are killed, lose none. The empty path keeps nothing.
type history string

func defaultHistory() history {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return history(filepath.Join(state, "ecslisp", "history"))
}

// load returns the newest entries, oldest first, and trims a file that has grown to twice as many.
func (h history) load() (entries []string) {
	text, _ := os.ReadFile(string(h)) // there is none at first, and add reports other trouble
	lines := strings.SplitAfter(string(text), "\n")
	newest := lines[max(0, len(lines)-1-historyLimit):]
	if len(lines) > 2*historyLimit {
		_ = atomicfile.WriteBytes(string(h), []byte(strings.Join(newest, ""))) // it can stay long
	}
	for _, line := range newest {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (h history) add(entry string) error {
	if h == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(h)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(h), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strconv.Quote(entry) + "\n")
	return errors.Join(err, file.Close())
}
