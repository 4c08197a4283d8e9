package models

// Notification is something that a person should hear of. It is a released format.
type Notification struct {
	V    int    `json:"v"`
	Time string `json:"ts"`
	// Event is one of NotifyEvents.
	Event  string `json:"event"`
	Repo   string `json:"repo"`
	Worker string `json:"worker"`
	Text   string `json:"text"`
	URL    string `json:"url,omitempty"`
}

// The events that notify.
const (
	NotifyRequest    = "request"
	NotifyTurnDone   = "turn_done"
	NotifyNudgeLimit = "nudge_limit"
	NotifyFailed     = "worker_failed"
	NotifyOpened     = "pr_opened"
	NotifyReady      = "pr_ready"
	NotifyMerged     = "pr_merged"
	NotifyClosed     = "pr_closed"
	NotifyRefLost    = "ref_lost"
	NotifyCleanedUp  = "cleaned_up"

	NotifyWatchDone    = "watch_done"
	NotifyWatchStalled = "watch_stalled"
	NotifyWatchPaused  = "watch_paused"
	NotifyPanel        = "panel_offered"
)

// NotifyEvents lists the values of notify.events.
func NotifyEvents() []string {
	return []string{
		NotifyRequest, NotifyNudgeLimit, NotifyFailed, NotifyOpened, NotifyReady, NotifyMerged, NotifyClosed, NotifyPanel,
		NotifyWatchDone, NotifyWatchStalled, NotifyWatchPaused, NotifyCleanedUp, NotifyRefLost, NotifyTurnDone,
	}
}
