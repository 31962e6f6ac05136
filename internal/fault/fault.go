// Package fault sorts a model provider's errors by what can be done about
// them. It is pure: the caller supplies the time.
package fault

import (
	"strconv"
	"strings"
	"time"

	"goalrun/internal/text"
)

// A Kind says how an error is to be handled.
type Kind string

const (
	Transient  Kind = "transient"   // cool down and try again
	UsageLimit Kind = "usage_limit" // sleep until the quota is reset
	Fatal      Kind = "fatal"       // login, billing or a bad request: only a person can mend it
	Overflow   Kind = "overflow"    // the request does not fit the model's context
)

const (
	maxMessage = 16000 // characters of an error that are read
	maxText    = 500   // characters that a Fault keeps

	// Gemini answers a spent daily quota with the delay of its per-minute one.
	minDailyWait = 2 * time.Minute
)

// A Fault is a classified error.
type Fault struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Until is the stated reset or Retry-After, or zero. It may have passed already.
	Until time.Time `json:"until,omitzero"`
}

func (f Fault) Error() string { return f.Text }

// words compiles a pattern that ignores case, and in which a space also
// stands for the _ or - of an error code, or the nothing of a class name.
func words(pattern string) text.Pattern {
	return text.NewPattern(`(?i)` + strings.ReplaceAll(pattern, " ", `[ _-]?`))
}

var (
	overflow = words(`context (length|window|size|limit) (exceeded|has been exceeded)|context overflow|maximum (context|prompt) length|` +
		`exceed\w* (the |this |its )?(model's |available |maximum |max )*context|(prompt|input|conversation) (is )?too long|request too large|` +
		`input token count.{0,40}exceeds|ran out of room|reduce the length of the messages|(greater|longer) than the (model's )?context`)
	billing = words(`insufficient (quota|balance|credits?|funds)|credit balance|spend(ing)? (limit|cap)|organization usage limit|` +
		`billing (error|hard limit|not active)|payment required|(out of|more) credits|specified api usage limits|usage not included|budget (has been )?exceeded`)
	subscription = words(`usage limit reached|hit your usage limit`)
	dailyID      = text.NewPattern(`[a-z]PerDay`)
	usage        = words(`usage limit reached|per day|\b[rt]pd\b|(daily|weekly|monthly|session|\d hour) (\w+ )?(limit|quota)|(hit|reached) your .{0,30}limit|out of extra usage|quota will reset`)
	perMinute    = words(`per (min|sec)|\b[rt]pm\b|(hit|reached) your (\w+ )?(rate|concurrency) limit`)
	throttled    = words(`not your usage limit|retry delay|retry in \d|resource (has been )?exhausted|docs/rate limits|quota (exceeded for|metric)`)
	noQuota      = words(`quota exceeded|exceeded your current quota`)
	anyLimit     = words(`usage limit`)
	refused      = words(`(invalid|incorrect|missing|no) (x )?api key|api key (is )?(not valid|invalid|expired|missing|not found)|unauthori[sz]ed|unauthenticated|` +
		`authentication (error|failed|fails)|permission (denied )?error|not logged in|(run|use) /login|(log|sign) in again|token (has |was |is )?(expired|revoked)|organization has (been )?disabled|` +
		`invalid request error|bad request|model not found|not found error|unknown (model|provider)|no model selected|issue with the selected model`)

	// statusIn finds an HTTP status where errors put one, and no other number.
	statusIn = text.NewPattern(`(?i)(?:^\W*|\b(?:error|status|code|http(?:/[\d.]+)?|rejected|status_?code)["':=( ]+)([45]\d\d)(?:$|[^\w.]|\.(?:\D|$))`)
)

// Classify sorts an error that an agent or a provider reported. The status is
// the HTTP status, or 0 to look for one in the message. An error that it does
// not know is Transient, since retries are bounded and giving up is final.
func Classify(status int, message string, now time.Time) Fault {
	message = text.Line(text.Head(message, maxMessage))
	if m := statusIn().FindStringSubmatch(message); status == 0 && m != nil {
		status, _ = strconv.Atoi(m[1])
	}
	f := Fault{Kind: kind(status, message), Text: text.Brief(message, maxText)}
	if f.Kind == Transient || f.Kind == UsageLimit {
		f.Until = reset(message, now)
	}
	if f.Kind == UsageLimit && throttled().MatchString(message) && f.Until.Before(now.Add(minDailyWait)) {
		f.Until = time.Time{}
	}
	switch {
	case f.Text != "":
	case status != 0:
		f.Text = "HTTP " + strconv.Itoa(status)
	default:
		f.Text = "an error without a message"
	}
	return f
}

// kind lets the wording outrank the status, because a 429 may be any of the
// four kinds. The order matters: a per-minute limit also speaks of quota and
// billing, and a subscription's limit offers more credits.
func kind(status int, message string) Kind {
	has := func(re text.Pattern) bool { return re().MatchString(message) }
	switch {
	case status == 413 || has(overflow):
		return Overflow
	case status == 402 || has(billing) && !has(subscription):
		return Fatal
	case has(dailyID) || has(usage) && !has(perMinute):
		return UsageLimit
	case has(perMinute) || has(throttled):
		return Transient
	case has(noQuota):
		return Fatal
	case has(anyLimit):
		return UsageLimit
	case status >= 500 || status == 408 || status == 409 || status == 425 || status == 429 || status == 499:
		return Transient
	case status >= 400 || has(refused):
		return Fatal
	}
	return Transient
}
