package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"jig/engine/extend"
	"jig/engine/extend/watch"
	"jig/engine/guard/admission"
	"jig/engine/guard/mcp"
)

func (s *Server) watchTool() mcp.Tool {
	about := "Have jig wait for something, in place of sleeping or polling yourself. Start a watch, then do other work or end your turn: " +
		"the result comes once, as a message. Kinds, with the keys of their spec (? is optional):"
	var names []string
	for _, kind := range s.Watches.Describe() {
		var keys []string
		for _, p := range kind.Params {
			if p.Optional {
				p.Name += "?"
			}
			keys = append(keys, p.Name+": "+p.Help)
		}
		names, about = append(names, kind.Name), fmt.Sprintf("%s\n- %s, until %s {%s}", about, kind.Name, kind.Until, strings.Join(keys, "; "))
	}
	kinds, _ := json.Marshal(names)
	return mcp.Tool{Name: "watch", Description: about, Call: s.useWatchTool, Schema: fmt.Appendf(nil, `{"type":"object","required":["action"],"properties":{
"action":{"type":"string","enum":["start","list","stop","resume"]},
"kind":{"type":"string","enum":%s},"spec":{"type":"object","additionalProperties":true},"title":{"type":"string","maxLength":200},
"timeoutMinutes":{"type":"number","description":"When to give up; %d by default"},
"stallMinutes":{"type":"number","description":"When to tell the user that nothing changes; %d by default"},
"id":{"type":"string","description":"The watch to stop or resume"}}}`, kinds, watch.DefaultTimeout, watch.DefaultStall)}
}

func (s *Server) useWatchTool(ctx context.Context, by *admission.Admitted, input json.RawMessage) (string, error) {
	r, err := extend.ReadWatchRequest(input)
	if err != nil {
		return "", err
	}
	r.Dir = "" // an agent that jig did not start could choose whose policy judges it
	if r.Action == "list" {
		own, _ := s.Watches.Of(by) // a damaged file is the person's to mend
		lines := []string{fmt.Sprintf("Your watches: %d", len(own))}
		for _, w := range own {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %q %s %s", w.ID, w.Label(), w.Title, w.Summary, w.Problem)))
		}
		return strings.Join(lines, "\n"), nil
	}
	id, err := s.Watches.Change(ctx, by, r)
	text := "Watch " + id + " is open. Its result will come as a message when your turn has ended, so do not poll."
	switch {
	case err != nil:
		return "", err
	case r.Action == string(watch.Stop):
		return "Watch " + id + " is stopped.", nil
	case by.Site().Worker == "":
		text = "Watch " + id + " is open. jig did not start you, so it tells the user of the result; list shows it too."
	}
	if !s.Watches.Polling() {
		text += " But jig is not running, so nothing is polled until the user opens it or starts its daemon."
	}
	return text, nil
}
