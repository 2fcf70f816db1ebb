package engine

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// session is the source of the live program: the forms of its files and entries that still count.
type session struct {
	entries    []entry
	generation int
	lastFile   string
	root       importRoot
	cache      *expand.Cache
	// spent has the defs whose forms no longer check, by name. They have run, and keep their values.
	spent map[string]diag.Span
}

type entry struct {
	expand.Entry
	file string // empty for a form that was entered
}

// importRoot is where imports are found, and what they are called.
type importRoot struct {
	fs        fs.FS
	dir, file string
}

// mode is how a draft came about.
type mode uint8

const (
	entering  mode = iota // forms were given to Eval or the REPL
	loading               // a file's forms all run
	reloading             // a file's expressions do not run, and its defs only if they must
	rebinding             // the host registered something
)

func (m mode) readsFile() bool { return m == loading || m == reloading }

// draft is an edit of the session that has yet to be checked. Its new forms have its generation.
type draft struct {
	session
	mode   mode
	source *diag.Source
	// held supplies globals that have no def.
	held map[string]*heldValue
	// rebound is the name that the host registered.
	rebound string
}

// heldValue is a value that outlives the program that computed it.
type heldValue struct {
	static *types.Type
	value  data.Value
}

func (e *Engine) newDraft(mode mode) *draft {
	d := &draft{session: e.session, mode: mode}
	d.entries = slices.Clone(d.entries)
	d.generation++
	if d.cache == nil {
		d.cache = new(expand.Cache)
	}
	d.cache = d.cache.Clone()
	if d.lastFile == "" {
		d.root.fs = guardFS(e.config.FS)
	}
	return d
}

func (e *Engine) read(ctx context.Context, d *draft, name, text string) ([]*syntax.Form, *Failure) {
	source, forms, errs := syntax.ReadContext(ctx, name, []byte(text), e.config.ExpandLimits.Limits)
	d.source = source
	return forms, rejected(ctx, errs)
}

// fileDraft returns the session with a file added, or put in the place of its earlier text.
func (e *Engine) fileDraft(ctx context.Context, mode mode, name, text string) (*draft, *Failure) {
	if name == "" {
		name = "<script>"
	}
	if e.session.lastFile == "" {
		mode = loading
	}
	d := e.newDraft(mode)
	forms, failure := e.read(ctx, d, name, text)
	if failure != nil {
		return nil, failure
	}
	replaced := name
	isOld := func(old entry) bool { return old.file == replaced }
	if mode == reloading && !slices.ContainsFunc(d.entries, isOld) {
		replaced = d.lastFile
	}
	if mode == reloading || slices.ContainsFunc(d.entries, isOld) {
		d.cache = new(expand.Cache)
	}
	later := d.cutLaterFiles(replaced)
	d.entries = slices.DeleteFunc(d.entries, isOld)
	d.add(name, forms...)
	d.entries = append(d.entries, later...)
	d.lastFile, d.root = name, rootOf(guardFS(e.config.FS), name)
	return d, nil
}

// cutLaterFiles takes out and returns all that starts with the next file after the named one,
// so that defs there still come after those that they are computed from.
func (d *draft) cutLaterFiles(name string) []entry {
	start := slices.IndexFunc(d.entries, func(e entry) bool { return e.file == name })
	if start < 0 {
		return nil
	}
	next := slices.IndexFunc(d.entries[start:], func(e entry) bool { return e.file != name && e.file != "" })
	if next < 0 {
		return nil
	}
	later := slices.Clone(d.entries[start+next:])
	d.entries = d.entries[:start+next]
	return later
}

// rootOf finds the folder of the entry file in fsys, which may be that folder itself or hold it.
func rootOf(fsys fs.FS, name string) importRoot {
	name = filepath.ToSlash(name)
	root := importRoot{fs: fsys, dir: path.Dir(name), file: path.Base(name)}
	if fsys == nil || root.dir == "." || !fs.ValidPath(root.dir) {
		return root
	}
	if _, err := fs.Stat(fsys, root.file); err == nil {
		return root
	}
	if info, err := fs.Stat(fsys, root.dir); err == nil && info.IsDir() {
		if sub, err := fs.Sub(fsys, root.dir); err == nil {
			root.fs = sub
		}
	}
	return root
}

func (d *draft) add(file string, forms ...*syntax.Form) {
	for _, form := range forms {
		d.entries = append(d.entries, entry{expand.Entry{Form: form, Generation: d.generation}, file})
	}
}

// reruns reports whether a def of the given source may have to run again, as those of files may in a reload.
func (d *draft) reruns(source *diag.Source) bool {
	return d.mode == reloading && slices.ContainsFunc(d.entries, func(e entry) bool { return e.file == source.Name })
}

func (d *draft) isNew(i int) bool { return d.entries[i].Generation == d.generation }

// endsInExpression reports whether an entry has a value to give.
func (d *draft) endsInExpression(expanded *expand.Result) bool {
	last := len(d.entries) - 1
	if d.mode != entering || last < 0 || !d.isNew(last) {
		return false
	}
	tops := expanded.Entries[last].Tops
	return len(tops) > 0 && tops[len(tops)-1].Expr != nil
}

// defined returns the names that the draft's new forms define.
func (d *draft) defined(p *program) map[string]bool {
	names := map[string]bool{}
	for i, info := range p.expanded.Entries {
		if d.isNew(i) {
			for _, name := range info.Defines {
				names[name] = true
			}
		}
	}
	return names
}

// addsNothing reports whether the draft's new forms are all expressions.
func (d *draft) addsNothing(p *program) bool {
	for i, info := range p.expanded.Entries {
		if !d.isNew(i) || d.held[heldName(d.entries[i].Form)] != nil {
			continue
		}
		if info.Live || slices.ContainsFunc(info.Tops, func(top *ast.Top) bool { return top.Role != nil }) {
			return false
		}
	}
	return true
}

// repeatsRole reports whether form is a (defcomponent T) or the like that was entered before.
func repeatsRole(form *syntax.Form, entries []entry) bool {
	isRole := len(form.Items) == 2 && slices.Contains([]string{"defcomponent", "defresource", "defevent"}, form.Head())
	return isRole && slices.ContainsFunc(entries, func(e entry) bool {
		return e.file == "" && len(e.Form.Items) == 2 && e.Form.Head() == form.Head() && e.Form.Items[1].Is(form.Items[1].Text)
	})
}

// settled returns the session once p is installed: without what has run or been replaced.
func (d *draft) settled(p *program) session {
	s := d.session
	s.entries = nil
	for i, entry := range d.entries {
		if !p.expanded.Entries[i].Live || d.isNew(i) && d.mode == entering && repeatsRole(entry.Form, s.entries) {
			continue
		}
		if d.isNew(i) && d.mode == entering {
			entry.Form = d.onceEvaluated(entry.Form, p)
		}
		entry.Ran = true
		s.entries = append(s.entries, entry)
	}
	s.entries = withoutIdleHelds(s.entries)
	return s
}
