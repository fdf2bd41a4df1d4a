package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfotest"
	. "dfoimport/internal/testenv"
)

// BenchmarkLargeInput reports the daemon's peak memory.
func BenchmarkLargeInput(b *testing.B) {
	for name, c := range map[string]struct {
		count, size int
		fields      string
	}{
		"300 messages of 1 MiB":    {300, 1<<20 - 100, ""},
		"300 of 1 MiB with an nbf": {300, 1<<20 - 100, `, "nbf": 1`},
		"3 messages of 60 MiB":     {3, 60 << 20, ""},
		"20 messages of 15 MiB":    {20, 15 << 20, ""},
	} {
		b.Run(name, func(b *testing.B) {
			i := install(b, &sandbox.Sandbox{})
			Check(b, i.Broker.Connect(b.Context()))
			for n := range c.count {
				i.publish(fmt.Sprintf(`{"uri": "other", "n": %d%s, "x": "%s"}`, n, c.fields, strings.Repeat("x", c.size)))
			}
			b.ResetTimer()
			daemon := i.awaitReady(i.launch())
			wanted := c.count
			if c.fields != "" {
				wanted *= 2
			}
			journaled := i.counter(`SELECT count(*) FROM journal`)
			Eventually(b, "all are journaled", func() bool { return journaled() >= wanted })
			b.ReportMetric(peakMB(daemon.Process.Pid), "MB")
		})
	}
}

// BenchmarkLargeAnswers has DFØ answer 64 employees with nearly 4 MiB of empty objects each, compressed.
func BenchmarkLargeAnswers(b *testing.B) {
	filling := strings.Repeat("{},", 1_300_000) + "{}"
	for name, answer := range map[string]string{
		"employees": `{"ansatt": [` + filling + `]}`,
		"side jobs": `{"ansatt": [{"id": 1, "tilleggsstilling": [` + filling + `]}]}`,
	} {
		b.Run(name, func(b *testing.B) {
			var compressed bytes.Buffer
			compressor := gzip.NewWriter(&compressed)
			Must(compressor.Write([]byte(answer)))(b)
			Check(b, compressor.Close())
			i := install(b, &sandbox.Sandbox{})
			i.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
				w.Header().Set("Content-Encoding", "gzip")
				return dfotest.Answer(200, compressed.String())(w, r)
			})
			daemon := i.awaitReady(i.launch())
			b.ResetTimer()
			i.publish(events(invent(64))...)
			i.awaitReadiness(daemon, "paused")
			b.ReportMetric(peakMB(daemon.Process.Pid), "MB")
		})
	}
}
