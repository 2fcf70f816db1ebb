package script

import (
	"errors"
	"io/fs"
	"os"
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
	// Opening a named pipe would wait for a writer, beyond the reach of Ctrl-C and --timeout.
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a regular file")}
	}
	return root.FS().Open(name)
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
