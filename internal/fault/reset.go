package fault

import (
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a reset may name a zone that a bare container does not know

	"goalrun/internal/text"
)

const (
	// maxWait keeps an absurd delay from overflowing; it is past every limit on sleep.
	maxWait = 366 * 24 * time.Hour
	// A time of day is cut to the minute and read late, so one that has only
	// just passed means today and not tomorrow.
	justPassed = 5 * time.Minute
)

const (
	lead   = `(?i)\b(?:again|retry(?:ing)?|resets?|available|wait|regain access)\b[ :]*`
	amount = `(\d+(?:\.\d+)?) ?(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d)`
)

var (
	epochField   = text.NewPattern(`(?i)(?:resets?[_-]?at|ratelimit-(?:unified-)?reset|limit reached\|)[\\"':= ]*(\d{13}|\d{10})\b`)
	secondsField = text.NewPattern(`(?i)(?:resets?_in_seconds|retry_?delay|retry[_-]after(?:_seconds)?)[\\"':= ]+(\d+(?:\.\d+)?)`)
	timestamp    = text.NewPattern(`(?i)(?:reset|again|retry|until)\D{0,20}(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?) ?(Z|UTC|[+-]\d\d:\d\d)?`)
	spanPhrase   = text.NewPattern(lead + `(?:in |after |for )?(?:about |~ ?)?((?:` + amount + `(?:,? and |,? )?)+)\b`)
	spanPart     = text.NewPattern(`(?i)` + amount)
	clockPhrase  = text.NewPattern(lead + `(?:at |on |after )?` +
		`(?:(?P<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?P<year>\d{4}),? )?(?:at )?)?` +
		`(?P<clock>\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)\b(?: \((?P<zone>[\w/+-]+)\)| (?P<utc>UTC|GMT)\b)?`)
)

var units = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}

// RetryAfter reads a Retry-After header, in seconds or as a date.
// It returns zero if the header is neither.
func RetryAfter(header string, now time.Time) time.Time {
	header = strings.TrimSpace(header)
	if d := span(header, time.Second); d > 0 {
		return now.Add(d)
	}
	t, _ := time.Parse(time.RFC1123, header)
	return t
}

// reset finds when a message says to try again, by the most exact form that it holds.
func reset(message string, now time.Time) time.Time {
	if m := epochField().FindStringSubmatch(message); m != nil {
		seconds, _ := strconv.ParseInt(m[1][:10], 10, 64)
		return time.Unix(seconds, 0).In(now.Location())
	}
	if m := secondsField().FindStringSubmatch(message); m != nil {
		return now.Add(span(m[1], time.Second))
	}
	if m := timestamp().FindStringSubmatch(message); m != nil {
		layout, zone := "2006-01-02 15:04:05", strings.Replace(strings.ToUpper(m[3]), "UTC", "Z", 1)
		if zone != "" {
			layout += "Z07:00"
		}
		t, _ := time.ParseInLocation(layout, m[1]+" "+m[2]+zone, now.Location())
		return t
	}
	if m := spanPhrase().FindStringSubmatch(message); m != nil {
		var total time.Duration
		for _, part := range spanPart().FindAllStringSubmatch(strings.ToLower(m[1]), -1) {
			unit := units[part[2][0]]
			if part[2] == "ms" || strings.HasPrefix(part[2], "milli") {
				unit = time.Millisecond
			}
			total = min(total+span(part[1], unit), maxWait)
		}
		return now.Add(total)
	}
	return clockTime(message, now)
}

// span is a number of units, or 0 if the number is unreadable or negative.
func span(number string, unit time.Duration) time.Duration {
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || !(n > 0) {
		return 0
	}
	return time.Duration(min(n*float64(unit), float64(maxWait)))
}

// clockTime reads a reset that was written for a person. What it leaves out
// (zone, day, year) is taken from now, so as to give the next such time.
func clockTime(message string, now time.Time) time.Time {
	m := clockPhrase().FindStringSubmatch(message)
	if m == nil {
		return time.Time{}
	}
	field := func(name string) string { return m[clockPhrase().SubexpIndex(name)] }
	if name := field("zone") + strings.ToUpper(field("utc")); name != "" {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return time.Time{} // a guess could be most of a day late
		}
		now = now.In(zone)
	}
	clock, ok := parse(strings.ToUpper(strings.ReplaceAll(field("clock"), " ", "")), "3:04PM", "3PM", "15:04")
	if !ok {
		return time.Time{}
	}
	at := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, now.Location())
	}
	year, month, day := now.Date()
	if field("month") == "" {
		for day--; at(year, month, day).Before(now.Add(-justPassed)); {
			day++
		}
		return at(year, month, day)
	}
	date, ok := parse(strings.TrimSpace(field("month")+" "+field("day")+" "+field("year")), "Jan 2 2006", "Jan 2")
	switch {
	case !ok:
		return time.Time{}
	case field("year") != "":
		year = date.Year()
	case at(year, date.Month(), date.Day()).Before(now.AddDate(0, -6, 0)):
		year++
	}
	return at(year, date.Month(), date.Day())
}

func parse(value string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, value); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
