package sandbox

import (
	"slices"
	"strings"
	"testing"

	"jig/config"
)

func TestTheEnvironmentLosesItsSecrets(t *testing.T) {
	s := Spec{PassEnv: []string{"GH_TOKEN"}, Config: config.Sandbox{Env: config.SandboxEnv{Keep: []string{"AWS_REGION", "TEST_*"}, Remove: []string{"TEST_LIVE*", "CORP"}}}}
	kept := []string{
		"PATH=/bin", "PWD=/a", "OLDPWD=/b", "GH_TOKEN=x", "AWS_REGION=eu", "TEST_TOKEN=x", "GIT_CONFIG_KEY_0=user.name", "KEYBOARD=us",
		"REMOTE=ssh://git@host/a", "REGISTRY=https://host:8443/@scope/a", "MAIL=a@b",
	}
	gone := []string{
		"npm_token=x", "MY_SECRET=x", "PGPASSWORD=x", "OPENAI_API_KEY=x", "AWS_PROFILE=x", "GITHUB_USER=x", "MYSQL_PWD=x", "SENTRY_DSN=x",
		"SLACK_WEBHOOK=x", "ADO_PAT=x", "DB=postgres://app:p#w/d@db/a", "CACHE=redis://:pw@cache", "TEST_LIVE_URL=x", "CORP=x", "SSH_AUTH_SOCK=/s",
	}
	if got := s.Environ(slices.Concat(gone, kept)); !slices.Equal(got, kept) {
		t.Errorf("kept %q", got)
	}
}

func TestOnlyDistinctiveValuesAreScrubbed(t *testing.T) {
	got := SecretValues([]string{
		"API_TOKEN=t0k3n-value", "SAME_TOKEN=t0k3n-value", "DB=postgres://app:s3cret%21pw@db/a", "DEV=postgres://postgres:postgres@db", "PASSWORD=correcthorsebatterystaple",
		"AWS_REGION=ap-southeast-2", "GH_HOST=github.example.com", "POSTGRES_PASSWORD=postgres", "MAX_TOKENS=10000000", "SHORT_KEY=a1",
		"GOOGLE_APPLICATION_CREDENTIALS=/home/a/key.json", "TOKEN_URL=https://example.com/oauth2", "KEPT_TOKEN=k3pt-value", "HOME=/home/someone",
	}, config.Sandbox{Env: config.SandboxEnv{Keep: []string{"KEPT_TOKEN"}}})
	same(t, strings.Join(got, " "), "postgres://app:s3cret%21pw@db/a postgres://postgres:postgres@db correcthorsebatterystaple s3cret%21pw t0k3n-value s3cret!pw")
}
