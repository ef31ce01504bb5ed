package acceptance

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"
)

// A CI job restores the storage folder into a new clone, which may lack the commit that it was made at.
func TestACachedIndexServesAnotherClone(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	r.snapshot()
	r.write(tree{"added.py": "def added():\n    pass\n"})
	r.commit()
	for name, depth := range map[string]string{"whole": "--depth=9", "shallow": "--depth=1"} {
		r.git("clone", "-q", "--no-local", depth, ".", "../"+name)
		clone := &repo{t: t, dir: r.path("../" + name), env: r.env}
		check(t, os.CopyFS(clone.path(".winnow"), os.DirFS(r.path(".winnow"))))
		if done := clone.succeed("winnow", "update", "--json"); gjson.Get(done, "files_updated").Int() != 1 {
			t.Errorf("in a %s clone, more than the new file was parsed: %s", name, done)
		}
		clone.write(tree{"calc.py": ""})
		cached := clone.affected("--static", "--ref", "HEAD")
		check(t, os.RemoveAll(clone.path(".winnow")))
		if fresh := clone.affected("--static", "--ref", "HEAD"); cached.text != fresh.text || gjson.Get(clone.succeed("winnow", "affected", "--json"), "selected").Int() == 0 {
			t.Errorf("in a %s clone, the answer is\n%s\nand with no cache\n%s", name, cached.text, fresh.text)
		}
	}
}
