// Package action names everything that a key can do in the app, with its
// default keys. The names are config keys, so none may change.
package action

// ID is an action.
type ID uint8

// The actions. The table says what each does.
const (
	Workers ID = iota
	Approvals
	Tickets
	Watches
	Panels
	Activity
	Help
	Quit
	Back

	Down
	Up
	Left
	Right
	PageDown
	PageUp
	Top
	End

	Open
	Detail
	NextView
	PreviousView
	Filter

	NewWorker
	NextNeedy
	Review
	Attach
	ResumeWorker
	Message
	StopWorker
	RemoveWorker
	Undo
	Screen
	Diff
	Timeline
	Pull
	OpenPull
	Logs
	AllRepositories
	Shell
	Editor
	Mark
	MarkAll
	ResumeCutOff
	ReviewChange
	Check
	Land
	Conflicts
	Compare

	NextFile
	PreviousFile
	NextHunk
	PreviousHunk
	MarkRead
	MarkFile
	MarkAllRead
	Comment
	SelectLines
	DropComment
	SendComments
	MoreContext
	Fold
	NextScope
	PickCommit
	FileList
	Split
	Reload
	Confirm

	Allow
	AllowSession
	AllowAlways
	Widen
	OnlyHere
	Decline
	Explain
	Later
	ViewAll
	Browse
	Choose
	Tick

	NewTicket
	Edit
	AddCheck
	CloseCheck
	CloseTicket

	NewWatch
	Poll
	ResumeWatch
	StopWatch
	OpenLink

	ClosePanel
	Refresh
	Reopen
	Tools
	LastResult
	EndJob
	AllowPanel
	AllowPanelUntilQuit
	DeclinePanel

	Yes
	No
	Force
	Trust
	Older
	Newer

	Submit
	Cancel
	NextField
	PreviousField
	NextItem
	PreviousItem
	Newline
	Discard
	PickIssue
	RunAsJob

	// Count is how many there are.
	Count
)

// Screens is a set of the app's states. Two actions can share a key only if
// they share no screen.
type Screens uint16

const (
	workers Screens = 1 << iota
	request
	question
	tickets
	watches
	panelList
	panel
	dialog
	activity
	review
	// field is wherever letters are text.
	field

	anywhere = field - 1
)

// Action is a row of the table.
type Action struct {
	// Group and Name are its config key, under keys.
	Group, Name string
	// Default is its keys, with spaces between.
	Default string
	On      Screens
	Meaning string
}

// Action returns the id's row.
func (id ID) Action() Action { return table[id] }

func (id ID) String() string { return table[id].Group + "." + table[id].Name }

var table = [Count]Action{
	Workers:   {"app", "workers", "1", anywhere, "Show the workers"},
	Approvals: {"app", "approvals", "2", anywhere, "Show the oldest request"},
	Tickets:   {"app", "tickets", "3", anywhere, "Show the tickets"},
	Watches:   {"app", "watches", "4", anywhere, "Show the watches"},
	Panels:    {"app", "panels", "5", anywhere, "Show the panels"},
	Activity:  {"app", "activity", "6", anywhere, "Show today's activity"},
	Help:      {"app", "help", "?", anywhere, "List the keys of this screen"},
	Quit:      {"app", "quit", "q ctrl+c", anywhere, "Quit; workers go on"},
	Back:      {"app", "back", "esc", anywhere, "Go back, cancel, or clear the filter"},

	Down:     {"move", "down", "down j", anywhere, "Next row or line"},
	Up:       {"move", "up", "up k", anywhere, "Previous row or line"},
	Left:     {"move", "left", "left h", tickets | question, "Previous view of a ticket, or previous question"},
	Right:    {"move", "right", "right l", tickets, "Next view of a ticket"},
	PageDown: {"move", "page_down", "pgdown ctrl+d", anywhere, "Down a page"},
	PageUp:   {"move", "page_up", "pgup ctrl+u", anywhere, "Up a page"},
	Top:      {"move", "top", "home g", anywhere, "First row or line"},
	End:      {"move", "end", "end G", anywhere, "Last row or line"},

	Open:         {"view", "open", "enter", tickets | watches | panelList | panel, "Open the chosen ticket, watch, panel or row"},
	Detail:       {"view", "detail", "space", workers | tickets | watches, "Open or close the detail"},
	NextView:     {"view", "next", "tab", workers | tickets | watches | panel | activity, "Next view, link or chart"},
	PreviousView: {"view", "previous", "shift+tab", tickets | watches | panel, "Previous view"},
	Filter:       {"view", "filter", "/", workers | tickets | panel | review, "Filter the rows, search a review, or recall a ticket"},

	NewWorker: {"workers", "new", "n", workers, "Start a worker"},
	NextNeedy: {"workers", "next", ".", workers, "Go to the next worker that needs you"},
	// If it is held it repeats on the request, so no answer may share its key.
	Review:          {"workers", "review", "a", workers | request | question, "Open its request"},
	Attach:          {"workers", "attach", "enter", workers, "Go to its terminal"},
	ResumeWorker:    {"workers", "resume", "r", workers, "Start its agent again"},
	Message:         {"workers", "message", "m", workers, "Send it a message"},
	StopWorker:      {"workers", "stop", "K", workers, "Stop its agent, and keep its work"},
	RemoveWorker:    {"workers", "remove", "x", workers, "Remove it"},
	Undo:            {"workers", "undo", "u", workers, "Show what undoing its last turn would change"},
	Screen:          {"workers", "screen", "s", workers, "Show its request or last message, and again, its screen"},
	Diff:            {"workers", "diff", "d", workers, "Show its diff from the base"},
	Timeline:        {"workers", "timeline", "t", workers, "Show its timeline"},
	Pull:            {"workers", "pr", "p", workers, "Show its pull request's checks and comments"},
	OpenPull:        {"workers", "open_pr", "o", workers, "Open its pull request in the browser"},
	Logs:            {"workers", "logs", "l", workers, "Show the daemon's log"},
	AllRepositories: {"workers", "all_repositories", "g", workers, "List all repositories, or this one"},
	Shell:           {"workers", "shell", "!", workers, "Open your shell in its worktree"},
	Editor:          {"workers", "editor", "e", workers, "Open its worktree in your editor"},
	Mark:            {"workers", "mark", "M", workers, "Mark it, to message, stop, resume or remove several at once"},
	MarkAll:         {"workers", "mark_all", "*", workers, "Mark all that are listed, or none"},
	ResumeCutOff:    {"workers", "resume_cut_off", "ctrl+r", workers, "Resume those that a reboot or crash cut off"},
	ReviewChange:    {"workers", "review_change", "v", workers, "Review its change"},
	Check:           {"workers", "check", "C", workers | review, "Run the repository's check on its files"},
	Land:            {"workers", "land", "L", workers | review, "Land it, or those that are marked"},
	Conflicts:       {"workers", "conflicts", "c", workers, "Show the lines in which it would conflict"},
	Compare:         {"workers", "compare", "=", workers, "Compare it with its siblings"},

	NextFile:     {"review", "next_file", "]", review, "Next file"},
	PreviousFile: {"review", "previous_file", "[", review, "Previous file"},
	NextHunk:     {"review", "next_hunk", "n", review, "Next hunk, or next match of a search"},
	PreviousHunk: {"review", "previous_hunk", "N p", review, "Previous hunk or match"},
	MarkRead:     {"review", "read", "space", review, "Mark the hunk as read, or on a file's name, the file"},
	MarkFile:     {"review", "read_file", "r", review, "Mark the file as read"},
	MarkAllRead:  {"review", "read_all", "R", review, "Mark all as read"},
	Comment:      {"review", "comment", "c", review, "Comment on the line or range, or edit the comment"},
	SelectLines:  {"review", "select", "V", review, "Start or end a range of lines"},
	DropComment:  {"review", "drop_comment", "x", review, "Delete the comment"},
	SendComments: {"review", "send", "S", review, "Show the comments, to send them to the agent"},
	MoreContext:  {"review", "more_context", "+", review, "Show more lines around the hunk"},
	Fold:         {"review", "fold", "enter z", review, "Open or fold the file"},
	NextScope:    {"review", "scope", "s", review, "Show what is unread, the last turn, or everything"},
	PickCommit:   {"review", "commit", "o", review, "Show one commit"},
	FileList:     {"review", "files", "f", review, "Show or hide the list of files"},
	Split:        {"review", "split", "|", review, "Side by side, or in one column"},
	Reload:       {"review", "reload", "ctrl+r", review, "Show what has changed since the review opened"},
	Confirm:      {"review", "choose", "enter", review, "Send the comments that are listed, or go to the chosen file or commit"},

	Allow:        {"approvals", "allow", "y", request, "Allow once, or write the rule that is shown"},
	AllowSession: {"approvals", "allow_session", "s", request, "Allow for the agent session"},
	AllowAlways:  {"approvals", "allow_always", "A", request, "Show the rule that would always allow it"},
	Widen:        {"approvals", "widen", "w", request, "Answer for an MCP server's reads, or for all its tools"},
	OnlyHere:     {"approvals", "only_here", "r", request, "Limit the rule that is shown to this repository"},
	Decline:      {"approvals", "decline", "n", request | question, "Decline"},
	// The guard lets it through, so nothing that answers a question may share its key.
	Explain: {"approvals", "explain", "N", request | question, "Decline with a reason"},
	Later:   {"approvals", "later", "tab", request | question, "Go to the next request"},
	ViewAll: {"approvals", "view_all", "v", request, "Show what a short dialog leaves out"},
	Browse:  {"approvals", "browser", "o", request, "Show the request in the browser"},
	Choose:  {"approvals", "choose", "enter", question, "Take this answer to an agent's question"},
	Tick:    {"approvals", "tick", "space", question, "Tick one of several answers"},

	NewTicket:   {"tickets", "new", "n", tickets, "Make a ticket"},
	Edit:        {"tickets", "edit", "e", tickets, "Open this view in your editor"},
	AddCheck:    {"tickets", "add_check", "a", tickets, "Add a check"},
	CloseCheck:  {"tickets", "close_check", "c", tickets, "Close a check"},
	CloseTicket: {"tickets", "close", "x", tickets, "Close the ticket"},

	NewWatch:    {"watches", "new", "n a", watches, "Start a watch"},
	Poll:        {"watches", "poll", "p", watches, "Poll it now"},
	ResumeWatch: {"watches", "resume", "r", watches, "Resume a paused watch"},
	StopWatch:   {"watches", "stop", "x", watches, "Stop it"},
	OpenLink:    {"watches", "open_link", "o", watches, "Open its link in the browser"},

	ClosePanel: {"panels", "close", "x", panelList, "Close or dismiss a panel"},
	Refresh:    {"panels", "refresh", "r ctrl+r", panelList | panel, "Look for panels, or run the view's tool, again"},
	Reopen:     {"panels", "reopen", "o ctrl+o", panel, "Read the panel's files again"},
	Tools:      {"panels", "tools", "t", panel, "List its tools and jobs"},
	LastResult: {"panels", "last_result", "v", panel, "Show the last action's result"},
	EndJob:     {"panels", "end_job", "x", panel, "End a job"},
	// A held key that opens a panel repeats on its review, so these share its screens.
	AllowPanel:          {"panels", "allow", "y", panelList | panel, "Allow a panel's tools"},
	AllowPanelUntilQuit: {"panels", "allow_until_quit", "s", panelList | panel, "Allow them until jig quits"},
	DeclinePanel:        {"panels", "decline", "n", panelList | panel, "Decline them"},

	Yes:   {"dialog", "yes", "y", dialog, "Confirm"},
	No:    {"dialog", "no", "n", dialog, "Cancel"},
	Force: {"dialog", "force", "F", dialog, "Remove a worker that has unsaved work"},
	Trust: {"dialog", "trust", "T", dialog | field, "Trust a repository's commands, or a fork's code"},
	Older: {"dialog", "older", "[", dialog, "Show an older checkpoint to go back to"},
	Newer: {"dialog", "newer", "]", dialog, "Show a newer checkpoint"},

	Submit:        {"field", "submit", "enter", field, "Send what you typed"},
	Cancel:        {"field", "cancel", "esc", field, "Leave the field"},
	NextField:     {"field", "next", "tab", field, "Next field"},
	PreviousField: {"field", "previous", "shift+tab", field, "Previous field"},
	NextItem:      {"field", "down", "down", field, "Next match"},
	PreviousItem:  {"field", "up", "up", field, "Previous match"},
	Newline:       {"field", "newline", "ctrl+j", field, "Start a new line"},
	Discard:       {"field", "discard", "ctrl+x", field, "Empty the form"},
	PickIssue:     {"field", "issue", "ctrl+o", field, "Pick an issue for the new worker, or a value for its field"},
	RunAsJob:      {"field", "run_as_job", "ctrl+r", field, "Run a panel's tool as a job"},
}
