package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// seatbeltBase closes the ways to have another process act for a command. In a
// profile the last rule that matches wins.
const seatbeltBase = `(version 1)
(allow default)
(deny appleevent-send lsopen job-creation mach-priv-task-port)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny mach-lookup (global-name "com.apple.coreservices.launchservicesd" "com.apple.coreservices.appleevents" "com.apple.pasteboard.1"))
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$"))
(deny file-read-data file-ioctl (regex #"^/dev/ttys[0-9]+$"))
(allow file-read-data file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

const seatbeltKeychain = `(deny mach-lookup (global-name "com.apple.SecurityServer" "com.apple.securityd.xpc"))
`

// seatbeltLoopback leaves all of loopback open, since a profile cannot tell a
// test's own server from the machine's.
const seatbeltLoopback = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-outbound (remote unix-socket (literal "/private/var/run/mDNSResponder")))
(deny network-inbound (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
`

// profile is a Seatbelt profile. Paths go in parameters, never in its text.
type profile struct {
	text   strings.Builder
	params []string
}

// path returns a filter for a path, where how is "literal" or "subpath".
func (p *profile) path(how, path string) string {
	name := "P" + strconv.Itoa(len(p.params)/2)
	p.params = append(p.params, "-D", name+"="+path)
	return fmt.Sprintf("(%s (param %q))", how, name)
}

func (p *profile) addf(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

// seatbelt returns sandbox-exec's arguments for a layout. Unlike a mount, a
// rule also holds for a path that does not exist yet.
func (l *layout) seatbelt() []string {
	var p profile
	p.text.WriteString(seatbeltBase)
	if len(l.Reveal) == 0 {
		p.text.WriteString(seatbeltKeychain)
	}
	if l.confinesNetwork() {
		p.text.WriteString(seatbeltLoopback)
	}
	var pins []string
	for _, r := range l.rules {
		where := p.path("subpath", r.path)
		switch {
		case r.kind.hidden() && r.standIn != r.path, r.kind == filtered:
			p.addf("(deny file-read-data file-read-xattr file-write* file-link %s)", where)
			p.addf("(deny network-outbound (remote unix-socket %s))", where)
			// Yarn 1 also reads each .npmrc above the worktree, and stops at one that it can see but not open.
			if r.standIn != "" && strings.HasSuffix(r.path, "npmrc") && slices.ContainsFunc(l.pointers, func(entry string) bool { return strings.HasSuffix(entry, "="+r.standIn) }) {
				p.addf("(deny file-read-metadata file-test-existence %s)", where)
			}
		case r.kind.writable():
			p.addf("(allow file-write* file-link %s)", where)
		default:
			p.addf("(deny file-write* file-link %s)", where)
		}
		if r.outer.hidden() {
			p.addf("(allow file-read-data file-read-xattr %s)", where)
			p.addf("(allow network-outbound (remote unix-socket %s))", where)
		}
		for dir := filepath.Dir(r.path); !r.absent && r.outer.writable() && dir != "/"; dir = filepath.Dir(dir) {
			pins = append(pins, dir)
		}
	}
	for _, met := range l.links {
		pins = append(pins, met.Path)
	}
	for _, path := range sortedSet(pins) {
		p.addf("(deny file-write-unlink %s)", p.path("literal", path))
	}
	return append(p.params, "-p", p.text.String())
}

// seatbeltEnv makes up for what a profile cannot do.
func (l *layout) seatbeltEnv(env environment) []string {
	more := slices.Clone(l.pointers)
	if l.confinesNetwork() { // localhost does not match the ::ffff:127.0.0.1 that Java would dial
		more = append(more, "JAVA_TOOL_OPTIONS="+strings.TrimSpace(env.get("JAVA_TOOL_OPTIONS")+" -Djava.net.preferIPv4Stack=true"))
	}
	return WithEnv(env, more)
}
