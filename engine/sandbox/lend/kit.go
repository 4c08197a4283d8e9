package lend

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// words is a list with white space between its items. An item that ends in a
// star stands for all that start like it.
type words string

func (w words) all() []string { return strings.Fields(string(w)) }

func (w words) has(word string) bool {
	for item := range strings.FieldsSeq(string(w)) {
		if prefix, open := strings.CutSuffix(item, "*"); item == word || open && strings.HasPrefix(word, prefix) {
			return true
		}
	}
	return false
}

// kit is what one program may borrow, and on what terms.
type kit struct {
	// paths are absolute, or start with ~, with $CONFIG, $CACHE or $RUN for an
	// XDG folder, or with a variable of the wrapper's.
	paths words
	// caches are those that it may write too, even if no person saw the call.
	caches words
	// variables are kept from the wrapper. If the line changes one, the program
	// gets no loan, since it would act somewhere else than the line means.
	variables words
	// targets are the variables that the line may set, if it shows their values.
	targets words
	// with names the kits of the helpers that the program logs in through.
	with words
	// commands, if set, are the only first operands that get a loan.
	commands words
	// never are options that run a program or swap the config. seen are those
	// that can print a credential or send it elsewhere.
	never, seen words
	// runsProject is set if it cannot help running the project's code.
	runsProject bool
	// walks is set if it follows links below a folder that it is given.
	walks bool
}

const (
	keychain = "$DBUS_SESSION_BUS_ADDRESS $RUN/bus ~/Library/Keychains "
	gnupg    = "~/.gnupg $GNUPGHOME $RUN/gnupg "
	clouds   = "aws gcloud az "
)

// kitOf returns nil for a program that has no credentials to borrow.
func kitOf(program string) *kit {
	switch program {
	case "git":
		return &kit{variables: "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_NAMESPACE GIT_CONFIG*"}
	case "ssh", "scp", "sftp", "rsync":
		return &kit{paths: "$SSH_AUTH_SOCK ~/.1password", caches: "~/.ssh", variables: "SSH_AUTH_SOCK"}
	case "gh":
		return &kit{
			paths: keychain + "~/.config/gh $CONFIG/gh $GH_CONFIG_DIR", targets: "GH_REPO",
			variables: "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GH_HOST GH_CONFIG_DIR",
			commands: `api attestation auth browse cache gist gpg-key issue label org pr project release repo ruleset rs run
				search secret ssh-key status variable workflow agent-task config`,
		}
	case "glab":
		return &kit{
			paths: keychain, caches: "~/.config/glab-cli $CONFIG/glab-cli $GLAB_CONFIG_DIR", targets: "GITLAB_REPO",
			variables: "GITLAB_* GLAB_CONFIG_DIR GL_HOST OAUTH_TOKEN",
			commands: `api auth changelog ci config deploy-key gpg-key incident issue iteration job label milestone mr pipeline
				project release repo schedule securefile snippet ssh-key token user variable`,
		}
	case "docker":
		return &kit{
			paths:     "~/.docker $DOCKER_CONFIG $DOCKER_HOST /run/docker.sock /var/run/docker.sock $RUN/docker.sock ~/.colima ~/.orbstack/run",
			variables: "DOCKER_*", with: clouds + "pass", never: "--config",
		}
	case "psql", "pg_dump", "pg_dumpall", "pg_restore", "createdb", "dropdb":
		return &kit{
			paths: "~/.pgpass ~/.pg_service.conf ~/.postgresql $PGPASSFILE", variables: "PG*",
			targets: "PGDATABASE PGUSER PGSERVICE",
		}
	case "mysql", "mariadb", "mysqldump", "mariadb-dump", "mysqladmin":
		return &kit{
			paths: "~/.my.cnf ~/.mylogin.cnf", variables: "MYSQL_*",
			never: "--defaults* --pa --pag* --plugin* --print* --loose*", seen: "-h --ho* -P --po* -S --so* --default-auth",
		}
	case "redis-cli":
		return &kit{variables: "REDISCLI_AUTH", seen: "-h -p -u -s"}
	}
	if k := cloudKit(program); k != nil {
		return k
	}
	return publisherKit(program)
}

func cloudKit(program string) *kit {
	const server = " --insecure-skip-tls-verify --certificate-authority --tls-server-name"
	switch program {
	case "aws":
		return &kit{
			paths:     "~/.aws $AWS_CONFIG_FILE $AWS_SHARED_CREDENTIALS_FILE $AWS_WEB_IDENTITY_TOKEN_FILE",
			caches:    "~/.aws/sso ~/.aws/cli ~/.aws/login",
			variables: "AWS_*", targets: "AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION",
			// It takes any start of an option's name that is not ambiguous.
			seen: "--deb* --endp --endpo --endpoi --endpoin --endpoint --endpoint- --endpoint-u* --no-v --no-ve --no-ver --no-veri* --ca --ca-*", walks: true,
		}
	case "gcloud", "gsutil", "bq":
		return &kit{
			caches: "~/.config/gcloud $CONFIG/gcloud $CLOUDSDK_CONFIG", paths: "$GOOGLE_APPLICATION_CREDENTIALS",
			variables: "CLOUDSDK_* GOOGLE_*",
			targets:   "CLOUDSDK_CORE_PROJECT CLOUDSDK_ACTIVE_CONFIG_NAME CLOUDSDK_COMPUTE_REGION CLOUDSDK_COMPUTE_ZONE",
			never:     "--flags-file --ssh-flag --scp-flag", seen: "--log-http -D -DD --api --apilog", walks: true,
		}
	case "az":
		return &kit{paths: keychain, caches: "~/.azure $AZURE_CONFIG_DIR", variables: "AZURE_*", seen: "--deb* --resource", walks: true}
	case "kubectl":
		return &kit{
			paths: "~/.kube $KUBECONFIG", caches: "~/.kube/cache", variables: "KUBECONFIG", targets: "AWS_PROFILE", with: clouds,
			never: "--kuberc --exec-command --enable-helm --enable-alpha-plugins --load-restrictor", seen: "-s --server" + server, walks: true,
		}
	case "helm":
		return &kit{
			paths: "~/.config/helm $CONFIG/helm ~/Library/Preferences/helm ~/.docker/config.json", variables: "HELM_*",
			targets: "HELM_NAMESPACE HELM_KUBECONTEXT AWS_PROFILE", with: "kubectl " + clouds, walks: true,
			never: "--post-renderer --registry-config --repository-config", seen: "--kube-apiserver --kube-ca-file --kube-insecure* --pass-credentials",
		}
	case "terraform", "tofu":
		return &kit{
			paths: "~/.terraformrc ~/.tofurc ~/.terraform.d", variables: "TF_TOKEN_* TF_CLI_* TF_DATA_DIR ARM_* CLOUDFLARE_* DIGITALOCEAN_* VAULT_*",
			targets: "TF_WORKSPACE TF_VAR_* AWS_PROFILE AWS_REGION", with: "kubectl " + clouds, runsProject: true,
		}
	}
	return nil
}

func publisherKit(program string) *kit {
	switch program {
	case "npm", "pnpm", "yarn":
		return &kit{
			paths:     "~/.npmrc ~/.yarnrc.yml $NPM_CONFIG_USERCONFIG $CONFIG/pnpm",
			variables: "NPM_TOKEN NODE_AUTH_TOKEN YARN_NPM_* NPM_CONFIG_* npm_config_*", runsProject: true,
		}
	case "cargo":
		return &kit{
			paths:     "~/.cargo/credentials ~/.cargo/credentials.toml $CARGO_HOME/credentials $CARGO_HOME/credentials.toml",
			variables: "CARGO_REGISTR*", runsProject: true,
		}
	case "twine":
		return &kit{paths: keychain + "~/.pypirc", variables: "TWINE_*", never: "--con*", seen: "--repository-*"}
	}
	return nil
}

// helperKit is kitOf, and also knows what only jig itself starts.
func helperKit(name string) *kit {
	switch name {
	case "gpg":
		return &kit{caches: gnupg}
	case "pass":
		return &kit{paths: keychain + "~/.password-store $PASSWORD_STORE_DIR", caches: gnupg, variables: "PASSWORD_STORE_*"}
	case credentialName:
		return &kit{
			caches: "~/.git-credentials $CONFIG/git/credentials $CACHE/git/credential ~/.git-credential-cache ~/.gcm", paths: "~/.netrc",
			variables: "GCM_* GIT_*", with: clouds + "gh glab pass",
		}
	}
	return kitOf(name)
}

// whole returns the kit with those of its helpers folded in.
func (k kit) whole() kit {
	for _, name := range k.with.all() {
		helper := helperKit(name)
		k.paths += " " + helper.paths
		k.caches += " " + helper.caches
		k.variables += " " + helper.variables
	}
	return k
}

// revealed returns the kit's paths on this machine.
func (k kit) revealed(home string, env []string) []string {
	k = k.whole()
	return locate(k.paths+" "+k.caches, home, env)
}

func locate(list words, home string, env []string) (paths []string) {
	usual := map[string][2]string{
		"CONFIG": {"XDG_CONFIG_HOME", home + "/.config"}, "CACHE": {"XDG_CACHE_HOME", home + "/.cache"}, "RUN": {"XDG_RUNTIME_DIR"},
	}
	for _, path := range list.all() {
		first, rest, _ := strings.Cut(path, "/")
		name := strings.TrimPrefix(first, "$")
		roots := filepath.SplitList(socketPath(getenv(env, name)))
		if xdg, ok := usual[name]; ok {
			roots = []string{getenv(env, xdg[0]), xdg[1]}
		} else if first == "~" {
			roots = []string{home}
		} else if first == "" {
			roots = []string{"/"}
		}
		for _, root := range roots {
			// A variable that names home would reveal everything.
			if path := filepath.Join(root, rest); filepath.IsAbs(root) && !within(home, path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// socketPath takes the path out of an address of Docker's or D-Bus's.
func socketPath(value string) string {
	if path, ok := strings.CutPrefix(value, "unix:path="); ok {
		path, _, _ = strings.Cut(path, ",")
		return path
	}
	return strings.TrimPrefix(value, "unix://")
}

// targetsOf returns the targets that the line has set.
func (k kit) targetsOf(line, wrapper []string) (targets []string, err error) {
	variables := k.whole().variables
	for _, entry := range line {
		switch name, value, _ := strings.Cut(entry, "="); {
		case value == getenv(wrapper, name), isHarmless(name, value), name == "AWS_PAGER", name == "SSH_AUTH_SOCK":
		case k.targets.has(name):
			targets = append(targets, entry)
		case variables.has(name):
			return nil, fmt.Errorf("the line sets %s, so it ran as the line has it; leave that out to use the user's login", name)
		}
	}
	return targets, nil
}

// isHarmless reports whether a lent program takes a variable from the line.
func isHarmless(name, value string) bool {
	if words("GIT_TRACE GIT_TRACE_PERFORMANCE").has(name) {
		// Any other value is a file to write.
		return words("0 1 2 true false").has(value)
	}
	const harmless words = `NO_COLOR CLICOLOR CLICOLOR_FORCE FORCE_COLOR COLUMNS CI GH_FORCE_TTY AWS_DEFAULT_OUTPUT GIT_AUTHOR_*
		GIT_COMMITTER_* GIT_LFS_SKIP_SMUDGE PGCONNECT_TIMEOUT PGAPPNAME TF_IN_AUTOMATION TF_INPUT`
	return harmless.has(name)
}

func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}
