package secret

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"

	"jig/engine/sys/proc"
)

// itemNotFound is the exit code of macOS's security for errSecItemNotFound.
const itemNotFound = 44

func (r Resolver) onMac() bool { return cmp.Or(r.goos, runtime.GOOS) == "darwin" }

// keychain returns the command that finds an item. On macOS it prints the value only with -w.
func (r Resolver) keychain(name string) (proc.Cmd, Finding) {
	cut := strings.LastIndexByte(name, '/')
	service, account := name[:cut], name[cut+1:]
	if r.onMac() {
		return proc.Cmd{Argv: []string{"security", "find-generic-password", "-s", service, "-a", account}},
			r.installed("security", "put /usr/bin in PATH")
	}
	return proc.Cmd{Argv: []string{"secret-tool", "lookup", "service", service, "account", account}, Env: promptEnv()},
		r.installed("secret-tool", "install secret-tool (libsecret-tools)")
}

func (r Resolver) keychainFailure(res proc.Result) Finding {
	const detail = "the keychain has no such item"
	switch {
	case r.onMac() && res.Code == itemNotFound:
		return missing(detail, "add it with `security add-generic-password -s SERVICE -a ACCOUNT -w`")
	case !r.onMac() && res.Code == 1 && len(res.Stderr) == 0:
		return missing(detail+", or stayed locked", "add it with `secret-tool store --label=jig service SERVICE account ACCOUNT`")
	}
	return Finding{Locked, "the keychain is locked or out of reach", "unlock it in your desktop session"}
}

func (r Resolver) readKeychain(ctx context.Context, name string) (string, error) {
	c, f := r.keychain(name)
	if f.State != Found {
		return "", f
	}
	if r.onMac() {
		c.Argv = append(c.Argv, "-w")
	}
	res, err := r.run(ctx, c)
	switch {
	case err != nil:
		return "", r.keychainFailure(res)
	case res.Truncated:
		return "", tooLong("the keychain item", maxFile)
	}
	return res.Text(), nil
}

func (r Resolver) checkKeychain(ctx context.Context, name string) Finding {
	c, f := r.keychain(name)
	switch {
	case f.State != Found:
		return f
	case !r.onMac():
		return Finding{State: NotChecked, Detail: "secret-tool cannot look for an item without reading it"}
	}
	if res, err := r.run(ctx, c); err != nil {
		return r.keychainFailure(res)
	}
	return f
}

const installOp = "install the 1Password CLI"

var errSignedOut = Finding{Locked, "1Password is locked or signed out", "unlock the app, or run `op signin`"}

var errNotInVault = missing("1Password has no such vault, item or field", "copy the secret reference from the item again")

func (r Resolver) op(ctx context.Context, limit int, args ...string) (proc.Result, error) {
	env := promptEnv()
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, "OP_") {
			env = append(env, entry)
		}
	}
	return r.run(ctx, proc.Cmd{Argv: append([]string{"op"}, args...), Env: env, Limit: limit})
}

// opFailure goes by op's words, since it has one exit code for everything.
func opFailure(res proc.Result) Finding {
	for _, phrase := range []string{"isn't a vault", "isn't an item", "does not have a field", "could not find"} {
		if strings.Contains(string(res.Stderr), phrase) {
			return errNotInVault
		}
	}
	return errSignedOut
}

func (r Resolver) readOp(ctx context.Context, name string) (string, error) {
	if f := r.installed("op", installOp); f.State != Found {
		return "", f
	}
	res, err := r.op(ctx, maxFile, "read", "--no-newline", "op:"+name)
	switch {
	case err != nil:
		return "", opFailure(res)
	case res.Truncated:
		return "", tooLong("the 1Password field", maxFile)
	}
	return res.Text(), nil
}

// checkOp finds the item in its vault's list, which has no fields. It asks
// whoami first, since any other command would prompt.
func (r Resolver) checkOp(ctx context.Context, name string) Finding {
	if f := r.installed("op", installOp); f.State != Found {
		return f
	}
	if _, err := r.op(ctx, maxFile, "whoami"); err != nil {
		return errSignedOut
	}
	path := strings.Split(strings.TrimPrefix(name, "//"), "/")
	res, err := r.op(ctx, proc.DefaultLimit, "item", "list", "--vault", path[0], "--format", "json")
	if err != nil {
		return opFailure(res)
	}
	type item struct{ ID, Title string }
	var items []item
	switch {
	case json.Unmarshal(res.Stdout, &items) != nil:
		return Finding{State: NotChecked, Detail: "op's list of items could not be read"}
	case !slices.ContainsFunc(items, func(i item) bool { return i.ID == path[1] || strings.EqualFold(i.Title, path[1]) }):
		return errNotInVault
	}
	return Finding{State: Found, Detail: "the item exists; its fields were not read"}
}
