package trace

// The statuses of a call that got no reply. Package models describes them with the others.
const (
	StatusError     = "error"
	StatusNotCached = "not-cached"
	StatusStopped   = "stopped"
)

// HasReply reports whether a call with this status was answered, which a stored call shows in no other way.
func HasReply(status string) bool {
	return status != StatusError && status != StatusNotCached && status != StatusStopped
}
