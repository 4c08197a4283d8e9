package mcp

// A task is a call that answers at once and has its result fetched later. That
// result is cleaned as the call's. For a task that began before this proxy
// did, jig cannot tell whether it must be masked.

const unknownTask = "jig withheld this result: its task was not started in this session. Call the tool again."

func (s *session) owner(task string) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tasks.calls[task]
}

func (s *session) taskResult(task string, result raw) raw {
	c := s.owner(task)
	if c == nil || !result.IsObject() {
		return failed(nil, unknownTask)
	}
	defer c.done(result.Get("isError").IsTrue())
	return c.result(result)
}

// task cleans a task's status, which may hold its outcome.
func (s *session) task(status raw) raw {
	id := status.Get("taskId").Text()
	c := s.owner(id)
	if state := status.Get("status").Text(); state == "failed" || state == "cancelled" {
		defer c.done(true)
	}
	return status.Edit(func(key string, value raw) raw {
		switch {
		case key == "result":
			return s.taskResult(id, value)
		case key != "statusMessage" && key != "error":
			return value
		case c == nil:
			return nil
		case key == "error":
			return c.cleanError(value)
		}
		return c.cleanProgress(value)
	})
}
