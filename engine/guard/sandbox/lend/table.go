package lend

const (
	keychain         = "$DBUS_SESSION_BUS_ADDRESS $RUN/bus ~/Library/Keychains "
	gnupg            = "~/.gnupg $GNUPGHOME $RUN/gnupg "
	onePasswordOnMac = "~/Library/Group%20Containers/2BUA8C4S2C.com.1password/t/agent.sock"
	clouds           = "aws gcloud az "
)

// accessByProgram is keyed by the names of the programs that share an entry.
var accessByProgram = map[words]*access{
	"git":                {variables: "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_NAMESPACE GIT_CONFIG*"},
	"ssh scp sftp rsync": {paths: "~/.ssh $SSH_AUTH_SOCK ~/.1password " + onePasswordOnMac, variables: "SSH_AUTH_SOCK"},
	"gh": {
		paths: keychain + "~/.config/gh $CONFIG/gh $GH_CONFIG_DIR", targets: "GH_REPO",
		variables: "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GH_HOST GH_CONFIG_DIR",
		commands: `api attestation auth browse cache gist gpg-key issue label org pr project release repo ruleset rs run
				search secret ssh-key status variable workflow agent-task config`,
	},
	"glab": {
		paths: keychain + "~/.config/glab-cli $CONFIG/glab-cli $GLAB_CONFIG_DIR", targets: "GITLAB_REPO",
		variables: "GITLAB_* GLAB_CONFIG_DIR GL_HOST OAUTH_TOKEN",
		commands: `api auth changelog ci config deploy-key gpg-key incident issue iteration job label milestone mr pipeline
				project release repo schedule securefile snippet ssh-key token user variable`,
	},
	"docker": {
		paths:     "~/.docker $DOCKER_CONFIG $DOCKER_HOST /run/docker.sock /var/run/docker.sock $RUN/docker.sock ~/.colima ~/.orbstack/run",
		variables: "DOCKER_*", with: clouds + "pass", never: "--config",
	},
	"psql pg_dump pg_dumpall pg_restore createdb dropdb": {
		paths: "~/.pgpass ~/.pg_service.conf ~/.postgresql $PGPASSFILE", variables: "PG*",
		targets: "PGDATABASE PGUSER PGSERVICE",
	},
	"mysql mariadb mysqldump mariadb-dump mysqladmin": {
		paths: "~/.my.cnf ~/.mylogin.cnf", variables: "MYSQL_*",
		never: "--defaults* --pa --pag* --plugin* --print* --loose*", seen: "-h --ho* -P --po* -S --so* --default-auth",
	},
	"redis-cli": {variables: "REDISCLI_AUTH", seen: "-h -p -u -s"},
	"aws": {
		paths:     "~/.aws $AWS_CONFIG_FILE $AWS_SHARED_CREDENTIALS_FILE $AWS_WEB_IDENTITY_TOKEN_FILE",
		variables: "AWS_*", targets: "AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION",
		// It takes any start of an option's name that is not ambiguous.
		seen: "--deb* --endp --endpo --endpoi --endpoin --endpoint --endpoint- --endpoint-u* --no-v --no-ve --no-ver --no-veri* --ca --ca-*", walks: true,
	},
	"gcloud gsutil bq": {
		paths:     "~/.config/gcloud $CONFIG/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS",
		variables: "CLOUDSDK_* GOOGLE_*",
		targets:   "CLOUDSDK_CORE_PROJECT CLOUDSDK_ACTIVE_CONFIG_NAME CLOUDSDK_COMPUTE_REGION CLOUDSDK_COMPUTE_ZONE",
		never:     "--flags-file --ssh-flag --scp-flag", seen: "--log-http -D -DD --api --apilog", walks: true,
	},
	"az": {paths: keychain + "~/.azure $AZURE_CONFIG_DIR", variables: "AZURE_*", seen: "--deb* --resource", walks: true},
	"kubectl": {
		paths: "~/.kube $KUBECONFIG", variables: "KUBECONFIG", targets: "AWS_PROFILE", with: clouds,
		never: "--kuberc --exec-command --enable-helm --enable-alpha-plugins --load-restrictor", seen: "-s --server --insecure-skip-tls-verify --certificate-authority --tls-server-name", walks: true,
	},
	"helm": {
		paths: "~/.config/helm $CONFIG/helm ~/Library/Preferences/helm ~/.docker/config.json", variables: "HELM_*",
		targets: "HELM_NAMESPACE HELM_KUBECONTEXT AWS_PROFILE", with: "kubectl " + clouds, walks: true,
		never: "--post-renderer --registry-config --repository-config", seen: "--kube-apiserver --kube-ca-file --kube-insecure* --pass-credentials",
	},
	"terraform tofu": {
		paths: "~/.terraformrc ~/.tofurc ~/.terraform.d", variables: "TF_TOKEN_* TF_CLI_* TF_DATA_DIR ARM_* CLOUDFLARE_* DIGITALOCEAN_* VAULT_*",
		targets: "TF_WORKSPACE TF_VAR_* AWS_PROFILE AWS_REGION", with: "kubectl " + clouds, runsProject: true,
	},
	"npm pnpm yarn": {
		paths:     "~/.npmrc ~/.yarnrc.yml $NPM_CONFIG_USERCONFIG $CONFIG/pnpm",
		variables: "NPM_TOKEN NODE_AUTH_TOKEN YARN_NPM_* NPM_CONFIG_* npm_config_*", runsProject: true,
	},
	"cargo": {
		paths:     "~/.cargo/credentials ~/.cargo/credentials.toml $CARGO_HOME/credentials $CARGO_HOME/credentials.toml",
		variables: "CARGO_REGISTR*", runsProject: true,
	},
	"twine": {paths: keychain + "~/.pypirc", variables: "TWINE_*", never: "--con*", seen: "--repository-*"},
}

// accessOf returns nil for a program that has no credentials to borrow.
func accessOf(program string) *access {
	for programs, k := range accessByProgram {
		if programs.has(program) {
			return k
		}
	}
	return nil
}

// helperAccess is accessOf, and also knows what only jig itself starts.
func helperAccess(name string) *access {
	switch name {
	case "gpg":
		return &access{paths: gnupg}
	case "pass":
		return &access{paths: keychain + gnupg + "~/.password-store $PASSWORD_STORE_DIR", variables: "PASSWORD_STORE_*"}
	case credentialName:
		return &access{
			paths:     "~/.git-credentials $CONFIG/git/credentials $CACHE/git/credential ~/.git-credential-cache ~/.gcm ~/.netrc",
			variables: "GCM_* GIT_*", with: clouds + "gh glab pass",
		}
	}
	return accessOf(name)
}
