package main

import (
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
)

var commandFor = map[hrimport.Verb]string{
	hrimport.Fetch:        "import",
	hrimport.Sync:         "sync",
	hrimport.AcceptOrgreg: "sync --accept-orgreg",
	hrimport.Remap:        "remap",
	hrimport.Check:        "check",
	hrimport.StartDaemon:  "run",
	hrimport.Release:      "holds release",
	hrimport.AnswerCase:   "cases answer",
	hrimport.CloseCase:    "cases close",
	hrimport.ListCases:    "cases",
	hrimport.ListHolds:    "holds",
	hrimport.ListFailing:  "failing",
	hrimport.AddToProfile: "profile draft --add",
	hrimport.Compare:      "compare --legacy FILE|cerebrum",
	hrimport.ListAccepted: "compare accepted",
	hrimport.ListUnits:    "cutover",
	hrimport.PlanUnits:    "cutover plan",
	hrimport.ApplyUnits:   "cutover apply",
	hrimport.ApplyAnyway:  "cutover apply --anyway --why REASON",
	hrimport.ApplyStopped: "cutover apply --own-import-stopped",
	hrimport.RetireUnits:  "cutover retire",
	hrimport.ListExposed:  "cutover exposed",
	hrimport.UndoUnits:    "cutover undo",
}

// advise ends a text with the command that takes its action.
func advise(text string, action hrimport.Action) string {
	if action.Verb == "" {
		return text
	}
	command := "`" + strings.TrimSpace("dfoimport "+commandFor[action.Verb]+" "+action.Target) + "`"
	if text == "" {
		return "Run " + command + "."
	}
	return strings.TrimSuffix(text, ".") + ": run " + command + "."
}

func warn(notices ...ops.Notice) {
	for _, notice := range notices {
		note("Warning: %s", advise(notice.Text, notice.Action))
	}
}
