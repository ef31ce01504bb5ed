package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

// starCycle returns files that each pass on all of the next, and a test of the first that calls a method in the last.
func starCycle(extension string, length int) tree {
	files := tree{"pytest.ini": "[pytest]\npythonpath = .\n", "package.json": `{"devDependencies": {"vitest": "3"}}`}
	for i := range length {
		files[fmt.Sprint("c", i, extension)] = fmt.Sprintf(map[string]string{
			".py": "from c%d import *\nclass K%d:\n    def size(self):\n        return len('a')\n",
			".ts": "export * from './c%d'\nexport class K%d { size() { return 'a'.length } }\n",
		}[extension], (i+1)%length, i)
	}
	files["test_far.py"], files["test_other.py"] = fmt.Sprintf("from c0 import K%d as K\ndef test_far():\n    assert K().size() == 1\n", length-1), "def test_other():\n    pass\n"
	files["far.test.ts"] = fmt.Sprintf("import { K%d as K } from './c0'\ntest('far', () => expect(new K().size()).toBe(1))\n", length-1)
	return files
}

func TestALongCycleOfStarImportsCostsItsLength(t *testing.T) {
	t.Parallel()
	for extension, test := range map[string]string{".py": "test_far.py::test_far", ".ts": "far.test.ts::far"} {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			short, r := newRepo(t, starCycle(extension, 100)), newRepo(t, starCycle(extension, 400))
			if small, large := len(short.snapshot()), len(r.snapshot()); large > 5*small {
				t.Errorf("4 times the files take %d bytes, from %d", large, small)
			}
			last := "c399" + extension
			for change, edit := range map[string][2]string{"its method": {"'a'", "'ab'"}, "its name": {"K399", "Gone"}} {
				before := r.read(last)
				r.write(tree{last: strings.Replace(before, edit[0], edit[1], 1)})
				if answer := r.affected(); !answer.selects(test) || answer.selects("test_other.py::test_other") {
					t.Errorf("after a change to %s:\n%s", change, answer.text)
				}
				r.write(tree{last: before})
			}
		})
	}
}
