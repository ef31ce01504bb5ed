package codec_test

import (
	"fmt"
	"slices"
	"testing"

	"winnow/internal/lang/codec"
	"winnow/internal/lang/languages"
)

func TestFactsReadBack(t *testing.T) {
	for path, src := range map[string]string{
		"a_test.go": `//go:build linux
package a
import ("os"; "example.test/lib")
type T struct{ lib.Base }
func (T) M() { os.ReadDir("testdata") }
func TestA() { lib.Use(T{}, "a b.txt"); T{}.M() }`,
		"a.py": "import lib\nfrom . import b as c\nclass A(lib.B):\n    def m(self): lib.use(self, open('é.csv'))\n",
		"a.ts": "import {a} from './a'\nexport * from './b'\nit('é', () => { new Proxy(new A(), a('x.json')) })\nclass A {}",
	} {
		want := languages.Extract(path, []byte(src), false)
		stored := codec.Encode(want)
		var texts, wantTexts []string
		for at, text := range codec.Texts(stored) {
			texts = append(texts, fmt.Sprint(at, text))
		}
		for at := range want.Symbols {
			for _, text := range codec.TextsOf(&want.Symbols[at]) {
				wantTexts = append(wantTexts, fmt.Sprint(at, text))
			}
			want.Symbols[at].Texts, want.Symbols[at].Hash, want.Symbols[at].Shape = nil, 0, 0
		}
		if len(texts) == 0 || !slices.Equal(texts, wantTexts) {
			t.Errorf("%s: texts are %q, want %q", path, texts, wantTexts)
		}
		if _, got := codec.Sites(stored); len(got) == 0 || fmt.Sprint(got) != fmt.Sprint(want.Sites) {
			t.Errorf("%s: sites are %v, want %v", path, got, want.Sites)
		}
		want.Sites = nil
		if got, want := fmt.Sprintf("%+v", *codec.Decode(stored)), fmt.Sprintf("%+v", *want); got != want {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
}
