package config

import "slices"

// Service is an HTTP API to which jig attaches the credential. Its texts, like
// a Tunnel's, may hold {{answers}}.
type Service struct {
	Name      string
	URL       string `config:"url,location"`
	Auth      Auth   `config:"auth,auth"`
	Transport string `config:"transport,in:transports"`
	Tunnel    string `config:"tunnel,in:tunnels"`
	Origin    Origin
}

// Auth says how a request gets its credential. Secret, ClientSecret and Password
// are references. Type is empty for none.
type Auth struct {
	Type         string `config:"type,text"`
	Secret       string `config:"secret,credential"`
	User         string `config:"user,answered"`
	Name         string `config:"name"`
	Prefix       string `config:"prefix,text"`
	SignIn       string `config:"sign_in,in:sign_ins"`
	TokenURL     string `config:"token_url,location"`
	Grant        string `config:"grant,client_credentials|password"`
	ClientID     string `config:"client_id,answered"`
	ClientSecret string `config:"client_secret,credential"`
	Password     string `config:"password,credential"`
	Scope        string `config:"scope"`
	Audience     string `config:"audience"`
	ClientInBody bool   `config:"client_in_body"`
	Tunnelled    bool   `config:"tunnelled"`
}

// Tunnel is a way through ssh: a "forward" to one host:port, or "socks".
type Tunnel struct {
	Name   string
	Kind   string `config:"kind,forward|socks"`
	Via    string `config:"via,answered"`
	Port   int    `config:"port,1-65535"`
	Jump   string `config:"jump,answered"`
	To     string `config:"to,answered"`
	Origin Origin
}

func (d *decoder) service(n *node) Service {
	s := Service{Name: n.key, Origin: d.origin(n)}
	d.fill(n, &s)
	d.needs(n, "url")
	if has(n, "auth") && has(n, "transport") {
		d.fault(n, "has both auth and transport; keep one, since a transport brings its own credential")
	}
	return s
}

func (d *decoder) location(n *node) string {
	if Placeholders(n.text) != nil {
		return d.answered(n)
	}
	return d.address(n)
}

// authKeys returns the keys that a type of auth must have, and those that it may.
func authKeys(kind string) (required, optional []string) {
	switch kind {
	case "bearer":
		return []string{"secret"}, nil
	case "basic":
		return []string{"user", "secret"}, nil
	case "header":
		return []string{"name", "secret"}, []string{"prefix"}
	case "query":
		return []string{"name", "secret"}, nil
	case "signin":
		return []string{"sign_in"}, nil
	case "oauth":
		return []string{"token_url", "client_id"}, []string{"grant", "client_secret", "user", "password", "scope", "audience", "client_in_body", "tunnelled"}
	}
	return nil, nil
}

func (d *decoder) auth(n *node) (a Auth) {
	if !d.is(n, aTable) {
		return a
	}
	a.Type, a.Grant = fold(child(n, "type").text), "client_credentials"
	required, optional := authKeys(a.Type)
	if required == nil {
		d.fault(n, `has no known type; add type = "bearer", "basic", "header", "query", "sign_in" or "oauth"`)
		return a
	}
	_, each := d.structOf(&a)
	d.table(n, slices.Concat(optional, required, []string{"type"}), each)
	a.Type = fold(a.Type)
	d.needs(n, required...)
	return a
}

func (d *decoder) tunnel(n *node) Tunnel {
	t := Tunnel{Name: n.key, Origin: d.origin(n)}
	d.fill(n, &t)
	d.needs(n, "kind", "via")
	if t.Kind == "forward" {
		d.needs(n, "to")
	}
	return t
}
