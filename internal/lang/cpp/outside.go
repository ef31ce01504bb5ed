package cpp

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// This file is for the code of other projects that a repository holds.

var isOutsideFolder = lang.Words(`3rdparty _deps deps extern external googlemock googletest node_modules site-packages subprojects third-party third_party
	thirdparty vendor`)

// IsOutside reports whether a folder holds another project's code, whose tests are not run.
func IsOutside(dir string) bool { return slices.ContainsFunc(strings.Split(dir, "/"), isOutsideFolder) }

// frameworks is the space of the copies of test frameworks. They are treated as if they were
// installed: their many names would else lead every test to much of the project.
const frameworks = "test frameworks of C++"

var isFrameworkFile = lang.Words(`catch_amalgamated.cpp catch_amalgamated.hpp gmock-gtest-all.cc gtest-all.cc`)

func (r *resolver) isFramework(file string) bool {
	is, ok := r.frameworks[file]
	if !ok {
		is = isFrameworkFile(path.Base(file)) || r.isInGoogleTest(file) || r.isSingleHeader(file)
		r.frameworks[file] = is
	}
	return is
}

var isSingleHeaderName = lang.Words(`catch.hpp doctest.h gmock.h gtest.h`)

// isSingleHeader goes by size too, since a project's own wrapper may have the name.
func (r *resolver) isSingleHeader(file string) bool {
	if !isSingleHeaderName(path.Base(file)) {
		return false
	}
	src, _ := r.tree.Read(file)
	return len(src) > minFrameworkSize
}

func (r *resolver) isInGoogleTest(file string) bool {
	for dir := range lang.Upward(path.Dir(file)) {
		if name := path.Base(dir); (name == "googletest" || name == "googlemock") &&
			(r.tree.IsFile(dir+"/include/gtest/gtest.h") || r.tree.IsFile(dir+"/include/gmock/gmock.h")) {
			return true
		}
	}
	return false
}

// minFrameworkSize is in bytes.
const minFrameworkSize = 50_000
