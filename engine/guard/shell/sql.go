package shell

import (
	"slices"
	"strings"
)

const (
	sqlQueries list = "select with show explain describe desc table values use begin commit rollback"
	// sqlChanges make a statement a write wherever they stand: in a WITH, after
	// EXPLAIN ANALYZE, or as a function with an effect.
	sqlChanges list = `insert update delete merge into drop alter truncate grant revoke call execute exec copy
		nextval setval set_config pg_terminate_backend pg_cancel_backend pg_reload_conf pg_promote
		pg_drop_replication_slot lo_import lo_export lo_unlink dblink dblink_exec writefile load_extension`
	// clientQueries are the commands of psql and sqlite3 that only show things.
	clientQueries = `\d*|\l|\l+|\list|\x|\z|\c|\conninfo|\timing|\pset|\q|\sf|\sv|\echo|` +
		`.tables|.schema|.indexes|.databases|.dump|.headers|.header|.mode|.width|.quit|.exit`
)

// isReadOnlySQL reports whether every statement in text is sure to be a query.
// Whatever dialects read differently counts as a write.
func isReadOnlySQL(text string) bool {
	code, ok := withoutLiterals(text)
	if !ok || computed(code) {
		return false
	}
	var sql strings.Builder
	for line := range strings.Lines(code) {
		fields := strings.Fields(line)
		if len(fields) == 0 || !strings.ContainsAny(fields[0][:1], `\.`) {
			sql.WriteString(line)
		} else if !matchesAny(clientQueries, strings.TrimSuffix(fields[0], ";")) || strings.Count(line, `\`) > 1 {
			return false
		} else if _, rest, more := strings.Cut(line, ";"); more {
			sql.WriteString(";" + rest)
		}
	}
	for statement := range strings.SplitSeq(strings.ToLower(sql.String()), ";") {
		if !isQuery(strings.TrimSuffix(strings.TrimSpace(statement), `\g`)) {
			return false
		}
	}
	return true
}

func isQuery(statement string) bool {
	words := strings.FieldsFunc(statement, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	switch {
	case strings.Contains(statement, `\`):
		return false
	case len(words) == 0:
		return true
	case words[0] == "pragma":
		return !strings.Contains(statement, "=")
	case words[0] != "show" && slices.Contains(words, "create"):
		return false
	}
	return sqlQueries.has(words[0]) && !slices.ContainsFunc(words, sqlChanges.has)
}

// withoutLiterals blanks the strings, quoted names and comments in SQL.
func withoutLiterals(text string) (code string, ok bool) {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		var opener, closer string
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "/*!"), strings.HasPrefix(rest, "$$"), rest[0] == '#':
			return "", false
		case strings.HasPrefix(rest, "/*"):
			opener, closer = "/*", "*/"
		case strings.HasPrefix(rest, "-- "):
			opener, closer = "--", "\n"
		case rest[0] == '\'' || rest[0] == '"' || rest[0] == '`':
			opener, closer = rest[:1], rest[:1]
		default:
			b.WriteByte(rest[0])
			continue
		}
		inside, _, closed := strings.Cut(text[i+len(opener):], closer)
		if !closed && closer != "\n" || strings.HasSuffix(inside, `\`) {
			return "", false
		}
		b.WriteByte(' ')
		if closer == "\n" {
			b.WriteByte('\n')
		}
		i += len(opener) + len(inside) + len(closer) - 1
	}
	return b.String(), true
}
