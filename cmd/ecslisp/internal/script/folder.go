package script

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

var (
	errLeavesRoot = errors.New("a link on its path leaves the root, which is the folder of the entry file")
	errNotAFile   = errors.New("it is not a regular file")
)

// Folder is a folder as a file system that no path can leave, by ".." or by a link. It is looked up
// at each Open, so it may be replaced while a program is watched.
type Folder string

// Open opens a file below the folder.
func (f Folder) Open(name string) (fs.File, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	info, err := root.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// A Root refuses every link with an absolute target, even one that stays inside.
		if target, found := f.resolve(name); found && !filepath.IsLocal(target) {
			return nil, errLeavesRoot
		} else if found {
			name = filepath.ToSlash(target)
			info, err = root.Stat(name)
		}
	}
	// Opening a named pipe would wait for a writer, beyond the reach of Ctrl-C and --timeout.
	if err == nil && !info.Mode().IsRegular() {
		return nil, errNotAFile
	}
	return root.FS().Open(name)
}

// resolve follows the links in name, and returns the path from the folder to where they lead.
func (f Folder) resolve(name string) (target string, found bool) {
	folder, errAbs := filepath.Abs(string(f))
	folder, errFolder := filepath.EvalSymlinks(folder)
	file, errFile := filepath.EvalSymlinks(filepath.Join(folder, name))
	target, errRel := filepath.Rel(folder, file)
	return target, errors.Join(errAbs, errFolder, errFile, errRel) == nil
}

// Folders is a file system that looks for each file in several folders, in order.
type Folders []Folder

// Open opens the file in the first folder that has it.
func (folders Folders) Open(name string) (fs.File, error) {
	for _, folder := range folders {
		if file, err := folder.Open(name); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}
