package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"dfoimport/internal/health"
)

const keyInterval = 2 * time.Second

// keysPart takes up new API keys, from the configuration and the files that it names. It looks every few seconds,
// and at once on a hang-up. While the files cannot be read, the old keys serve.
func (a *app) keysPart(board *health.Board, hangUps <-chan os.Signal) part {
	reading := board.Optional("api keys")
	return func(ctx context.Context) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-hangUps:
			case <-time.After(keyInterval):
			}
			reading.Set(a.takeKeys())
		}
	}
}

func (a *app) takeKeys() error {
	// A pipe can be read only once.
	if info, err := os.Stat(configPath(a.configPath)); err == nil && !info.Mode().IsRegular() {
		return nil
	}
	fresh, err := readConfig(configPath(a.configPath), needSources)
	if err != nil {
		return err
	}
	if a.service.Importer.DFO.TakeKeys(fresh.DFO) {
		slog.Info("took up a new API key", "peer", "dfo")
	}
	if a.service.Importer.Orgreg.TakeKey(fresh.Orgreg) {
		slog.Info("took up a new API key", "peer", "orgreg")
	}
	return nil
}
