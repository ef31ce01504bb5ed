package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
)

// BenchmarkJUnit reads 50,000 tests, of which one in 50 fails, beside a bare scan of their tokens.
func BenchmarkJUnit(b *testing.B) {
	const tests = 50_000
	data := []byte("<testsuites><testsuite name=\"pytest\">\n")
	for i := range tests {
		data = fmt.Appendf(data, `<testcase classname="tests.test_mod%d.TestCart" name="test_total[%d]" time="0.%03d">`, i/100, i, i%1000)
		if i%50 == 0 {
			data = fmt.Appendf(data, `<failure message="assert %d &lt; 0">%s</failure>`, i, strings.Repeat("shop/cart.py:12: in total\n", 20))
		}
		data = append(data, "</testcase>\n"...)
	}
	data = append(data, "</testsuite></testsuites>"...)

	b.Run("read", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			if r, err := Read("r", bytes.NewReader(data)); err != nil || len(r.Cases) != tests {
				b.Fatal("not all tests were read: ", err)
			}
		}
	})
	b.Run("token-scan", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			for dec := xml.NewDecoder(bytes.NewReader(data)); ; {
				if _, err := dec.Token(); err != nil {
					break
				}
			}
		}
	})
}
