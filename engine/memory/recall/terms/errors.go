package terms

import (
	"iter"
	"slices"
	"strings"
)

const (
	// MaxErrorLine is the most characters in a normalised error line.
	MaxErrorLine = 160
	// longestLine is how much of a line is read.
	longestLine = 2000

	levels   = " ERROR FATAL SEVERE CRITICAL PANIC "
	calendar = " Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec AM PM UTC GMT "
)

// ErrorLines returns the lines of text that report an error, with repeats. They
// are normalised, so that one fault reads the same each time it happens.
func ErrorLines(text string) (found []string) {
	for _, line := range errorLines(text) {
		found = append(found, Shorten(line, MaxErrorLine))
	}
	return found
}

// FirstError returns the first line of text that reports an error, as written, or "".
func FirstError(text string) string {
	for line := range reports(text) {
		return line
	}
	return ""
}

func errorLines(text string) (found []string) {
	for line := range reports(text) {
		found = append(found, normalise(line))
	}
	return found
}

func reports(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.FieldsFuncSeq(uncoloured(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
			if line = strings.TrimSpace(Head(line, longestLine)); reportsError(line) && !stackFrame(line) && !yield(line) {
				return
			}
		}
	}
}

func reportsError(line string) bool {
	for start, end := range runs(line, isAlnum) {
		word, after := line[start:end], line[end:]
		switch lower := strings.ToLower(word); lower {
		case "error", "fatal", "severe", "critical", "panic", "exception":
			// Compilers, git and Go write "error:" in lower case.
			if count(word, isLower) == 0 || strings.HasPrefix(after, ":") || strings.HasPrefix(after, "[") {
				return true
			}
		case "failed":
			if !strings.HasSuffix(" "+line[max(0, start-3):start], " 0 ") {
				return true
			}
		case "caused", "timed", "connection", "permission":
			phrase := lower + strings.ToLower(Head(after, 8))
			if strings.HasPrefix(line[start:], "Caused by") || strings.HasPrefix(phrase, "timed out") || phrase == "connection refused" || strings.HasPrefix(phrase, "permission denied") {
				return true
			}
		default:
			if isUpper(word[0]) && (strings.HasSuffix(word, "Exception") || strings.HasSuffix(word, "Error")) {
				return true
			}
		}
	}
	return false
}

// stackFrame knows the frames of the JVM, .NET, Node, Python, Ruby, Go and gdb.
func stackFrame(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	second, _, _ := strings.Cut(rest, " ")
	switch {
	case first == "at":
		return strings.ContainsAny(second, "(/") || strings.Contains(second, ".") || strings.HasSuffix(rest, ")")
	case first == "File":
		return strings.HasPrefix(rest, `"`)
	case first == "from":
		return strings.HasSuffix(second, ":in")
	case strings.HasPrefix(first, "#"):
		return all(first[1:], isDigit) && strings.HasPrefix(strings.TrimSpace(rest), "0x")
	}
	call := strings.Contains(first, ".") && strings.Contains(first, "(") && strings.HasSuffix(line, ")") && !strings.Contains(line, ": ")
	return call || strings.HasPrefix(second, "+0x")
}

// normalise drops timestamps and thread names, and puts <n> and <id> for
// numbers and ids. Doing it again changes nothing.
func normalise(line string) string {
	fields := strings.Fields(Clean(withoutThreads(line)))
	var kept []string
	for i, field := range fields {
		if !timestamp(field) && !partOfDate(fields, i) {
			kept = append(kept, placeholders(field))
		}
	}
	return strings.TrimLeft(strings.Join(kept, " "), "-*>|: ")
}

// withoutThreads drops `in thread "main"`, and bracketed tags other than levels.
func withoutThreads(line string) string {
	for _, quote := range []string{`"`, `'`} {
		if before, rest, ok := strings.Cut(line, "thread "+quote); ok {
			_, after, _ := strings.Cut(rest, quote)
			line = before + "thread" + after
		}
	}
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(line, "[")
		tag, after, closed := strings.Cut(rest, "]")
		if !closed {
			return kept.String() + line
		}
		kept.WriteString(before)
		lower := strings.ToLower(tag)
		thread := lower == "main" || strings.Contains(lower, "thread") || strings.Contains(lower, "worker") || count(tag, isDigit) > 0
		if !thread || reportsError(tag) || strings.HasSuffix(before, "error") {
			kept.WriteString("[" + tag + "]")
		}
		line = after
	}
}

// timestamp reports whether a field is a date, a time of day or both.
func timestamp(field string) bool {
	if _, value, ok := strings.Cut(field, "="); ok {
		field = value
	}
	field = strings.Trim(field, `[]()",:`)
	if len(field) < 5 || !isDigit(field[0]) || strings.Trim(field, "0123456789-/:.,+TZ") != "" {
		return false
	}
	clock := strings.IndexByte(field, ':')
	return clock == 1 || clock == 2 || strings.Count(field, "-") >= 2 || strings.Count(field, "/") == 2
}

// partOfDate reports whether fields[i] is a word or number of "Mar 3 14:00:00 UTC".
func partOfDate(fields []string, i int) bool {
	field := strings.TrimSuffix(fields[i], ",")
	day := all(field, isDigit) && i > 0 && among(calendar, fields[i-1])
	return (day || among(calendar, field)) && slices.ContainsFunc(fields[max(0, i-2):min(len(fields), i+5)], timestamp)
}

func placeholders(field string) string {
	var out strings.Builder
	done := 0
	for start, end := range runs(field, isAlnum) {
		if start < done {
			continue
		}
		out.WriteString(field[done:start])
		token := field[start:end]
		switch digits := count(token, isDigit); {
		case uuid(field[start:]):
			token, end = "<id>", start+uuidSize
		case random(token) || strings.HasPrefix(token, "0x"):
			token = "<id>"
		case digits == 0, isUpper(token[0]) && digits < 6, isLower(token[0]) && digits == 1 && len(token) < 5:
			// The digits of S3Client, TS2345 and utf8 are part of the name.
		default:
			token = numbersOut(token)
		}
		out.WriteString(token)
		done = end
	}
	return out.String() + field[done:]
}

func numbersOut(token string) (out string) {
	done := 0
	for start, end := range runs(token, isDigit) {
		out, done = out+token[done:start]+"<n>", end
	}
	return out + token[done:]
}
