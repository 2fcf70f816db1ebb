package engine

import (
	"fmt"
	"io"
	"io/fs"
)

// asError turns a panic of the host's writer, reader or file system into its error. It is to be deferred.
func asError(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("the host's code panicked: %w", recovered)
	default:
		*err = fmt.Errorf("the host's code panicked: %v", recovered)
	}
}

type guardedWriter struct{ to io.Writer }

// guardWriter returns a writer for which a panic or a short write is an error, or nil for nil.
func guardWriter(to io.Writer) io.Writer {
	if to == nil {
		return nil
	}
	return guardedWriter{to}
}

func (w guardedWriter) Write(text []byte) (n int, err error) {
	defer asError(&err)
	if n, err = w.to.Write(text); err == nil && n < len(text) {
		err = io.ErrShortWrite
	}
	return n, err
}

func guardedRead(from io.Reader, into []byte) (n int, err error) {
	defer asError(&err)
	return from.Read(into)
}

type guardedFS struct{ files fs.FS }

// guardFS returns a file system for which a panic is an error, or nil for nil.
func guardFS(files fs.FS) fs.FS {
	if files == nil {
		return nil
	}
	return guardedFS{files}
}

func (g guardedFS) Open(name string) (_ fs.File, err error) {
	defer asError(&err)
	file, err := g.files.Open(name)
	if err != nil {
		return nil, err
	}
	return guardedFile{file}, nil
}

func (g guardedFS) Stat(name string) (_ fs.FileInfo, err error) {
	defer asError(&err)
	return fs.Stat(g.files, name)
}

func (g guardedFS) ReadDir(name string) (_ []fs.DirEntry, err error) {
	defer asError(&err)
	return fs.ReadDir(g.files, name)
}

type guardedFile struct{ file fs.File }

func (g guardedFile) Read(into []byte) (int, error) { return guardedRead(g.file, into) }

func (g guardedFile) Stat() (_ fs.FileInfo, err error) {
	defer asError(&err)
	return g.file.Stat()
}

func (g guardedFile) Close() (err error) {
	defer asError(&err)
	return g.file.Close()
}
