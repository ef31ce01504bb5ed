package runner

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestJVMCommands(t *testing.T) {
	const (
		file    = "cart/src/test/java/shop/ATest.java"
		jupiter = "package shop;\nimport org.junit.jupiter.api.*;\nclass ATest { class In {} }"
		lenient = " -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
		maven   = "mvn test --fail-at-end -pl cart -am"
	)
	for _, c := range []struct {
		name, runner, tests, want string
		files                     map[string]string
	}{
		{"methods", "maven", "ATest::a ATest::b ATest::In::c", maven + " -Dtest=shop.ATest#a+b,shop.ATest$In#c" + lenient, nil},
		{"a class", "maven", "ATest::a ATest::In", maven + " -Dtest=shop.ATest,shop.ATest$In,shop.ATest$In$*" + lenient, nil},
		{"a mark in a name", "maven", "ATest::a+b", maven + " -Dtest=shop.ATest" + lenient, nil},
		{"JUnit 4", "maven", "ATest::a", maven + " -Dtest=shop.ATest#a*" + lenient, map[string]string{file: "package shop;\nclass ATest {}"}},
		{"a suite file", "maven", "ATest::a", "./mvnw" + maven[3:], map[string]string{"mvnw": "", "cart/pom.xml": "<suiteXmlFile>"}},
		{"a listed project", "gradle", "ATest::a", "gradle --continue :cart:cleanTest :cart:test --tests shop.ATest.a", map[string]string{"settings.gradle": "include 'cart'"}},
		{"another", "gradle", "ATest::a", "./gradlew --continue -p cart cleanTest test --tests shop.ATest.a", map[string]string{"settings.gradle": "", "gradlew": ""}},
	} {
		root, files := t.TempDir(), map[string]string{file: jupiter}
		if c.runner == "maven" {
			files["pom.xml"], files["cart/pom.xml"] = "<module>cart</module>", ""
		}
		maps.Copy(files, c.files)
		for name, content := range files {
			path := filepath.Join(root, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		commands := Plan([]Group{{Runner: c.runner, Dir: ".", Files: []File{{Path: file, Tests: strings.Fields(c.tests)}}}}, Options{Root: root})
		if len(commands) != 1 || strings.Join(commands[0].Argv, " ") != c.want {
			t.Errorf("%s: got %s, want %s", c.name, Shell(commands), c.want)
		}
		if found := Detect(Options{Root: root}); len(found) != 1 || found[0].Runner != c.runner || found[0].Dir != "." {
			t.Errorf("%s: detected %v", c.name, found)
		}
	}
}
