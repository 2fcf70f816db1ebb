package syntax

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

// The byte order marks.
const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe"
	markUTF16BE = "\xfe\xff"
	markUTF32LE = "\xff\xfe\x00\x00"
	markUTF32BE = "\x00\x00\xfe\xff"
)

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// utf16Order returns nil unless data starts with the mark of UTF-16.
func utf16Order(data []byte) byteOrder {
	switch {
	case bytes.HasPrefix(data, []byte(markUTF16LE)):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte(markUTF16BE)):
		return binary.BigEndian
	}
	return nil
}

// decode returns data as UTF-8 with no byte order mark, and with LF for every line end.
func decode(name string, data []byte) (*diag.Source, *diag.Diagnostic) {
	text, problem := toUTF8(data)
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	source := &diag.Source{Name: name, Text: text}
	at := len(text)
	if problem == "" {
		at, problem = firstBadByte(text)
	}
	if problem == "" {
		return source, nil
	}
	source.Text = strings.ToValidUTF8(text, "\uFFFD")
	span := diag.Span{Source: source, Start: int32(at), End: int32(at)}
	return source, diag.Errorf(span, diag.Unreadable, "%s", problem).Hint("save the file as UTF-8")
}

// toUTF8 returns as much as it could convert, and what stopped it.
func toUTF8(data []byte) (text, problem string) {
	if bytes.HasPrefix(data, []byte(markUTF32LE)) || bytes.HasPrefix(data, []byte(markUTF32BE)) {
		return "", "the file is UTF-32, not UTF-8"
	}
	order := utf16Order(data)
	if order == nil {
		return strings.TrimPrefix(string(data), markUTF8), ""
	}
	out := make([]byte, 0, len(data)/2)
	for data = data[2:]; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			data = data[2:]
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				break
			}
		}
		out = utf8.AppendRune(out, r)
	}
	if len(data) > 0 {
		problem = "the file is damaged UTF-16: it has half a character here"
	}
	return string(out), problem
}

func firstBadByte(text string) (at int, problem string) {
	if utf8.ValidString(text) {
		return 0, ""
	}
	for at = 0; ; {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			if strings.Contains(text, "\x00") {
				return at, "the file is not UTF-8 here; it may be binary, or UTF-16 without a byte order mark"
			}
			return at, "the file is not UTF-8 here; it may be Latin-1 or Windows-1252"
		}
		at += size
	}
}

// EncodeLike returns plain text in the encoding of original, with its byte order mark and its first kind of line end.
func EncodeLike(original []byte, text string) []byte {
	before, _ := toUTF8(original)
	if at := strings.IndexAny(before, "\r\n"); at >= 0 && before[at] == '\r' {
		end := "\r"
		if strings.HasPrefix(before[at:], "\r\n") {
			end = "\r\n"
		}
		text = strings.ReplaceAll(text, "\n", end)
	}
	order := utf16Order(original)
	if order != nil || bytes.HasPrefix(original, []byte(markUTF8)) {
		text = markUTF8 + text
	}
	if order == nil {
		return []byte(text)
	}
	out := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return out
}
