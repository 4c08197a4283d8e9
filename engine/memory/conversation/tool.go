package conversation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"jig/engine/memory/recall"
	"jig/engine/memory/ticket"
	"jig/models"
)

// The ticket tool, as a model is told of it.
const (
	ToolName        = "ticket"
	ToolDescription = "Acts on the active ticket. Edit its notes.md and plan.md with your file tools, not with this. Actions:\n" +
		"save_evidence(text, label): keep text that the user pasted, such as a log. Tool results are kept without this.\n" +
		"add_check(text): record something that must be verified. Open checks come back with every prompt.\n" +
		"list_checks\nclose_check(id, outcome)\n" +
		"recall(query): search earlier tickets for an error or a name; with no query, by this ticket's notes and evidence.\n" +
		"close(update): when the work is done, begin the card that later tickets will find."
	ToolSchema = `{"type":"object","required":["action"],"properties":{
"action":{"type":"string","enum":["save_evidence","add_check","list_checks","close_check","recall","close"]},
"text":{"type":"string","description":"The evidence, up to 48 KB, or the check, up to 200 characters"},
"label":{"type":"string","description":"Names the evidence: up to 40 letters, digits, spaces, - and _"},
"id":{"type":"integer","description":"The check to close"},
"outcome":{"type":"string","description":"What the check showed, up to 200 characters"},
"query":{"type":"string","description":"What to search for"},
"update":{"type":"boolean","description":"Replace the card that the ticket already has"}}}`
)

type toolInput struct {
	Action  string         `json:"action"`
	Text    string         `json:"text"`
	Label   string         `json:"label"`
	ID      models.CheckID `json:"id"`
	Outcome string         `json:"outcome"`
	Query   string         `json:"query"`
	Update  bool           `json:"update"`
}

// actionOf reads a call's action as the gate does, by that exact name. A struct
// would also take "Action", and so do what no rule had seen.
func actionOf(input json.RawMessage) (action string) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(input, &fields)
	_ = json.Unmarshal(fields["action"], &action)
	return action
}

// Tool carries out a call of the ticket tool. The answer is the reply's Context,
// which the caller must clean.
func (s *Session) Tool(ctx context.Context, input json.RawMessage) (reply Reply, err error) {
	var in toolInput
	if err := json.Unmarshal(input, &in); err != nil && len(input) > 0 {
		if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
			return reply, fmt.Errorf("%s cannot be a JSON %s; see the tool's schema", cmp.Or(wrong.Field, "id"), wrong.Value)
		}
		return reply, fmt.Errorf("the input cannot be read: %w", err)
	}
	var act func(ticket.Ticket, toolInput) (string, error)
	switch in.Action = actionOf(input); in.Action {
	case "recall":
		return s.pull(ctx, strings.TrimSpace(cmp.Or(in.Query, in.Text)))
	case "save_evidence":
		act = s.savePasted
	case "add_check":
		act = s.addCheck
	case "list_checks":
		act = listChecks
	case "close_check":
		act = s.closeCheck
	case "close":
		act = s.beginClose
	default:
		return reply, fmt.Errorf("%.40q is not an action; use save_evidence, add_check, list_checks, close_check, recall or close", in.Action)
	}
	if s.Choice.Key == "" {
		return reply, errNoTicket
	}
	t, err := s.open()
	if err == nil {
		reply.Context, err = act(t, in)
	}
	return reply, err
}

func (s *Session) savePasted(t ticket.Ticket, in toolInput) (string, error) {
	name, err := t.SavePasted(in.Label, in.Text, s.Mask)
	return fmt.Sprintf("Saved, masked and redacted, as %s in %s.", name, t.File(ticket.EvidenceDir)), err
}

func (s *Session) addCheck(t ticket.Ticket, in toolInput) (string, error) {
	c, err := t.AddCheck(s.redacted(in.Text))
	return fmt.Sprintf("Check %s is open.", c.ID), err
}

func (s *Session) closeCheck(t ticket.Ticket, in toolInput) (string, error) {
	if in.ID == "" {
		return "", errors.New("give the id of the check; list_checks shows them")
	}
	c, err := t.CloseCheck(in.ID, s.redacted(in.Outcome))
	return fmt.Sprintf("Check %s is closed.", c.ID), err
}

func listChecks(t ticket.Ticket, _ toolInput) (string, error) {
	all, err := t.Checks()
	var open, closed []string
	for _, c := range all {
		if c.Status == models.CheckOpen {
			open = append(open, checkLine(c))
		} else {
			closed = append(closed, checkLine(c))
		}
	}
	head := fmt.Sprintf("Checks on %s: %d open, %d closed.", t.Key, len(open), len(closed))
	return paragraphs(head, strings.Join(open, "\n"), strings.Join(closed[max(0, len(closed)-ticket.MaxOpenChecks):], "\n")), err
}

func (s *Session) beginClose(t ticket.Ticket, in toolInput) (string, error) {
	if _, ok := s.pending(); ok {
		return "", s.underWay()
	}
	if _, _, err := t.Card(); err == nil && !in.Update {
		return "", fmt.Errorf("%s has a card already; to replace it, call close with update: true", t.Key)
	}
	return s.Close()
}

// pull is a recall that the agent asks for. With a query it needs no ticket.
func (s *Session) pull(ctx context.Context, query string) (Reply, error) {
	switch {
	case !s.Config.Recall.Enabled:
		return Reply{}, recall.ErrOff
	case query == "" && s.Choice.Key == "":
		return Reply{}, errNoTicket
	case query == "":
		t, err := s.open()
		if err == nil {
			query, err = t.Query()
		}
		if err != nil {
			return Reply{}, err
		}
	}
	hits, err := s.search(ctx, recall.Query{Text: query, Active: s.Choice.Key, Config: s.Config})
	if err != nil {
		return Reply{}, err
	}
	message := cmp.Or(recall.Message(s.Tickets, hits), "No earlier ticket matches.")
	return Reply{Context: message, Recalled: models.RecallFacts(len(hits))}, nil
}
