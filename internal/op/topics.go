package op

// A Topic is a heading of the help and the reference.
type Topic string

// The topics.
const (
	TopicSelecting  Topic = "Selecting tests"
	TopicFailures   Topic = "Failures and history"
	TopicRisk       Topic = "Risk"
	TopicGitHistory Topic = "Git's history"
	TopicBriefs     Topic = "Before an edit"
	TopicMap        Topic = "The import map"
	TopicNotes      Topic = "Notes and the journal"
	TopicSetup      Topic = "Setting up"
	TopicIndex      Topic = "The index and jobs"
	TopicAgents     Topic = "Coding agents"
	TopicLocks      Topic = "Locks"
	TopicHub        Topic = "A team's hub"
	TopicViews      Topic = "Inherited views"
)

// Topics returns them in the order in which they are listed.
func Topics() []Topic {
	return []Topic{
		TopicSelecting, TopicFailures, TopicRisk, TopicGitHistory, TopicBriefs, TopicMap, TopicNotes,
		TopicSetup, TopicIndex, TopicAgents, TopicLocks, TopicHub, TopicViews,
	}
}

// about gives operations their topic.
func about(topic Topic, operations ...*Operation) []*Operation {
	for _, o := range operations {
		o.Topic = topic
	}
	return operations
}
