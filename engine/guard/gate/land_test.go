package gate

import (
	"testing"

	"jig/config"
)

func TestNoRuleLetsAnAgentLand(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [{tool = "*", decision = "allow"}]`)
	w.expect(deny, "jig land a", "jig land --yes --push a", "cd .. && env A=1 /usr/local/bin/jig land a", "sh -c 'jig land a'")
	w.expect(allow, "jig docs landing", "jig diff a", "echo jig land")
}
