package xmlscan

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
)

// outline writes the elements, their attribute "a" and the text of each <t>.
func outline(doc string, buffer int) (string, error) {
	s := New(strings.NewReader(doc))
	s.buf = make([]byte, 0, buffer)
	var b strings.Builder
	for name := range s.Descendants() {
		b.WriteString("<" + name + " " + string(s.Attr("a")) + ">")
		if name == "t" {
			s.Text(&b)
		}
	}
	return b.String(), s.Err()
}

func standardOutline(t *testing.T, doc string) string {
	var b strings.Builder
	inText := false
	for dec := xml.NewDecoder(strings.NewReader(doc)); ; {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return b.String()
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			value := ""
			for _, a := range token.Attr {
				if a.Name.Local == "a" {
					value = a.Value
				}
			}
			b.WriteString("<" + token.Name.Local + " " + value + ">")
			inText = token.Name.Local == "t"
		case xml.EndElement:
			inText = false
		case xml.CharData:
			if inText {
				b.Write(token)
			}
		}
	}
}

const sample = `<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e "<x>">]><!-- <t> --><n:r b="" a = '>"&amp;'>
<e/><e a="1" /><t>a &lt;&#233;&#x1F600;&quot;&apos;&gt; and some more text<![CDATA[<&lt;]]]><!-- no -->b</t ><t/></n:r>`

func TestAgreesWithStandardLibrary(t *testing.T) {
	want := standardOutline(t, sample)
	for buffer := 1; buffer < len(sample); buffer++ {
		if got, err := outline(sample, buffer); err != nil || got != want {
			t.Fatalf("buffer of %d: got %q, %v; want %q", buffer, got, err, want)
		}
	}
}

func FuzzBufferSizeDoesNotMatter(f *testing.F) {
	f.Add(sample, uint8(3))
	f.Add("<t>1 < 2 && &#xD83D;&#xDE00; &amp;&amp;&amp;&amp;&amp;&amp; &x;</t>", uint8(20))
	f.Fuzz(func(t *testing.T, doc string, buffer uint8) {
		want, wantErr := outline(doc, len(doc)+1)
		got, err := outline(doc, 1+int(buffer))
		if (err == nil) != (wantErr == nil) || err == nil && got != want {
			t.Errorf("got %q, %v; want %q, %v", got, err, want, wantErr)
		}
	})
}
