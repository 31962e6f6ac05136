package fault

import (
	"strings"
	"unicode"

	"goalrun/internal/text"
)

var (
	// ownBanner is an opening that by itself names a provider's failure.
	ownBanner = text.NewPattern(`(?i)^(?:` +
		`(?:api|provider|llm|model) ?error ?[:(]|` +
		`(?:litellm|openai|anthropic|groq|google\.(?:api_core|genai))\.[\w.]*(?:error|timeout|exhausted|unavailable):|` +
		`(?:ai_)?(?:ratelimit|api(?:call|connection|timeout|status)|overloaded|contextwindowexceeded)error:|` +
		`exceeded retry limit, last status|unexpected status [45]\d\d|stream disconnected before completion|` +
		`we['’]re currently experiencing high demand|you['’]ve (?:hit|reached) your [\w -]{0,30}limit(?:$|\.| [·∙])|` +
		`(?:(?:claude(?: ai)? )?usage limit reached|(?:rate limit|quota) (?:exceeded|reached)|credit balance is too low|invalid api key)(?:$|[.:|!]| [·∙]| for ))`)

	// plainBanner is an opening that compilers and tests use too, so what follows has to name the failure.
	plainBanner = text.NewPattern(`(?i)^(?:error|fatal(?: error)?|stream error|request failed)(?: code)? ?(?:[:：\]]+|\(| [45]\d\d\b)`)
	provider    = words(`^\W*(http |status )?(40[0-3]|408|413|429|5[0-2]\d)($|:| [{(-]|\)|\s(status code|unauthorized|forbidden|internal server))|` +
		`^\W*(429|50[234]|529)\s.*(limit|quota|unavailable|overload|again|retry|slow down)|status( code)?:? (429|5[0-2]\d)\b|too many requests|rate limit(ed|\b| error| exceeded)|overloaded( error|\W*$|[."])|is (currently )?overloaded|` +
		`service unavailable|bad gateway|gateway time out|internal server error|usage limit|resource exhausted|(invalid|incorrect|missing|no) (x )?api key|` +
		`authentication error|^\W*(connection error|request timed out|fetch failed|socket hang up|terminated:)|connection (dropped|reset)|econnreset|other side closed`)
	// ofTheProject marks the output of a compiler or a test, whatever else it says.
	ofTheProject = text.NewPattern(`(?i)\b(?:expect(?:ed)?|assert\w*|want(?:ed)?|undefined|undeclared|not defined|cannot find|tests|test (?:failed|case)|disk quota)\b|\w\.[a-z]{1,4}:\d+:|\.(?:go|py|[jt]sx?|rs|c|java|rb)\b`)
)

// Banner reports whether a line of an unknown agent's output is the report of
// a provider's failure: it begins with an error banner, and names one.
func Banner(line string) bool {
	line = strings.TrimLeftFunc(text.Line(text.Head(line, maxMessage)), decoration)
	if ownBanner().MatchString(line) {
		return true
	}
	opening := plainBanner().FindString(line)
	if opening == "" {
		return false
	}
	rest := strings.TrimSpace(line[len(strings.TrimRight(opening, "0123456789")):])
	if ownBanner().MatchString(rest) {
		return true
	}
	named := provider().MatchString(rest) || billing().MatchString(rest) || noQuota().MatchString(rest) || overflow().MatchString(rest)
	return named && !ofTheProject().MatchString(rest)
}

// decoration is what an agent draws before a banner. Quotes, list marks and
// comment signs are not: they begin prose or code that cites one.
func decoration(r rune) bool {
	return strings.ContainsRune(" [!\ufe0f", r) || r > unicode.MaxASCII && unicode.IsSymbol(r)
}
