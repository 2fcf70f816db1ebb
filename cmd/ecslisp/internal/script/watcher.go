package script

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// patience is how many polls a file may stay empty or missing before that is mentioned.
	patience = 20
	// editWait is how long an edit waits, at least, for the running script to finish.
	editWait = time.Second
)

var errOvertaken = errors.New("the script was stopped, since it kept an edit waiting")

// Watcher notices when a script or its imports were edited. It compares contents, since a file's
// time can be too coarse, and a save by rename replaces the file that was being watched.
//
// It is also the file system for the script's imports, which is how it learns of them.
type Watcher struct {
	entry  File
	mu     sync.Mutex // guards loaded while Supervise runs
	loaded sources    // as the last load saw them
	polled sources    // as the last poll saw them
	waited int
}

// sources maps the paths of imports to their text, which is empty for one that cannot be read.
type sources map[string]string

// entryKey stands for the entry file among the imports.
const entryKey = ""

// NewWatcher watches entry, and whatever is opened through the Watcher.
func NewWatcher(entry File) *Watcher {
	return &Watcher{entry: entry, loaded: sources{entryKey: entry.Source}}
}

// Open opens an import, and watches it from now on even if it is not there.
func (w *Watcher) Open(name string) (fs.File, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.loaded[name] = w.read(name)
	return w.entry.Imports.Open(name)
}

// Supervise calls run, and cancels it if it keeps an edit waiting, so that an endless loop can be
// mended like any other mistake.
func (w *Watcher) Supervise(ctx context.Context, run func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		for waiting := false; ; waiting = w.edited() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(editWait):
			}
			if waiting {
				cancel(errOvertaken)
			}
		}
	})
	err := run(ctx)
	cancel(nil)
	supervisor.Wait()
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errOvertaken) {
		return errOvertaken
	}
	return err
}

func (w *Watcher) edited() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for name, loaded := range w.loaded {
		if text := w.read(name); text != loaded && !isBlank(text) {
			return true
		}
	}
	return false
}

// Poll returns the entry file if it is time to load it again: something has changed, and has then
// stood still since the last poll. A file that has become empty or has gone is taken to be in the
// middle of a save; if that lasts, its path is returned once as stalled.
func (w *Watcher) Poll() (changed *File, stalled string) {
	now := sources{}
	for name := range w.loaded {
		now[name] = w.read(name)
	}
	settled := maps.Equal(now, w.polled)
	w.polled = now
	if !settled || maps.Equal(now, w.loaded) {
		w.waited = 0
		return nil, ""
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if isBlank(now[name]) && !isBlank(w.loaded[name]) && !w.mayBeDropped(name, now) {
			if w.waited++; w.waited == patience {
				return nil, w.path(name)
			}
			return nil, ""
		}
	}
	w.entry.Source = now[entryKey]
	w.loaded = sources{entryKey: w.entry.Source}
	return &w.entry, ""
}

// mayBeDropped reports whether an import has gone while another file was edited, which is what
// deleting or renaming a module looks like.
func (w *Watcher) mayBeDropped(name string, now sources) bool {
	if _, err := fs.Stat(w.entry.Imports, name); name == entryKey || err == nil {
		return false
	}
	for other, text := range now {
		if !isBlank(text) && text != w.loaded[other] {
			return true
		}
	}
	return false
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (w *Watcher) path(name string) string {
	if name == entryKey {
		return w.entry.Name
	}
	return filepath.Join(string(w.entry.Imports), name)
}

func (w *Watcher) read(name string) string {
	var file io.ReadCloser
	var err error
	if name == entryKey {
		file, err = Open(w.entry.Name)
	} else {
		file, err = w.entry.Imports.Open(name)
	}
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // only read
	read, _ := readFrom(file, name)
	return read.Source
}
