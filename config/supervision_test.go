package config

import (
	"strings"
	"testing"
	"time"

	"jig/models"
)

func TestANudgeLimitComesFromTheNearestPlaceThatSetsIt(t *testing.T) {
	cfg := loadGood(t, files{
		UserTOML: "[health]\nsilence_threshold_seconds = 60\nmax = 5\n[health.nudge.idle]\nmax = 0\ncooldown_seconds = 10\n[health.nudge.review]\ncooldown_seconds = 20\n",
		RepoFile: "[health.nudge.ci]\nmax = 9\n[health]\nmax = 2\n",
	})
	for kind, want := range map[models.NudgeType]NudgeLimit{
		models.NudgeCI: {9, time.Minute}, models.NudgeIdle: {2, 10 * time.Second},
		models.NudgeReview: {2, 20 * time.Second}, models.NudgeStuck: {2, time.Minute},
	} {
		if got := cfg.Health.Limit(kind); got != want {
			t.Errorf("%s: got %+v, want %+v", kind, got, want)
		}
	}
	if got := loadGood(t, nil).Health.Limit(models.NudgeCI); got != (NudgeLimit{3, 5 * time.Minute}) {
		t.Errorf("by default: got %+v", got)
	}
	wantProblem(t, Load(lay(t, files{UserTOML: "[health.nudge.idel]\nmax = 1\n"})), "health.nudge.idel: is not a known key; did you mean idle?")
}

func TestARepositoryCannotChooseWhereTokensOrNotificationsGo(t *testing.T) {
	cfg := Load(lay(t, files{RepoFile: `
		github.api_url = "https://example.com"
		issues = { provider = "linear", linear_url = "https://example.com" }
		notify = { exec = ["sh"], webhook = "https://example.com" }`}))
	if cfg.GitHub.APIURL+cfg.Issues.LinearURL+cfg.Notify.Webhook != "" || cfg.Notify.Exec != nil || len(cfg.Problems) != 3 {
		t.Errorf("got %+v", cfg)
	}
}

func TestNoLabelsMeansAnyIssueButNoKeyMeansNone(t *testing.T) {
	if loadGood(t, files{RepoFile: "[issues]\nauto_spawn_labels = []\n"}).Issues.AutoSpawnLabels == nil ||
		loadGood(t, files{RepoFile: "[issues]\n"}).Issues.AutoSpawnLabels != nil {
		t.Error("an empty list and no list read alike")
	}
}

func TestAMistakeNeverSwitchesCleanupOnOrRepeatsASecret(t *testing.T) {
	cfg := Load(lay(t, files{UserTOML: "[github]\nauto_cleanup_merged = 'no'\n[notify]\nwebhook = 'hooks.example.com/SECRET'\n"}))
	if cfg.GitHub.AutoCleanupMerged || len(cfg.Problems) != 2 || strings.Contains(cfg.Problems[1].String(), "SECRET") {
		t.Errorf("got %+v", cfg)
	}
}
