package calendar

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Clock writes an instant as Oslo's clocks show it.
func Clock(t time.Time) string { return t.In(Oslo).Format(time.DateTime) }

// ParseSince reads the beginning of a period, as a person types it. A span such as 90m or 7d lies in the past.
func ParseSince(text string) (time.Time, error) {
	if span, ok := parseSpan(text); ok {
		return time.Now().Add(-span), nil
	}
	return parseInstant(text, Date.Midnight)
}

// ParseUntil is ParseSince for the end of a period. A day includes all of it.
func ParseUntil(text string) (time.Time, error) {
	if span, ok := parseSpan(text); ok {
		return time.Now().Add(-span), nil
	}
	return parseInstant(text, endOfDay)
}

// ParseDeadline is ParseUntil with a span that lies in the future.
func ParseDeadline(text string) (time.Time, error) {
	if span, ok := parseSpan(text); ok {
		return time.Now().Add(span), nil
	}
	return parseInstant(text, endOfDay)
}

// ParseNotBefore is ParseSince with a span that lies in the future. It also takes Unix seconds.
func ParseNotBefore(text string) (time.Time, error) {
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && len(text) > len("20060102") {
		return time.Unix(seconds, 0), nil
	}
	if span, ok := parseSpan(text); ok {
		return time.Now().Add(span), nil
	}
	return parseInstant(text, Date.Midnight)
}

func endOfDay(day Date) time.Time { return day.Add(1).Midnight() }

func parseSpan(text string) (time.Duration, bool) {
	if number, isDays := strings.CutSuffix(text, "d"); isDays {
		days, err := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	span, err := time.ParseDuration(text)
	return span.Abs(), err == nil
}

var timeLayouts = []string{
	time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", "2.1.2006 15:04",
}

// parseInstant reads a time in Oslo, a time with its zone, or a day.
func parseInstant(text string, instantOf func(Date) time.Time) (time.Time, error) {
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, text, Oslo); err == nil {
			return t, nil
		}
	}
	day, err := ParseTyped(text)
	if err != nil || strings.Contains(text, ":") {
		return time.Time{}, errors.New(`must be a time such as 2027-01-04, "2027-01-04 08:30", 90m or 7d`)
	}
	return instantOf(day), nil
}
