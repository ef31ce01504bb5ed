package git

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"winnow/internal/text"
)

// A build is what a CI service says about the run in progress.
type build struct {
	// target is the branch that a pull request goes into, and targetID a
	// commit of that branch. Either may be empty.
	target, targetID string
	// push is set for a push whose service reports the commit before it.
	// That commit is empty, or all zeros, for a first push.
	push   bool
	before string
	// defaultBranch is empty if the service does not say.
	defaultBranch string
	// deepen is the service's setting for a clone with all history.
	deepen string
}

// detectBuild returns nil outside CI.
func detectBuild(getenv func(string) string) *build {
	set := func(name string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(getenv(name)))
	}
	var b build
	switch {
	case set("GITHUB_ACTIONS"), set("GITHUB_EVENT_NAME"), set("GITHUB_BASE_REF"):
		b = githubBuild(getenv)
	case set("GITLAB_CI"), set("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), set("CI_COMMIT_BEFORE_SHA"):
		b = gitlabBuild(getenv)
	case set("TF_BUILD"): // Azure Pipelines
		b = build{target: getenv("SYSTEM_PULLREQUEST_TARGETBRANCH"), deepen: "set `fetchDepth: 0` on the checkout step"}
	case set("BITBUCKET_BUILD_NUMBER"):
		b = build{target: getenv("BITBUCKET_PR_DESTINATION_BRANCH"), deepen: "set `clone: {depth: full}`"}
	case set("BUILDKITE"):
		b = build{target: getenv("BUILDKITE_PULL_REQUEST_BASE_BRANCH"), defaultBranch: getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH")}
	case set("JENKINS_URL"):
		b = build{target: getenv("CHANGE_TARGET"), before: getenv("GIT_PREVIOUS_SUCCESSFUL_COMMIT")}
		b.push = b.before != ""
	case set("TRAVIS"):
		b = build{push: getenv("TRAVIS_EVENT_TYPE") == "push", deepen: "set `git: {depth: false}`"}
		b.before, _, _ = strings.Cut(getenv("TRAVIS_COMMIT_RANGE"), ".")
		if set("TRAVIS_PULL_REQUEST") {
			b.target = getenv("TRAVIS_BRANCH")
		}
	case set("DRONE"):
		b = build{push: getenv("DRONE_BUILD_EVENT") == "push", before: getenv("DRONE_COMMIT_BEFORE"), defaultBranch: getenv("DRONE_REPO_BRANCH")}
		if set("DRONE_PULL_REQUEST") {
			b.target = getenv("DRONE_TARGET_BRANCH")
		}
	case set("CODEBUILD_BUILD_ID"):
		b = build{target: getenv("CODEBUILD_WEBHOOK_BASE_REF")}
	case set("CI"), set("TEAMCITY_VERSION"):
	default:
		return nil
	}
	b.target = strings.TrimPrefix(b.target, "refs/heads/")
	return &b
}

// githubBuild also serves Gitea and Forgejo, which set the same variables.
func githubBuild(getenv func(string) string) build {
	var event struct {
		Before      string `json:"before"`
		PullRequest struct {
			Base struct {
				Ref string `json:"ref"`
				SHA string `json:"sha"`
			} `json:"base"`
		} `json:"pull_request"`
		MergeGroup struct {
			BaseRef string `json:"base_ref"`
			BaseSHA string `json:"base_sha"`
		} `json:"merge_group"`
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		} `json:"repository"`
	}
	// An event that cannot be read names no base, which is the safe answer.
	if data, err := text.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(data, &event)
	}
	return build{
		target:        cmp.Or(getenv("GITHUB_BASE_REF"), event.PullRequest.Base.Ref, event.MergeGroup.BaseRef),
		targetID:      cmp.Or(event.PullRequest.Base.SHA, event.MergeGroup.BaseSHA),
		push:          getenv("GITHUB_EVENT_NAME") == "push",
		before:        event.Before,
		defaultBranch: event.Repository.DefaultBranch,
		deepen:        "set `fetch-depth: 0` on actions/checkout",
	}
}

func gitlabBuild(getenv func(string) string) build {
	return build{
		target: cmp.Or(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), getenv("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME")),
		targetID: cmp.Or(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
			getenv("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA")),
		push:          cmp.Or(getenv("CI_PIPELINE_SOURCE"), "push") == "push",
		before:        getenv("CI_COMMIT_BEFORE_SHA"),
		defaultBranch: getenv("CI_DEFAULT_BRANCH"),
		deepen:        "set the variable `GIT_DEPTH: 0`",
	}
}
