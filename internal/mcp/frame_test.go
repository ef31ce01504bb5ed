package mcp

import (
	"bufio"
	"bytes"
	"io"
	"reflect"
	"testing"
	"testing/iotest"
)

func readFrames(from io.Reader, buffer int) (frames []frame) {
	r := &frameReader{in: bufio.NewReaderSize(from, buffer)}
	for f, err := r.next(); err == nil; f, err = r.next() {
		frames = append(frames, f)
	}
	return frames
}

func FuzzFrames(f *testing.F) {
	for _, seed := range []string{
		"{}\n\n[1]\r\n", "\ufeff{}", "Content-Length: 2\r\n\r\n{}{}\n", "content-type: a\nCONTENT-LENGTH:3\n\n{}", "Content-Length: 2\n{}\n",
		"Content-Length: -1\n\n", "Content-Length: 99999999999\n\n{}\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		frames := readFrames(bytes.NewReader(input), 4096)
		if slow := readFrames(iotest.OneByteReader(bytes.NewReader(input)), 16); !reflect.DeepEqual(frames, slow) {
			t.Fatalf("read at once: %+v\nread by the byte: %+v", frames, slow)
		}
		for _, f := range frames {
			if (f.problem == "") == (f.body == nil) || !bytes.Contains(input, f.body) {
				t.Fatalf("a frame is %+v", f)
			}
		}
		// Any bytes go through as a counted frame, and leave the next whole.
		var out bytes.Buffer
		_, _ = writeFrame(&out, input, true), writeFrame(&out, []byte("{}"), false)
		if got := readFrames(&out, 16); len(got) != 2 || !bytes.Equal(got[0].body, input) || string(got[1].body) != "{}" {
			t.Fatalf("written and read: %+v", got)
		}
	})
}
