package terms

import (
	"strings"
)

const (
	longestName = 120

	products = " bigquery bitbucket centos chatgpt circleci clickhouse cloudflare cloudfront cloudwatch datadog devops dynamodb elasticsearch " +
		"fastapi freebsd github gitlab graphql intellij iphone ipad javascript jetbrains launchdarkly linkedin macbook macos mariadb " +
		"mongodb mysql nextjs nodejs numpy openai openapi openjdk openssh openssl pagerduty paypal postgresql powershell pytorch rabbitmq " +
		"sharepoint tensorflow typescript vscode webkit websocket whatsapp wordpress youtube zookeeper "
	extensions = " bat c cc cfg conf cpp cs css csv go gradle h html ini jar java js json jsx kt lock log md mod php properties " +
		"proto py rb rs scala sh sql swift tf toml ts tsx txt xml yaml yml com org net io "
	// joiners make ordinary English compounds, such as read-only and follow-up.
	joiners = " ad anti auto aware back based best built case co cross day de double e end first free friendly front full half hand hard " +
		"high hoc key last left level like line long low mid multi new next non old one open party per post pre re read real right safe " +
		"second self semi short side single specific sub term third three time top trade two way well wide write year zero "
)

func isNamePart(c byte) bool { return isAlnum(c) || c == '_' || c == '.' || c == '-' }
func isSymbol(c byte) bool   { return isAlnum(c) || c == '_' }

// Identifiers returns the names in text that only related work would share,
// with repeats: OrderService, retryCount, load_user(), kube-proxy, pool.size=,
// MAX_POOL_SIZE, and a failing status with its path, as in "502 /orders/{id}".
func Identifiers(text string) (names []string) {
	text = readable(text)
	for start, end := range runs(text, isNamePart) {
		token, after := strings.TrimLeft(text[start:end], ".-"), text[end:]
		flag := strings.HasPrefix(text[start:], "-")
		if flag && len(token) > 1 && token[0] == 'D' && isLower(token[1]) {
			token = token[1:] // java -Dname=value
		}
		inPath := start > 0 && text[start-1] == '/' || strings.HasPrefix(after, "/")
		switch name := strings.TrimRight(token, ".-"); {
		case len(name) > longestName || fileName(name) && count(name, isLower) == count(name, isLetter):
		case !inPath && (setting(token, after) || !flag && tool(name)):
			names = append(names, name)
		default:
			names = appendSymbols(names, token, after)
		}
	}
	return appendStatuses(names, text)
}

// withoutDeepFrames keeps the first frames of each stack trace. The rest name
// the framework, and are the same for every fault.
func withoutDeepFrames(text string) string {
	const kept = 3
	var rest strings.Builder
	depth := 0
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "at ") && stackFrame(trimmed) {
			depth++
		} else if trimmed != "" {
			depth = 0
		}
		if depth <= kept {
			rest.WriteString(line)
		}
	}
	return rest.String()
}

func appendSymbols(names []string, token, after string) []string {
	for start, end := range runs(token, isSymbol) {
		name := strings.Trim(token[start:end], "_")
		called := end == len(token) && strings.HasPrefix(after, "(")
		switch underscores := strings.Count(name, "_"); {
		case len(name) < 4 || !isLetter(name[0]) || generated(name):
		case underscores == 0 && camel(name), underscores > 0 && called, underscores > 1 && count(name, isLower) == 0:
			names = append(names, name)
		}
	}
	return names
}

// camel reports whether name is two words or more, which "URLs" and "iOS" are not.
func camel(name string) bool {
	words := 0
	for _, part := range parts(name) {
		if len(part) > 1 {
			words++
		}
	}
	return words > 1 && count(name, isLower) > 1 && count(name[1:], isUpper) > 0 && !among(products, strings.ToLower(name))
}

func generated(name string) bool {
	for start, end := range runs(name, isAlnum) {
		if random(name[start:end]) {
			return true
		}
	}
	return false
}

func fileName(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot > 0 && among(extensions, name[dot+1:])
}

// setting reports whether token is a dotted key that is being given a value.
func setting(token, after string) bool {
	dot := strings.LastIndexByte(token, '.')
	if dot < 2 || dot == len(token)-1 || !isLower(token[0]) || !isLower(token[dot+1]) || generated(token) {
		return false
	}
	after = strings.TrimLeft(Head(after, 4), "\"'` ")
	port := len(after) > 1 && after[0] == ':' && isDigit(after[1])
	return strings.HasPrefix(after, "=") || strings.HasPrefix(after, ":") && !port
}

// tool reports whether name is hyphenated as a program is, and not as English.
func tool(name string) bool {
	if !strings.Contains(name, "-") || len(name) > 40 || strings.ContainsAny(name, "._") || count(name, isUpper) > 0 {
		return false
	}
	for part := range strings.SplitSeq(name, "-") {
		inflected := len(part) > 5 && (strings.HasSuffix(part, "ed") || strings.HasSuffix(part, "ing") || strings.HasSuffix(part, "ly"))
		if part == "" || !isLower(part[0]) || random(part) || inflected || stop(part) || among(joiners, part) {
			return false
		}
	}
	return true
}
