package hosting

// WorkersOf returns the part that a link calls as Workers.
var WorkersOf = func(s *Server) workers { return workers{s.Workers, s} }
