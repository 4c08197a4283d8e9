package mask

import (
	"encoding/base64"
	"strings"
)

// token is a provider's format: a prefix, then at least so many body characters.
type token struct {
	prefix, kind string
	body         func(byte) bool
	least        int
	shape        shape
}

type shape uint8

const (
	// distinct needs no more than its prefix and length.
	distinct shape = iota
	// exact has no more characters than the least.
	exact
	// common has a prefix that names have too, so its body must look random.
	common
)

func isCapital(b byte) bool { return isUpper(b) || isDigit(b) }
func isSnake(b byte) bool   { return isAlnum(b) || b == '_' }
func isPath(b byte) bool    { return isAlnum(b) || b == '/' }

var tokens = [...]token{
	{"ghp_", "github", isAlnum, 30, distinct}, {"gho_", "github", isAlnum, 30, distinct},
	{"ghu_", "github", isAlnum, 30, distinct}, {"ghs_", "github", isAlnum, 30, distinct},
	{"ghr_", "github", isAlnum, 30, distinct}, {"github_pat_", "github", isSnake, 40, distinct},
	{"glpat-", "gitlab", isDotted, 20, distinct}, {"glptt-", "gitlab", isDotted, 20, distinct},
	{"gldt-", "gitlab", isDotted, 20, distinct}, {"glrt-", "gitlab", isDotted, 20, distinct},
	{"gloas-", "gitlab", isDotted, 20, distinct}, {"glcbt-", "gitlab", isDotted, 20, distinct},
	{"xoxb-", "slack", isWord, 20, distinct}, {"xoxp-", "slack", isWord, 20, distinct},
	{"xoxa-", "slack", isWord, 20, distinct}, {"xoxr-", "slack", isWord, 20, distinct},
	{"xoxs-", "slack", isWord, 20, distinct}, {"xoxe-", "slack", isWord, 20, distinct},
	{"xoxc-", "slack", isWord, 20, distinct}, {"xapp-", "slack", isWord, 20, common},
	{"hooks.slack.com/services/", "slack", isPath, 40, distinct},
	{"AKIA", "aws", isCapital, 16, exact}, {"ASIA", "aws", isCapital, 16, exact},
	{"ABIA", "aws", isCapital, 16, exact}, {"ACCA", "aws", isCapital, 16, exact},
	{"IQoJb3JpZ2luX2Vj", "aws", isBase64, 80, distinct}, {"FwoGZXIvYXdz", "aws", isBase64, 80, distinct},
	{"sk_live_", "stripe", isAlnum, 16, distinct}, {"sk_test_", "stripe", isAlnum, 16, distinct},
	{"rk_live_", "stripe", isAlnum, 16, distinct}, {"rk_test_", "stripe", isAlnum, 16, distinct},
	{"whsec_", "stripe", isBase64, 24, distinct},
	{"sk-ant-", "anthropic", isWord, 32, distinct}, {"sk-proj-", "openai", isWord, 32, distinct},
	{"sk-svcacct-", "openai", isWord, 32, distinct}, {"sk-admin-", "openai", isWord, 32, distinct},
	{"sk-or-v1-", "openrouter", isAlnum, 32, distinct}, {"sk-", "api-key", isWord, 20, common},
	{"AIza", "google", isWord, 35, exact}, {"ya29.", "google", isDotted, 30, distinct},
	{"GOCSPX-", "google", isWord, 24, distinct}, {"hf_", "huggingface", isAlnum, 30, common},
	{"gsk_", "groq", isAlnum, 40, distinct}, {"xai-", "xai", isAlnum, 40, distinct},
	{"pplx-", "perplexity", isAlnum, 40, distinct}, {"r8_", "replicate", isAlnum, 36, common},
	{"npm_", "npm", isAlnum, 36, distinct}, {"pypi-AgE", "pypi", isWord, 40, distinct},
	{"rubygems_", "rubygems", isHex, 48, exact}, {"dckr_pat_", "docker", isWord, 24, distinct},
	{"lin_api_", "linear", isAlnum, 32, distinct}, {"lin_oauth_", "linear", isAlnum, 32, distinct},
	{"ATATT3", "atlassian", isEncoded, 40, distinct}, {"ntn_", "notion", isAlnum, 40, distinct},
	{"SG.", "sendgrid", isDotted, 60, common}, {"PMAK-", "postman", isWord, 50, distinct},
	{"shpat_", "shopify", isHex, 32, exact}, {"shpss_", "shopify", isHex, 32, exact},
	{"shpca_", "shopify", isHex, 32, exact}, {"sq0atp-", "square", isWord, 22, distinct},
	{"sq0csp-", "square", isWord, 40, distinct}, {"dop_v1_", "digitalocean", isHex, 64, exact},
	{"doo_v1_", "digitalocean", isHex, 64, exact}, {"dapi", "databricks", isHex, 32, exact},
	{"hvs.", "vault", isWord, 24, common}, {"hvb.", "vault", isWord, 24, common},
	{"dp.pt.", "doppler", isAlnum, 40, distinct}, {"dp.st.", "doppler", isDotted, 40, distinct},
	{"sntrys_", "sentry", isEncoded, 40, distinct}, {"sntryu_", "sentry", isHex, 64, exact},
	{"glsa_", "grafana", isSnake, 32, common}, {"glc_", "grafana", isBase64, 32, common},
	{"sbp_", "supabase", isHex, 40, exact}, {"sb_secret_", "supabase", isWord, 24, common},
	{"nfp_", "netlify", isAlnum, 36, common}, {"pul-", "pulumi", isHex, 40, exact},
	{"tskey-", "tailscale", isWord, 30, common}, {"pscale_tkn_", "planetscale", isDotted, 32, distinct},
	{"pscale_pw_", "planetscale", isDotted, 32, distinct}, {"figd_", "figma", isWord, 36, common},
	{"ops_eyJ", "1password", isEncoded, 80, distinct}, {"AGE-SECRET-KEY-1", "private-key", isCapital, 58, exact},
	{"glagent-", "gitlab", isDotted, 20, distinct}, {"glimt-", "gitlab", isDotted, 20, common},
	{"glsoat-", "gitlab", isDotted, 20, common}, {"glffct-", "gitlab", isDotted, 20, common},
	{"glft-", "gitlab", isDotted, 20, common}, {"glrtr-", "gitlab", isDotted, 20, common},
	{"GR1348941", "gitlab", isWord, 20, distinct}, {"ATBB", "bitbucket", isAlnum, 28, common},
	{"ATCTT3", "atlassian", isEncoded, 40, distinct}, {"CCIPAT_", "circleci", isSnake, 40, distinct},
	{"CCIPRJ_", "circleci", isSnake, 40, distinct}, {"bkua_", "buildkite", isDotted, 38, distinct},
	{"cfk_", "cloudflare", isAlnum, 40, common}, {"cfut_", "cloudflare", isAlnum, 40, common},
	{"cfat_", "cloudflare", isAlnum, 40, common}, {"HRKU-", "heroku", isWord, 36, distinct},
	{"vcp_", "vercel", isAlnum, 24, common}, {"vck_", "vercel", isAlnum, 24, common},
	{"rnd_", "render", isAlnum, 24, common}, {"fo1_", "fly", isWord, 40, distinct}, {"fm2_", "fly", isEncoded, 80, common},
	{"dor_v1_", "digitalocean", isHex, 64, exact}, {"LTAI", "alibaba", isAlnum, 12, common},
	{"ABSKQmVkcm9ja0", "aws", isBase64, 60, distinct}, {"1//0", "google", isWord, 40, common},
	{"napi_", "neon", isAlnum, 48, common}, {"npg_", "neon", isAlnum, 12, exact}, {"pscale_oauth_", "planetscale", isDotted, 32, distinct},
	{"sqp_", "sonar", isHex, 40, exact}, {"squ_", "sonar", isHex, 40, exact}, {"sqa_", "sonar", isHex, 40, exact},
	{"AKCp", "jfrog", isAlnum, 60, common}, {"cmVmdGtu", "jfrog", isAlnum, 50, common}, {"CLOJARS_", "clojars", isHex, 60, exact},
	{"NRAK-", "newrelic", isCapital, 27, exact}, {"dt0c01.", "dynatrace", isDotted, 80, distinct}, {"eyJrIjoi", "grafana", isBase64, 60, distinct},
	{"phx_", "posthog", isAlnum, 40, common}, {"sgp_", "sourcegraph", isSnake, 40, common}, {"hvr.", "vault", isWord, 24, common},
	{"dp.ct.", "doppler", isAlnum, 40, distinct}, {"dp.sa.", "doppler", isAlnum, 40, distinct}, {"pnu_", "prefect", isAlnum, 36, common},
	{"xkeysib-", "brevo", isWord, 64, distinct}, {"xsmtpsib-", "brevo", isWord, 64, distinct}, {"re_", "resend", isSnake, 32, common},
	{"key-", "mailgun", isAlnum, 32, exact}, {"SK", "twilio", isHex, 32, exact}, {"pat-na1-", "hubspot", isWord, 36, distinct},
	{"pat-eu1-", "hubspot", isWord, 36, distinct}, {"shppa_", "shopify", isHex, 32, exact}, {"sk.eyJ", "mapbox", isDotted, 60, distinct},
	{"lsv2_", "langsmith", isSnake, 40, common}, {"pcsk_", "pinecone", isSnake, 40, common}, {"tvly-", "tavily", isWord, 32, common},
	{"nvapi-", "nvidia", isWord, 60, common}, {"csk-", "cerebras", isAlnum, 40, common},
	{"hooks.slack.com/triggers/", "slack", isPath, 40, distinct}, {"discord.com/api/webhooks/", "discord", isEncoded, 60, distinct},
	{"discordapp.com/api/webhooks/", "discord", isEncoded, 60, distinct}, {"bedrock-api-key-", "aws", isBase64, 100, distinct},
	{"dt0s01.", "dynatrace", isDotted, 80, distinct}, {"bkct_", "buildkite", isDotted, 38, distinct}, {"phs_", "posthog", isAlnum, 40, common},
	{"pat-na2-", "hubspot", isWord, 36, distinct}, {"vca_", "vercel", isWord, 50, common}, {"AQ.Ab8R", "google", isWord, 40, distinct},
	{"dckr_oat_", "docker", isWord, 24, distinct}, {"wandb_v1_", "wandb", isSnake, 70, distinct},
}

// markedToken finds a token whose mark comes after its first word, which is s[i:end].
func markedToken(s string, i, end int) (e edit, ok bool) {
	mark, kind, least := ".atlasv1.", "terraform", 40
	if end-i >= 8 && end-i <= 10 && all(s[i:end], isDigit) {
		mark, kind, least = ":AA", "telegram", 33
	}
	start := end + len(mark)
	if !strings.HasPrefix(s[end:], mark) || skip(upTo(s, start+least), start, isWord) < start+least {
		return e, false
	}
	return edit{i, skip(s, start, isWord), "[redacted:" + kind + "]"}, true
}

// mayBeMarked reports whether the end of an unfinished line could grow into such a token.
func mayBeMarked(s string) bool {
	end := skip(s, 0, isAlnum)
	goesOn := func(mark string) bool { return strings.HasPrefix(s[end:], upTo(mark, len(s)-end)) }
	return end == len(s) && (looksRandom(s) || all(s, isDigit)) || end >= 8 && end < len(s) && (goesOn(".atlasv1.") || goesOn(":AA") && all(s[:end], isDigit))
}

// tokenGroup holds the formats that start with one byte.
type tokenGroup struct {
	formats []*token
	// seconds has a bit for the second byte of each, which rules out most words.
	seconds uint64
}

// before returns the formats, unless none can go on with second.
func (g *tokenGroup) before(second byte) []*token {
	if g.seconds&(1<<(second%64)) == 0 {
		return nil
	}
	return g.formats
}

var tokensByStart = func() (index [256]tokenGroup) {
	for i := range tokens {
		g := &index[tokens[i].prefix[0]]
		g.formats = append(g.formats, &tokens[i])
		g.seconds |= 1 << (tokens[i].prefix[1] % 64)
	}
	return index
}()

// end returns where the token at i ends, or 0. It refuses within a fixed number
// of bytes, so a text full of prefixes is still read in linear time.
func (t *token) end(s string, i int) int {
	start := i + len(t.prefix)
	sample := s[start:skip(upTo(s, start+max(t.least+1, 48)), start, t.body)]
	switch {
	case len(sample) < t.least, isFiller(sample):
		return 0
	case t.shape == exact && (len(sample) > t.least || isAlnum(at(s, start+t.least))):
		return 0
	case t.shape == common && !looksRandom(sample):
		return 0
	}
	return skipBack(s, skip(s, start, t.body), func(b byte) bool { return b == '.' })
}

// isFiller recognises what a manual writes for a token: xxxx, or your-token-here.
func isFiller(body string) bool {
	parts := count(body, func(b byte) bool { return !isAlnum(b) })
	wordy := count(body, isDigit) == 0 && (count(body, isUpper) == 0 || count(body, isLower) == 0)
	return wordy && parts >= 2 && longestRun(body) < 16 ||
		all(body[max(0, len(body)-16):], func(b byte) bool { return oneOf(b, "xX0-_") })
}

func longestRun(s string) (longest int) {
	for i := 0; i < len(s); {
		end := skip(s, i, isAlnum)
		longest, i = max(longest, end-i), end+1
	}
	return longest
}

// looksRandom tells generated text from a name, in which letters come in words.
func looksRandom(s string) bool {
	upper, lower, digits := count(s, isUpper), count(s, isLower), count(s, isDigit)
	return longestRun(s) >= 12 && (digits >= 3 && upper+lower > 0 || 4*upper >= len(s) && 5*lower >= len(s))
}

// jwtEnd reads the JSON web token at i. If there is none, end is how far it read.
func jwtEnd(s string, i int) (end int, ok bool) {
	header := skip(s, i, isWord)
	if header-i < 12 || at(s, header) != '.' {
		return header, false
	}
	// An encrypted token has five parts, and an unsigned one an empty third.
	parts, next := 1, header
	for end = header; parts < 5 && at(s, next) == '.'; parts++ {
		start := next + 1
		if next = skip(s, start, isWord); next > start {
			end = next
		}
	}
	if parts < 3 || end-header < 16 {
		return header, false
	}
	return end, true
}

// encodedPEM is how a PEM file starts in base64, as in a Kubernetes secret.
const encodedPEM = "LS0tLS1CRUdJTi"

func isEncodedKey(s string) bool {
	head, _ := base64.StdEncoding.DecodeString(upTo(s, 64)) // what came before an error is enough
	return strings.Contains(string(head), "PRIVATE KEY") && skip(upTo(s, 76), 0, isBase64) == 76
}
