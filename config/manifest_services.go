package config

// Service is an HTTP API to which jig attaches the credential. Its texts, like
// a Tunnel's, may hold {{answers}}.
type Service struct {
	Name, URL string
	Auth      Auth
	// Transport and Tunnel are names, or empty.
	Transport, Tunnel string
	Origin            Origin
}

// Auth says how a request gets its credential. Secret, ClientSecret and Password
// are references. Type is empty for none.
type Auth struct {
	Type, Secret, User, Name, Prefix, SignIn          string
	TokenURL, Grant, ClientID, ClientSecret, Password string
	Scope, Audience                                   string
	ClientInBody, Tunnelled                           bool
}

// Tunnel is a way through ssh: a "forward" to one host:port, or "socks".
type Tunnel struct {
	Name, Kind, Via, Jump, To string
	Port                      int
	Origin                    Origin
}

func (d manifestDecoder) service(n *node) Service {
	s := Service{Name: n.key, Origin: d.origin(n)}
	d.table(n, []string{"url", "auth", "transport", "tunnel"}, func(key string, value *node) {
		switch key {
		case "url":
			s.URL = d.location(value)
		case "auth":
			s.Auth = d.auth(value)
		case "transport":
			s.Transport = d.declared("transports", d.word(value), value)
		default:
			s.Tunnel = d.declared("tunnels", d.word(value), value)
		}
	})
	d.needs(n, "url")
	if has(n, "auth") && has(n, "transport") {
		d.fault(n, "has both auth and transport; keep one, since a transport brings its own credential")
	}
	return s
}

func (d manifestDecoder) location(n *node) string {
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

func (d manifestDecoder) auth(n *node) (a Auth) {
	if !d.is(n, aTable) {
		return a
	}
	a.Type, a.Grant = fold(child(n, "type").text), "client_credentials"
	required, optional := authKeys(a.Type)
	if required == nil {
		d.fault(n, `has no known type; add type = "bearer", "basic", "header", "query", "sign_in" or "oauth"`)
		return a
	}
	d.table(n, append(append(optional, required...), "type"), func(key string, value *node) {
		switch key {
		case "secret":
			a.Secret = d.credential(value)
		case "client_secret":
			a.ClientSecret = d.credential(value)
		case "password":
			a.Password = d.credential(value)
		case "user":
			a.User = d.answered(value)
		case "client_id":
			a.ClientID = d.answered(value)
		case "token_url":
			a.TokenURL = d.location(value)
		case "sign_in":
			a.SignIn = d.declared("sign_ins", d.word(value), value)
		case "grant":
			a.Grant = d.oneOf(value, "client_credentials", "password")
		case "name":
			a.Name = d.word(value)
		case "prefix":
			a.Prefix = d.text(value)
		case "scope":
			a.Scope = d.word(value)
		case "audience":
			a.Audience = d.word(value)
		case "client_in_body":
			a.ClientInBody = d.flag(value)
		case "tunnelled":
			a.Tunnelled = d.flag(value)
		}
	})
	d.needs(n, required...)
	return a
}

func (d manifestDecoder) tunnel(n *node) Tunnel {
	t := Tunnel{Name: n.key, Origin: d.origin(n)}
	d.table(n, []string{"kind", "via", "port", "jump", "to"}, func(key string, value *node) {
		switch key {
		case "kind":
			t.Kind = d.oneOf(value, "forward", "socks")
		case "via":
			t.Via = d.answered(value)
		case "port":
			t.Port = d.number(value, 65535)
		case "jump":
			t.Jump = d.answered(value)
		default:
			t.To = d.answered(value)
		}
	})
	d.needs(n, "kind", "via")
	if t.Kind == "forward" {
		d.needs(n, "to")
	}
	return t
}
