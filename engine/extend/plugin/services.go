package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/extend/plugin/tunnel"
	"jig/engine/extend/plugin/web"
	"jig/models"
)

func (c Company) tunnel(name string) (tunnel.Spec, error) {
	t := c.Manifest.Tunnels[slices.IndexFunc(c.Manifest.Tunnels, func(t config.Tunnel) bool { return t.Name == name })]
	spec := tunnel.Spec{Kind: t.Kind, Via: t.Via, Port: t.Port, Jump: t.Jump, To: t.To}
	if err := c.answer(&spec.Via, &spec.Jump, &spec.To); err != nil {
		return spec, err
	}
	return spec, spec.Check()
}

// service returns a declaration with the user's answers in it, and the key under
// which its client is cached.
func (c Company) service(name string) (_ web.Service, key string, err error) {
	i := slices.IndexFunc(c.Manifest.Services, func(s config.Service) bool { return s.Name == name })
	if i < 0 {
		return web.Service{}, "", fmt.Errorf("the plugin %s has no service %.60q", c.Name, name)
	}
	s := c.Manifest.Services[i]
	a := &s.Auth
	if err := c.answer(&s.URL, &a.Secret, &a.User, &a.TokenURL, &a.ClientID, &a.ClientSecret, &a.Password); err != nil {
		return web.Service{}, "", err
	}
	service := web.Service{BaseURL: s.URL, Auth: s.Auth}
	if a.SignIn != "" {
		service.SignIn = relay[web.Signature](c, inSignIns+a.SignIn)
	}
	if s.Transport != "" {
		service.Transport = relay[web.Relayed](c, inTransports+s.Transport)
	}
	var spec tunnel.Spec
	if s.Tunnel != "" {
		if spec, err = c.tunnel(s.Tunnel); err != nil {
			return service, "", err
		}
		service.Dial = c.runner.Tunnels.Dialer(spec)
	}
	return service, fmt.Sprint(c.Name, s, spec, c.cfg.Secrets, c.answers), nil
}

// relay has a sign-in or a transport answer for a request. A client outlives
// the call that made it, so the plugin is checked again each time.
func relay[Answer any](c Company, program string) func(context.Context, web.Outgoing) (Answer, error) {
	return func(ctx context.Context, request web.Outgoing) (answer Answer, err error) {
		now, err := c.runner.Active(ctx, c.cfg)
		if err != nil {
			return answer, errors.Join(web.ErrNoTransport, err)
		}
		result, err := now.run(ctx, program, &struct {
			Request web.Outgoing `json:"request"`
			commonInput
		}{Request: request})
		if err == nil {
			err = decode(result, &answer)
		}
		return answer, err
	}
}

// send makes a request to a service, with the credential that jig attaches.
func (c Company) send(ctx context.Context, name string, request web.Request) (web.Response, error) {
	service, key, err := c.service(name)
	if err != nil {
		return web.Response{}, err
	}
	client, kept := c.runner.clients.Load(key)
	if !kept {
		made, err := web.New(service, c.runner.Secrets(c.cfg))
		if err != nil {
			return web.Response{}, fmt.Errorf("the service %s: %w", name, err)
		}
		client, _ = c.runner.clients.LoadOrStore(key, made)
	}
	return client.(*web.Client).Do(ctx, request)
}

// isHTTP tells a program's line that asks for a request from its result.
func isHTTP(line []byte) bool {
	return bytes.Contains(line, []byte(`"http"`)) && json.Valid(line) && hasOnly(bytes.TrimSpace(line), "http")
}

// httpLine is that line. A body or a query's value may be any JSON.
type httpLine struct {
	HTTP struct {
		web.Request
		Service string          `json:"service"`
		Query   Input           `json:"query"`
		Body    json.RawMessage `json:"body"`
	} `json:"http"`
}

// httpReply has either a response, with its body as JSON too if it is that, or an error.
type httpReply struct {
	*web.Response
	JSON  json.RawMessage `json:"json,omitempty"`
	Error *web.Error      `json:"error,omitempty"`
}

func (c Company) serve(ctx context.Context, services []string, line []byte) httpReply {
	var asked httpLine
	err := decode(models.ToolResult{JSON: line}, &asked)
	name := asked.HTTP.Service
	if name == "" && len(services) == 1 {
		name = services[0]
	}
	if err == nil && !slices.Contains(services, name) {
		err = fmt.Errorf("the service %.60q is not one of the program's; it has %s", name, strings.Join(services, ", "))
	}
	var response web.Response
	if err == nil {
		response, err = c.send(ctx, name, withContent(asked.HTTP.Request, asked.HTTP.Query, asked.HTTP.Body))
	}
	if failure, ok := errors.AsType[*web.Error](err); ok {
		return httpReply{Error: failure}
	} else if err != nil {
		return httpReply{Error: &web.Error{Code: web.InvalidRequest, Message: err.Error(), NotSent: true}}
	}
	if json.Valid([]byte(response.Body)) {
		return httpReply{Response: &response, JSON: json.RawMessage(response.Body)}
	}
	return httpReply{Response: &response}
}
