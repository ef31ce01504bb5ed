package python

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

func TestPythonCompilesEveryPlainPattern(t *testing.T) {
	pieces := strings.Fields(`a z 0 9 é . ^ $ | ( ( ) ) ) (?: (?= (?! (?P<n> (?P<m> (?<= (?i) (? [ [ [^ ] ] ] - - & ~ * + ? { } {2} {2,} {3,1} {,2} , \ \d \w \b \A \Z \z
		\1 \8 \012 \400 \x41 \x4 \u00e9 \n \- \] \\ \. \q \é \_`)
	random := rand.New(rand.NewPCG(1, 2))
	var plain []string
	for range 300_000 {
		var pattern string
		for range 1 + random.IntN(8) {
			pattern += pieces[random.IntN(len(pieces))]
		}
		if isPlainPattern(pattern) {
			plain = append(plain, pattern)
		}
	}
	if len(plain) < 10_000 {
		t.Fatalf("only %d patterns count as plain", len(plain))
	}
	python := exec.Command(testtools.Program(t, "python3"), "-W", "error", "-c", `
import json, re, sys
for pattern in set(json.load(sys.stdin)):
    try:
        re.compile(pattern, re.I | re.M | re.S | re.U)
    except Exception as error:
        print(ascii(pattern), error)`)
	python.Stdin = strings.NewReader(string(testtools.Must(json.Marshal(plain))))
	if refused := testtools.Must(python.CombinedOutput()); len(refused) > 0 {
		t.Errorf("Python refuses:\n%.2000s", refused)
	}
}
