package mcp

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"jig/engine/agent"
	"jig/engine/guard/mcp/hints"
	"jig/models"
)

// protocolKey starts the keys in _meta that are the protocol's own.
const protocolKey = "io.modelcontextprotocol/"

// maxPages ends a listing whose cursors go round in a circle.
const maxPages = 200

// entry is what the server has said of a tool. It is zero for an unlisted one.
type entry struct {
	hints  *models.Hints
	output raw
}

// catalog is what the proxy knows of the server and its tools.
type catalog struct {
	// changed wakes relistOnChange, and listing lets one listing run at a time.
	changed chan struct{}
	listing sync.Mutex

	mu            sync.Mutex
	name, program string
	meta          raw
	entries       map[string]entry
	// fresh is set once the proxy has asked for the list as it now stands.
	fresh     bool
	publisher *hints.Publisher // nil when closed
}

func newCatalog(name, program string, publisher *hints.Publisher) *catalog {
	return &catalog{name: name, program: program, publisher: publisher, entries: map[string]entry{}, changed: make(chan struct{}, 1)}
}

// setReportedName takes the name that the server reports, unless it has one.
func (c *catalog) setReportedName(reported string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if name := reported[strings.LastIndexByte(reported, '/')+1:]; c.name == "" && name != agent.ServerName && len(name) <= maxName {
		c.name = name
	}
}

// server returns the server's name, which from then on does not change.
func (c *catalog) server() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.name == "" {
		c.name = c.program
	}
	return c.name
}

// keepClientMeta keeps the client's version and capabilities. Where there is no
// handshake, every request must state them, the proxy's own too.
func (c *catalog) keepClientMeta(meta raw) {
	if meta.Get(protocolKey+"protocolVersion") == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.meta = meta.Edit(func(key string, value raw) raw {
		switch strings.TrimPrefix(key, protocolKey) {
		case "protocolVersion", "clientInfo", "clientCapabilities":
			return value
		}
		return nil
	})
}

func (c *catalog) clientMeta() raw {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.meta
}

// learn adds a page of tools, and publishes all hints.
func (c *catalog) learn(page map[string]entry) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) < maxOpen {
		maps.Copy(c.entries, page)
	}
	if c.publisher == nil {
		return nil
	}
	all := make(map[string]models.Hints, len(c.entries))
	for name, e := range c.entries {
		all[name] = *e.hints
	}
	return c.publisher.Publish(c.name, all)
}

// forget drops the hints, since a tool that only read may now write. Not every
// client lists the tools again, so the proxy does.
func (c *catalog) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := len(c.entries) > 0 || c.fresh
	c.entries, c.fresh = map[string]entry{}, false
	if !known || c.publisher == nil {
		return
	}
	c.publisher.Close()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *catalog) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.publisher.Close()
	c.publisher = nil
}

func (c *catalog) find(name string) entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[name]
}

// refresh reports whether the list has to be asked for, and marks it fresh.
func (c *catalog) refresh() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	stale := !c.fresh
	c.fresh = true
	return stale
}

// list learns a page of tools, and returns it without those that are denied.
func (s *session) list(result raw) raw {
	server, page := s.tools.server(), map[string]entry{}
	for _, tool := range result.Get("tools").Members() {
		name, stated := tool.Get("name").Text(), tool.Get("annotations")
		if len(page) < maxOpen {
			page[name] = entry{output: slices.Clone(tool.Get("outputSchema")), hints: hints.Stricter(page[name].hints, models.Hints{
				ReadOnly: stated.Get("readOnlyHint").IsTrue(), Destructive: stated.Get("destructiveHint").IsTrue(), OpenWorld: stated.Get("openWorldHint").IsTrue(),
			})}
		}
	}
	if err := s.tools.learn(page); err != nil {
		s.warn("the hook will take the tools of %s as unknown: %v", server, err)
	}
	return result.At("tools", func(tools raw) raw {
		return tools.Edit(func(_ string, tool raw) raw {
			name := tool.Get("name").Text()
			if s.Guard.Hides(models.Call{Tool: hints.Name(server, name), Cwd: s.Cwd, Hints: page[name].hints}) {
				return nil
			}
			return tool
		})
	})
}

// lookUp finds a tool, also for a client that calls it without having listed it.
func (s *session) lookUp(ctx context.Context, name string) entry {
	known := s.tools.find(name)
	// A server that has just started may change its list again before it is read.
	for tries := 0; known.hints == nil && tries < 3 && ctx.Err() == nil; tries++ {
		// The listing serves other calls too, so this one's cancellation does not end it.
		listed := inBackground(func() { s.listTools(context.WithoutCancel(ctx)) })
		select {
		case <-listed:
		case <-ctx.Done():
		}
		known = s.tools.find(name)
	}
	return known
}

func (s *session) relistOnChange(ctx context.Context) {
	for {
		select {
		case <-s.tools.changed:
			s.listTools(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// listTools asks for every page. They are learned as they come, like the client's.
func (s *session) listTools(ctx context.Context) {
	s.tools.listing.Lock()
	defer s.tools.listing.Unlock()
	if !s.tools.refresh() {
		return
	}
	params := raw("{}")
	for range maxPages {
		cursor := s.ask(ctx, methodList, params).Get("nextCursor")
		if cursor.Text() == "" {
			return
		}
		params = params.With("cursor", cursor)
	}
}
