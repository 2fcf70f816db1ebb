package core

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/ecslisp/ecslisp/ecs/data"
)

// A snapshot is the magic, a version, the size of the rest, a schema, the data, and a checksum of
// all that. docs/snapshots.md describes the format.
const (
	snapshotMagic   = "ECSLISP\x00"
	snapshotVersion = 1
	headerBytes     = len(snapshotMagic) + 4 + 8
	checksumBytes   = 4
)

// Why a snapshot is refused. Any other error of ReadSnapshot means that it does not suit the program.
var (
	ErrNotSnapshot = errors.New("this is not an ecslisp snapshot")
	ErrTruncated   = errors.New("the snapshot is truncated")
	ErrDamaged     = errors.New("the snapshot is damaged")
	ErrNewer       = errors.New("the snapshot was written by a newer ecslisp")
)

// Global is a named value that a snapshot holds beside its world.
type Global struct {
	Name  string
	Type  *data.Type
	Value data.Value
	// Flags are the caller's own.
	Flags byte
}

// seal puts the header and the checksum around the parts.
func seal(parts ...[]byte) []byte {
	size := checksumBytes
	for _, part := range parts {
		size += len(part)
	}
	file := append(make([]byte, 0, headerBytes+size), snapshotMagic...)
	file = binary.LittleEndian.AppendUint32(file, snapshotVersion)
	file = binary.LittleEndian.AppendUint64(file, uint64(size))
	for _, part := range parts {
		file = append(file, part...)
	}
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

// unseal checks the header and the checksum, and returns what is between them.
func unseal(file []byte) ([]byte, error) {
	if len(file) == 0 {
		return nil, fmt.Errorf("%w: it is empty", ErrTruncated)
	}
	if !bytes.HasPrefix([]byte(snapshotMagic), file[:min(len(file), len(snapshotMagic))]) {
		return nil, ErrNotSnapshot
	}
	if len(file) < headerBytes+checksumBytes {
		return nil, fmt.Errorf("%w: it has only %d bytes", ErrTruncated, len(file))
	}
	version := binary.LittleEndian.Uint32(file[len(snapshotMagic):])
	size, has := binary.LittleEndian.Uint64(file[headerBytes-8:]), uint64(len(file)-headerBytes)
	end := len(file) - checksumBytes
	switch {
	case version > snapshotVersion:
		return nil, fmt.Errorf("%w: its format is version %d, and this one reads up to %d", ErrNewer, version, snapshotVersion)
	case size > has:
		return nil, fmt.Errorf("%w: %d bytes are missing", ErrTruncated, size-has)
	case size < has:
		return nil, fmt.Errorf("%w: it is %d bytes longer than it says", ErrDamaged, has-size)
	case version == 0 || crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]):
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	return file[headerBytes:end], nil
}
