package history

import "testing"

// Stored results are found by these numbers, so the hash may never change.
func TestIDsAreFixed(t *testing.T) {
	for _, c := range []struct {
		project int64
		test    Test
		want    TestID
	}{
		{0, Test{File: "a.py", Name: "test_b"}, 4899145921702234442},
		{0, Test{File: "a.pytest_b"}, 1874300984614100691},
		{0, Test{File: "a.py", Name: "test_b", Variant: "firefox"}, 8201922578788214434},
		{7, Test{File: "a.py", Name: "test_b"}, 7096469797720746729},
	} {
		if c.test.Identify(c.project); c.test.ID != c.want {
			t.Errorf("%s in project %d is %d, want %d", &c.test, c.project, c.test.ID, c.want)
		}
	}
}
