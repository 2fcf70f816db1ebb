package data

import (
	"unicode/utf8"
	"unsafe"
)

// Str is the header of an immutable text. Its bytes follow it in the same allocation, which
// holds no pointers. A text that is not ASCII is followed in turn by the offset of every
// markEvery'th character, so that finding a position takes constant time in any text.
type Str struct {
	Object
	size, chars int
}

const (
	strHeader = int(unsafe.Sizeof(Str{}))
	markEvery = 64
)

// NewStr returns a copy of text as a str or a Form.
func NewStr(text string, b Budget) Ref {
	if text == "" {
		return nil
	}
	chars := countChars(text)
	s := allocStr(len(text), chars, b)
	copy(s.bytes(), text)
	s.mark()
	return &s.Object
}

// StrFromBytes is NewStr for text in a buffer.
func StrFromBytes(text []byte, b Budget) Ref {
	return NewStr(unsafe.String(unsafe.SliceData(text), len(text)), b)
}

// NewKeyword returns the keyword with the given name. Only it may make one, as :none must be nil.
func NewKeyword(name string, b Budget) Ref {
	switch name {
	case noKeyword:
		return nil
	case "":
		return &allocStr(0, 0, b).Object
	default:
		return NewStr(name, b)
	}
}

const noKeyword = "none"

// Text returns the text of a str or a Form, without copying it.
func Text(r Ref) string {
	if r == nil {
		return ""
	}
	return asStr(r).text()
}

// KeywordName returns the name of a keyword, without its colon.
func KeywordName(r Ref) string {
	if r == nil {
		return noKeyword
	}
	return asStr(r).text()
}

// StrLen returns the number of characters in a str.
func StrLen(r Ref) int {
	if r == nil {
		return 0
	}
	return asStr(r).chars
}

// Substring returns the characters of a str in [from, to), which must lie within it.
func Substring(r Ref, from, to int) string {
	if from == to {
		return ""
	}
	s := asStr(r)
	return s.text()[s.offset(from):s.offset(to)]
}

// JoinStrs returns the strs in parts as one, with separator between them.
func JoinStrs(parts []Ref, separator Ref, b Budget) Ref {
	if len(parts) == 0 {
		return nil
	}
	between := Text(separator)
	size, chars := len(between)*(len(parts)-1), StrLen(separator)*(len(parts)-1)
	for _, part := range parts {
		size += len(Text(part))
		chars += StrLen(part)
	}
	if size == 0 {
		return nil
	}
	s := allocStr(size, chars, b)
	out, pace := s.bytes(), Pacer{Budget: b}
	for i, part := range parts {
		if i > 0 && between != "" {
			out = out[copy(out, between):]
		}
		n := copy(out, Text(part))
		out = out[n:]
		pace.Spend(1 + n/8)
	}
	if chars != size {
		// Halves of a character from a host's broken text may have met.
		s.chars = countChars(s.text())
		s.mark()
	}
	return &s.Object
}

func asStr(r Ref) *Str { return (*Str)(unsafe.Pointer(r)) }

func allocStr(size, chars int, b Budget) *Str {
	words := strWords(size, chars)
	charge(b, int64(words)*8)
	s := (*Str)(unsafe.Pointer(unsafe.SliceData(make([]uint64, words))))
	s.kind, s.size, s.chars = strObject, size, chars
	return s
}

func strWords(size, chars int) int {
	words := (strHeader + size + 7) / 8
	if chars != size {
		words += chars / markEvery
	}
	return words
}

func countChars(text string) int {
	i := 0
	for i < len(text) && text[i] < utf8.RuneSelf {
		i++
	}
	if i == len(text) {
		return i
	}
	return i + utf8.RuneCountInString(text[i:])
}

func (s *Str) bytes() []byte {
	if s.size == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(s), strHeader)), s.size)
}

func (s *Str) text() string {
	if s.size == 0 {
		return ""
	}
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(s), strHeader)), s.size)
}

// marks returns the offsets of characters markEvery, 2*markEvery, and so on.
func (s *Str) marks() []uint64 {
	if s.chars == s.size || s.chars < markEvery {
		return nil
	}
	return unsafe.Slice((*uint64)(unsafe.Add(unsafe.Pointer(s), (strHeader+s.size+7)&^7)), s.chars/markEvery)
}

func (s *Str) mark() {
	marks := s.marks()
	if marks == nil {
		return
	}
	marks[len(marks)-1] = uint64(s.size)
	char := 0
	for offset := range s.text() {
		if char > 0 && char%markEvery == 0 {
			marks[char/markEvery-1] = uint64(offset)
		}
		char++
	}
}

// offset returns where a character starts, in bytes.
func (s *Str) offset(char int) int {
	if s.chars == s.size {
		return char
	}
	offset, text := 0, s.text()
	if char >= markEvery {
		offset = int(s.marks()[char/markEvery-1])
	}
	for range char % markEvery {
		_, width := utf8.DecodeRuneInString(text[offset:])
		offset += width
	}
	return offset
}
