package herdrtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

type object = map[string]any

func result(kind string, fields object) object {
	fields["type"] = kind
	return object{"result": fields}
}

func refuse(code, message string) object {
	return object{"error": object{"code": code, "message": message}}
}

// decode insists on the required fields, and on the exact spelling of all.
func decode(data []byte, into any, required ...string) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil || given == nil {
		return errors.New("not an object")
	}
	for _, name := range required {
		if given[name] == nil {
			return fmt.Errorf("missing field %s", name)
		}
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(into).Elem()) {
		delete(given, field.Tag.Get("json"))
	}
	for name := range given {
		return fmt.Errorf("unknown field %s", name)
	}
	return json.Unmarshal(data, into)
}

func handle[P any](data []byte, do func(P) (object, error), required ...string) (object, error) {
	var params P
	if err := decode(data, &params, required...); err != nil {
		return nil, err
	}
	return do(params)
}

type target struct {
	PaneID string `json:"pane_id"`
}

func (t target) id() string { return t.PaneID }

func onPane[P interface{ id() string }](s *Server, data []byte, do func(*pane, P) (object, error), required ...string) (object, error) {
	return handle(data, func(params P) (object, error) {
		if p := s.find(params.id()); p != nil {
			return do(p, params)
		}
		return refuse("pane_not_found", "no pane "+params.id()), nil
	}, append(required, "pane_id")...)
}

// dispatch returns an error for a request that is outside the schema.
func (s *Server) dispatch(method string, data []byte) (object, error) {
	switch method {
	case "ping":
		return handle(data, func(struct{}) (object, error) {
			return result("pong", object{"version": "0.8.2", "protocol": s.protocol}), nil
		})
	case "notification.show":
		return handle(data, s.notify, "title")
	case "workspace.create":
		return handle(data, s.createWorkspace)
	case "layout.apply":
		return handle(data, s.applyLayout, "root", "tab_id")
	case "pane.list":
		return handle(data, func(struct{}) (object, error) {
			panes := []object{}
			for _, p := range s.panes {
				panes = append(panes, s.describe(p))
			}
			return result("pane_list", object{"panes": panes}), nil
		})
	case "pane.get", "pane.focus":
		return onPane(s, data, func(p *pane, _ target) (object, error) {
			s.focusIf(method == "pane.focus", p)
			return result("pane_info", object{"pane": s.describe(p)}), nil
		})
	case "pane.close":
		return onPane(s, data, func(p *pane, _ target) (object, error) {
			s.close(p)
			return result("ok", object{}), nil
		})
	case "pane.read":
		return onPane(s, data, read, "source")
	case "pane.send_input":
		return onPane(s, data, send)
	case "pane.send_keys":
		return onPane(s, data, func(p *pane, k keys) (object, error) { return send(p, input{keys: k}) }, "keys")
	}
	return nil, errors.New("unknown method")
}

func (s *Server) focusIf(asked bool, p *pane) {
	if asked {
		s.focused = p
	}
}

func (s *Server) describe(p *pane) object {
	info := object{
		"pane_id": p.ID, "terminal_id": p.Terminal, "workspace_id": p.Workspace, "tab_id": p.place.tabID(),
		"focused": p == s.focused, "cwd": p.dir, "agent_status": "unknown", "revision": 0,
		"scroll": object{"offset_from_bottom": p.back, "max_offset_from_bottom": p.screen.ScrollbackLen(), "viewport_rows": p.screen.Height()},
	}
	if p.title != "" {
		info["terminal_title"] = p.title
	}
	return info
}

func (s *Server) notify(n struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}) (object, error) {
	s.notices = append(s.notices, n.Body)
	return result("notification_show", object{"shown": true, "reason": "shown"}), nil
}

func (s *Server) createWorkspace(w struct {
	Cwd   string `json:"cwd"`
	Label string `json:"label"`
	Focus bool   `json:"focus"`
}) (object, error) {
	p, err := s.open(s.newWorkspace(), w.Label, w.Cwd, nil)
	if err != nil {
		return refuse("workspace_create_failed", err.Error()), nil
	}
	s.focusIf(w.Focus, p)
	return result("workspace_created", object{
		"workspace": object{"workspace_id": p.Workspace, "label": w.Label, "active_tab_id": p.place.tabID()},
		"tab":       object{"tab_id": p.place.tabID(), "workspace_id": p.Workspace},
		"root_pane": s.describe(p),
	}), nil
}

// applyLayout replaces a tab with one that holds a single pane.
func (s *Server) applyLayout(l struct {
	TabID string          `json:"tab_id"`
	Focus bool            `json:"focus"`
	Root  json.RawMessage `json:"root"`
}) (object, error) {
	var root struct {
		Type    string   `json:"type"`
		Cwd     string   `json:"cwd"`
		Command []string `json:"command"`
	}
	if err := decode(l.Root, &root, "type"); err != nil {
		return nil, err
	}
	if root.Type != "pane" {
		return nil, errors.New("unknown node type")
	}
	old := slices.DeleteFunc(slices.Clone(s.panes), func(p *pane) bool { return p.place.tabID() != l.TabID })
	if len(old) == 0 {
		return refuse("tab_not_found", "no tab "+l.TabID), nil
	}
	at := old[0].place
	at.tab, at.number = at.tab+1, s.lastNumber(at.workspace)+1
	p, err := s.open(at, old[0].Label, root.Cwd, root.Command)
	if err != nil {
		return refuse("layout_apply_failed", err.Error()), nil
	}
	for _, replaced := range old {
		s.close(replaced)
	}
	s.focusIf(l.Focus, p)
	return result("layout_apply", object{"layout": object{
		"workspace_id": p.Workspace, "tab_id": at.tabID(), "zoomed": false, "focused_pane_id": p.ID,
		"root": object{"type": "pane", "pane_id": p.ID, "cwd": p.dir, "command": p.Command},
	}}), nil
}

type reading struct {
	target
	Source    string `json:"source"`
	Format    string `json:"format"`
	Lines     uint32 `json:"lines"`
	StripANSI bool   `json:"strip_ansi"`
}

func read(p *pane, r reading) (object, error) {
	var rows []string
	switch {
	case r.Format != "ansi":
		return nil, errors.New("unknown format")
	case r.Source == "visible" && r.Lines == 0:
		rows = p.rows(p.screen.Height(), p.back)
	case r.Source == "recent" && r.Lines > 0:
		rows = p.rows(int(r.Lines), 0)
	default:
		return nil, errors.New("unknown source")
	}
	return result("pane_read", object{"read": object{
		"pane_id": p.ID, "workspace_id": p.Workspace, "tab_id": p.place.tabID(), "source": r.Source, "format": r.Format,
		"text": strings.TrimRight(strings.Join(rows, "\r\n"), "\r\n"), "revision": 0, "truncated": false,
	}}), nil
}

type keys struct {
	target
	Keys []string `json:"keys"`
}

type input struct {
	keys
	Text string `json:"text"`
}

// send, like herdr, lets whatever is in the text through.
func send(p *pane, in input) (object, error) {
	text := in.Text
	if text != "" && p.brackets {
		text = "\x1b[200~" + text + "\x1b[201~"
	}
	for _, key := range in.Keys {
		if key != "enter" {
			return nil, fmt.Errorf("unknown key %s", key)
		}
		text += "\r"
	}
	select {
	case p.input <- text:
		p.Received += text
		return result("ok", object{}), nil
	default:
		return refuse("pane_send_failed", "the program is not reading"), nil
	}
}
