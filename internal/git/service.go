package git

import "strings"

// A Service is the CI service that a process runs under.
type Service struct {
	Name string
	// Branch and Commit are what it says it is testing. Either may be empty.
	Branch, Commit string
}

// InCI reports whether a process runs under any CI service, also one with no name here.
func InCI(getenv func(string) string) bool { return detectBuild(getenv) != nil }

// DetectService returns the zero Service outside CI.
func DetectService(getenv func(string) string) (found Service) {
	first := func(names string) string {
		for name := range strings.FieldsSeq(names) {
			if value := getenv(name); value != "" && value != "false" {
				return value
			}
		}
		return ""
	}
	for _, row := range [...]struct{ name, marks, branch, commit string }{
		{"github_actions", "GITHUB_ACTIONS GITHUB_HEAD_REF GITHUB_REF_NAME GITHUB_SHA", "GITHUB_HEAD_REF GITHUB_REF_NAME", "GITHUB_SHA"},
		{"gitlab_ci", "GITLAB_CI CI_COMMIT_BRANCH CI_COMMIT_SHA", "CI_COMMIT_BRANCH CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_SHA"},
		{"azure_pipelines", "TF_BUILD", "SYSTEM_PULLREQUEST_SOURCEBRANCH BUILD_SOURCEBRANCH", "BUILD_SOURCEVERSION"},
		{"bitbucket", "BITBUCKET_BUILD_NUMBER", "BITBUCKET_BRANCH", "BITBUCKET_COMMIT"},
		{"buildkite", "BUILDKITE", "BUILDKITE_BRANCH", "BUILDKITE_COMMIT"},
		{"circleci", "CIRCLECI", "CIRCLE_BRANCH", "CIRCLE_SHA1"},
		{"jenkins", "JENKINS_URL", "CHANGE_BRANCH BRANCH_NAME", "GIT_COMMIT"},
		{"travis", "TRAVIS", "TRAVIS_PULL_REQUEST_BRANCH TRAVIS_BRANCH", "TRAVIS_COMMIT"},
		{"drone", "DRONE", "DRONE_SOURCE_BRANCH", "DRONE_COMMIT_SHA"},
	} {
		if first(row.marks) != "" {
			found = Service{row.name, shortName(first(row.branch)), first(row.commit)}
			break
		}
	}
	// A fork's branch may have the name of the one that it goes into.
	if ci := detectBuild(getenv); ci != nil && ci.target != "" && shortName(ci.target) == found.Branch {
		found.Branch = "fork:" + found.Branch
	}
	return found
}
