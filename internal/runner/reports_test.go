package runner

import (
	"strings"
	"testing"
)

func TestReportArgs(t *testing.T) {
	for _, c := range []struct{ file, content, line, want string }{
		{line: "bundle exec rspec spec", want: "--format progress --format json --out R.json"},
		{".rspec", "--color\r\n--format documentation\r\n", "bin/rspec", "--format documentation --format json --out R.json"},
		{".rspec", "-fd", "rspec -f html", "--format json --out R.json"},
		{line: "rspec -- spec"},
		{line: "echo rspec"},
		{line: "php -d a=b vendor/bin/phpunit", want: "--log-junit R.xml"},
		{line: "phpunit --log-junit=own.xml"},
		{"phpunit.xml.dist", `<phpunit><logging><junit outputFile="own.xml"/></logging></phpunit>`, "phpunit", "--log-junit own.xml"},
		{line: "flutter test", want: "--file-reporter=json:R.jsonl"},
		{line: "dart run"},
	} {
		p := newProject(t, nil)
		if c.file != "" {
			p.write(c.file, c.content)
		}
		if got := strings.Join(ReportArgs(p.Root, strings.Fields(c.line), "R"), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestPlansOfWholeFiles(t *testing.T) {
	const settings = `<phpunit><testsuites><testsuite><directory>tests</directory></testsuite></testsuites></phpunit>`
	for _, c := range []struct {
		files map[string]string
		group Group
		want  string
	}{
		{nil, group("rspec", named("spec/a_spec.rb", "A > adds")), "rspec spec/a_spec.rb"},
		{map[string]string{"bin/rails": ""}, group("minitest", whole("test/a_test.rb")), "bin/rails test --verbose test/a_test.rb"},
		{map[string]string{"phpunit.xml": settings, "vendor/bin/phpunit": ""}, group("phpunit", whole("tests/ATest.php"), named("tests/BTest.php", "C::testD"), whole("other/ETest.php")),
			`php vendor/bin/phpunit other/ETest.php; php vendor/bin/phpunit --filter /\b(ATest|BTest|C)\b/i`},
		{nil, group("flutter", whole("integration_test/a_test.dart"), whole("test/b_test.dart")), "flutter test test/b_test.dart; flutter test integration_test/a_test.dart"},
	} {
		var lines []string
		for _, command := range Plan([]Group{c.group}, newProject(t, c.files).Options) {
			lines = append(lines, strings.Join(command.Argv, " "))
		}
		if got := strings.Join(lines, "; "); strings.TrimPrefix(got, "ruby ") != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
