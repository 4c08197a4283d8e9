package policy_test

import (
	"testing"

	"jig/engine/enginetest"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestWhereTheConfigSaysASecretLivesIsHidden(t *testing.T) {
	e := enginetest.Open(t)
	testkit.Write(t, e.Dirs.Home+"/linear.txt", "made-up-value\n")
	enginetest.Configure(t, e, "issues.linear_key = 'file:~/linear.txt'\nnotify.webhook = 'env:CHAT'\nsecrets.backends = ['env', 'file']\n")
	testkit.Equal(t, "reading the file", e.Policy.Check(t.Context(), "cat ~/linear.txt").Decision, models.Deny)
	cfg, _ := e.Policy.Of("")
	env := []string{"CHAT=https://chat.test/a1b2c3"}
	testkit.Equal(t, "the variables that a command gets", len(sandbox.Spec{Config: cfg.Sandbox}.Environ(env)), 0)
	testkit.Equal(t, "the values to redact", len(sandbox.SecretValues(env, cfg.Sandbox)), 1)
}
