package gemini

import (
	"jig/engine/agent"
	"jig/models"
)

// Read implements agent.Agent.
func (Agent) Read(models.Screen) agent.Reading { return agent.Reading{} }
