package plugin

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

// Listing describes the plugin, with a user's answers to its questions.
func (p *Plugin) Listing(answers map[string]string) models.Plugin {
	m := p.Manifest
	l := models.Plugin{
		Name: p.Name, Description: m.Description, Folder: p.Folder, State: p.State, Problems: []string{},
		Environments: []models.PluginEnvironment{}, Tools: []models.PluginTool{}, Gates: []string{}, Watches: []string{},
		Programs: p.listPrograms(), Secrets: listSecrets(m, answers), Hosts: listHosts(m, answers), Questions: []models.PluginQuestion{},
		Defaults:     append([]string{}, m.Defaults()...),
		Instructions: strings.TrimSpace(m.Instructions.General + "\n\n" + m.Instructions.Ticket),
		Misfit:       p.Misfit(answers), Sum: store.ShortHash(string(m.Text), 8),
	}
	l.Tightens, l.Loosens = listPolicy(m)
	for _, problem := range p.Problems {
		l.Problems = append(l.Problems, problem.String())
	}
	for _, env := range m.Layer.Environments {
		l.Environments = append(l.Environments, models.PluginEnvironment{Name: env.Name, Kind: env.Kind, Targets: env.Targets})
	}
	for _, t := range m.Tools {
		if slices.Contains(slices.Collect(maps.Values(t.Actions)), models.Write) {
			t.Effect = models.Write
		}
		listed := models.PluginTool{Name: models.OwnToolPrefix + t.Name, Environment: cmp.Or(t.Environment, "{{"+t.EnvironmentFrom+"}}"), Effect: t.Effect}
		if r := t.Request; r != nil {
			listed.Request = r.Method + " " + r.Path + " to " + r.Service
		}
		l.Tools = append(l.Tools, listed)
	}
	for _, g := range m.Gates {
		l.Gates = append(l.Gates, g.Name)
	}
	for _, w := range m.Watches {
		l.Watches = append(l.Watches, w.Name)
	}
	for _, q := range m.Questions {
		answer := answers[q.Name]
		if q.Secret {
			answer = onlyReference(answer)
		}
		l.Questions = append(l.Questions, models.PluginQuestion{Key: q.Name, Ask: q.Ask, Default: q.Default, Secret: q.Secret, Answer: answer})
	}
	return l
}

// onlyReference drops what may be a value that was pasted in a reference's place.
func onlyReference(text string) string {
	if _, err := config.ParseReference(text); err != nil {
		return ""
	}
	return text
}

func (p *Plugin) listPrograms() []models.PluginProgram {
	list := []models.PluginProgram{}
	for _, program := range programs(p.Manifest) {
		listed := models.PluginProgram{Name: program.Name, Command: proc.Line(program.Command)}
		for _, mark := range p.resolved.Tools {
			if mark.Name == program.Name {
				listed.Program, listed.Sum = mark.Program.String(), store.ShortHash(contentOf(mark), 8)
			}
		}
		list = append(list, listed)
	}
	return list
}

func listSecrets(m *config.Manifest, answers map[string]string) []models.PluginSecret {
	list := []models.PluginSecret{}
	add := func(key, text string) {
		if filled, missing := m.Answered(text, answers); missing != "" {
			list = append(list, models.PluginSecret{For: key})
		} else if text != "" {
			list = append(list, models.PluginSecret{For: key, Reference: onlyReference(filled)})
		}
	}
	for _, s := range m.Services {
		key := "services." + s.Name + ".auth."
		add(key+"secret", s.Auth.Secret)
		add(key+"client_secret", s.Auth.ClientSecret)
		add(key+"password", s.Auth.Password)
		for _, either := range [][2]string{{"user", s.Auth.User}, {"client_id", s.Auth.ClientID}} {
			if filled, _ := m.Answered(either[1], answers); config.IsReference(filled) {
				add(key+either[0], either[1])
			}
		}
	}
	for _, p := range programs(m) {
		for _, name := range slices.Sorted(maps.Keys(p.Secrets)) {
			add(p.Name+".secrets."+name, p.Secrets[name])
		}
	}
	return list
}

func listHosts(m *config.Manifest, answers map[string]string) []models.PluginHost {
	list := []models.PluginHost{}
	add := func(key, address string, direct bool) {
		address, missing := m.Answered(address, answers)
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80"}[u.Scheme], "443"))
		}
		if address != "" || missing != "" {
			list = append(list, models.PluginHost{For: key, Address: cmp.Or(address, "{{"+missing+"}}"), Direct: direct && missing == ""})
		}
	}
	for _, s := range m.Services {
		add("services."+s.Name, s.URL, s.Tunnel == "" && s.Transport == "")
		add("services."+s.Name+".auth", s.Auth.TokenURL, s.Tunnel == "")
	}
	for _, t := range m.Tunnels {
		add("tunnels."+t.Name+".via", t.Via[strings.LastIndexByte(t.Via, '@')+1:]+":"+strconv.Itoa(cmp.Or(t.Port, 22)), false)
		add("tunnels."+t.Name+".to", t.To, false)
	}
	return list
}

// listPolicy words each entry, as one that stops calls or as one that may let them past.
func listPolicy(m *config.Manifest) (tightens, loosens []string) {
	tightens, loosens = []string{}, []string{}
	add := func(loose bool, words ...string) {
		if line := phrase(words...); loose {
			loosens = append(loosens, line)
		} else {
			tightens = append(tightens, line)
		}
	}
	for _, r := range m.Layer.Rules {
		add(r.Decision == models.Allow, string(r.Decision), calls(r.Rule))
	}
	for _, g := range m.Gates {
		for _, r := range g.When {
			add(false, "put", calls(r), "to the gate", g.Name)
		}
		if g.When == nil {
			add(false, "put every call to the gate", g.Name)
		}
	}
	if m.Layer.AskUnknown != nil {
		add(false, "ask for programs that jig does not know")
	}
	for _, env := range m.Layer.Environments {
		if env.Mask && env.Kind != models.Production {
			add(false, "mask results in", env.Name)
		}
	}
	for _, c := range m.Layer.Classify {
		loose := c.Effect == models.Read || c.Environment == string(models.Local)
		add(loose, "count", c.Tool, c.Action, "with", c.Param, strconv.Quote(c.Value+c.Pattern), "as a", string(c.Effect), "in", c.Environment)
	}
	for _, path := range m.Layer.Secret {
		add(false, "hide", path.Path)
	}
	for _, path := range m.Layer.Guarded {
		add(false, "guard", path.Path)
	}
	if len(m.MaskFields) > 0 {
		add(false, "mask", strings.Join(m.MaskFields, ", "))
	}
	for _, t := range m.Tools {
		listToolPolicy(t, add)
	}
	for _, backend := range m.Secrets.Backends {
		add(true, "switch on the secret backend", backend)
	}
	return tightens, loosens
}

func listToolPolicy(t config.Tool, add func(loose bool, words ...string)) {
	if t.AtLeast != "" {
		add(false, string(t.AtLeast), "for the tool", t.Name+", unless a rule says otherwise")
	}
	if t.AlwaysAsk {
		add(false, "always ask for the tool", t.Name)
	}
	for _, action := range slices.Sorted(maps.Keys(t.Actions)) {
		add(t.Actions[action] == models.Read, "count the tool", t.Name, "with action", strconv.Quote(action), "as a", string(t.Actions[action]))
	}
	if t.SelfMasks {
		add(true, "leave masking to the tool", t.Name)
	}
}

// calls words the conditions of a rule.
func calls(r models.Rule) string {
	return phrase(r.Tool, r.Action, r.Command, string(r.Effect), strings.TrimSuffix("in "+r.Environment, "in "))
}

func phrase(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}
