// Package text turns files, as people save them, into UTF-8 with LF line ends,
// and bounds their size and nesting.
package text

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte order mark, converts UTF-16 that has one, and turns
// CRLF into LF. Clean input is returned as it is, not copied.
func Decode(data []byte) []byte {
	if Mark(data) != Unmarked {
		if out, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err == nil {
			data = out
		}
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data
}

// Typed is Decode for lines that a person may have typed, where a lone CR ends one too.
func Typed(data []byte) []byte {
	if data = Decode(data); bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data
}

// IsBinary reports whether decoded data is not text, by git's test: a NUL
// byte near the start.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}

// An Encoding is what a byte order mark declares.
type Encoding uint8

// The encodings.
const (
	Unmarked Encoding = iota
	UTF8
	UTF16
)

// Mark returns the encoding that data declares.
func Mark(data []byte) Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return UTF8
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return UTF16
	}
	return Unmarked
}
