package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/health"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
)

var (
	faultSeed   = flag.Uint64("faults.seed", 1, "decides the order of the faults, and the changes in DFØ")
	faultRounds = flag.Int("faults.rounds", 1, "how often each fault strikes")
	faultOutage = flag.Duration("faults.outage", 0, "how long a fault lasts after it has been noticed")
	wakeUpStorm = flag.Int("faults.wakeups", 2000, "how many wake-ups fall due in one second")
)

const faultPeople = 300

// storm is two copies of the daemon on servers of their own, while DFØ keeps changing.
type storm struct {
	*installation
	t                                        *testing.T
	postgres, redis, rabbit, cerebrumsServer *servers.Server
	cerebrum                                 *cerebrumtest.Cerebrum
	// steady is never killed, so that a leak would show.
	steady, victim *sandbox.Daemon

	// traffic is held while a change and its message are on their way.
	traffic sync.Mutex
	sent    int
}

// fault breaks something, and returns what mends it. /readyz must name the peer meanwhile, unless that is "".
type fault struct {
	name, peer string
	strike     func(*storm) (mend func())
}

func crash(server func(*storm) *servers.Server) func(*storm) func() {
	return func(s *storm) func() {
		server(s).Kill()
		return func() { Check(s.t, server(s).Start(s.t.Context())) }
	}
}

func freeze(server func(*storm) *servers.Server) func(*storm) func() {
	return func(s *storm) func() {
		server(s).Freeze()
		return server(s).Thaw
	}
}

func dfoDoes(misbehaviour dfotest.Fault) func(*storm) func() {
	return func(s *storm) func() {
		s.DFO.SetFault(misbehaviour)
		return func() { s.DFO.SetFault(nil) }
	}
}

func postgresOf(s *storm) *servers.Server { return s.postgres }
func redisOf(s *storm) *servers.Server    { return s.redis }
func rabbitOf(s *storm) *servers.Server   { return s.rabbit }
func cerebrumOf(s *storm) *servers.Server { return s.cerebrumsServer }

var faults = []fault{
	{"a copy is killed", "", (*storm).killVictim},
	{"a copy is killed again", "", (*storm).killVictim},
	{"a copy freezes", "", func(s *storm) func() {
		Check(s.t, s.victim.Process.Signal(syscall.SIGSTOP))
		return func() {
			s.quiet(s.settle) // Its work must be taken over while it is still frozen.
			Check(s.t, s.victim.Process.Signal(syscall.SIGCONT))
		}
	}},
	{"PostgreSQL is killed", "postgres", crash(postgresOf)},
	{"PostgreSQL freezes", "postgres", freeze(postgresOf)},
	{"yesterday's backup is restored", "", (*storm).restoreBackup},
	{"PostgreSQL fails over to an older copy", "", (*storm).failOver},
	{"the database's clock is 200 days ahead", "disagree", (*storm).jumpClock},
	{"Cerebrum is killed", "cerebrum", crash(cerebrumOf)},
	{"Redis is killed, and comes back empty", "redis", func(s *storm) func() {
		mend := crash(redisOf)(s)
		Check(s.t, os.RemoveAll(filepath.Join(s.redis.Dir, "appendonlydir")))
		return mend
	}},
	{"Redis freezes", "redis", freeze(redisOf)},
	{"RabbitMQ is killed", "rabbitmq", crash(rabbitOf)},
	{"RabbitMQ freezes", "rabbitmq", freeze(rabbitOf)},
	{"RabbitMQ blocks publishers", "blocks publishers", func(s *storm) func() {
		s.quiet(func() {
			s.change(1, func(*dfosim.Employee) {}, fmt.Sprint(`, "nbf": `, time.Now().Unix()+8))
			Check(s.t, s.rabbit.Control(s.t.Context(), "set_vm_memory_high_watermark", "0"))
			// In case that message came back before the alarm: a new end date gives a wake-up to publish.
			s.DFO.Change(dfosim.FirstID, func(e *dfosim.Employee) { *e = dfosim.Hire(e.ID); e.End = today().Add(1000 + s.sent) })
			s.run("import", dfosim.FirstID.String())
		})
		return func() { Check(s.t, s.rabbit.Control(s.t.Context(), "set_vm_memory_high_watermark", "0.6")) }
	}},
	{"the queue is deleted", "", func(s *storm) func() {
		// What is in a queue goes with it, and no consumer can help that.
		s.quiet(func() {
			s.awaitJournal()
			Check(s.t, s.Broker.Do(s.t.Context(), func(channel *amqp.Channel) error {
				_, err := channel.QueueDelete(s.Broker.ConsumerQueue, false, false, false)
				return err
			}))
			s.awaitConsumers()
		})
		return func() {}
	}},
	{"DFØ hangs", "dfo", dfoDoes(dfotest.Latency(time.Hour))},
	{"DFØ drips", "dfo", dfoDoes(dfotest.Drip)},
	{"DFØ sends 401", "dfo", dfoDoes(dfotest.Answer(401, ""))},
	{"DFØ sends 500", "dfo", dfoDoes(dfotest.Answer(500, ""))},
	{"DFØ sends a login page", "dfo", dfoDoes(dfotest.Answer(200, "<html>Log in</html>"))},
	{"DFØ admits 50 requests a second", "", func(s *storm) func() {
		s.DFO.SetFault(dfotest.RateLimit(50))
		s.awaitTraffic()
		s.quiet(s.settle)
		return func() { s.DFO.SetFault(nil) }
	}},
	{"DFØ sends 429", "dfo", dfoDoes(func(w http.ResponseWriter, r dfotest.Request) bool {
		w.Header().Set("Retry-After", "1")
		return dfotest.Answer(429, "")(w, r)
	})},
}

func TestFaults(t *testing.T) {
	t.Parallel()
	t.Logf("seed %d", *faultSeed)
	s := startStorm(t)
	stopTraffic := Background(t, s.keepChanging)
	s.awaitTraffic()
	goroutines, memory := s.size()

	random := rand.New(rand.NewPCG(*faultSeed, 1))
	for range *faultRounds {
		for _, n := range random.Perm(len(faults)) {
			s.endure(faults[n])
		}
	}
	stopTraffic()
	s.settle()
	s.verify()
	goroutinesAfter, memoryAfter := s.size()
	t.Logf("%d messages; goroutines from %.0f to %.0f; live heap from %.1f to %.1f MB", s.sent, goroutines, goroutinesAfter, memory, memoryAfter)
	// Idle HTTP connections come and go, with two goroutines each.
	if goroutinesAfter > goroutines+40 || memoryAfter > memory+20 {
		t.Error("the daemon has grown")
	}
}

func startStorm(t *testing.T) *storm {
	t.Helper()
	ctx := t.Context()
	s := &storm{
		t: t, postgres: Own(servers.StartPostgres(ctx))(t), cerebrumsServer: Own(servers.StartPostgres(ctx))(t),
		redis: Own(servers.StartRedis(ctx))(t), rabbit: Own(servers.StartRabbitMQ(ctx))(t),
	}
	s.cerebrum = cerebrumtest.New(t, s.cerebrumsServer.URL)
	s.installation = install(t, &sandbox.Sandbox{
		Database: DatabaseOn(t, s.postgres), Redis: s.redis.URL, Broker: BrokerOn(s.rabbit), DFO: dfotest.New(dfosim.Invent(faultPeople, *faultSeed, today())...),
		DFOSettings: "  timeout: 2s", Settings: "brake: {limit: 1000000}\n" + cerebrumSettings(s.cerebrum.URL, "all"),
	})

	all := []*servers.Server{s.postgres, s.redis, s.rabbit}
	for _, server := range all {
		server.Kill()
	}
	s.steady, s.victim = s.launch(), s.launch()
	s.awaitReadiness("postgres")
	for _, server := range all {
		Check(t, server.Start(ctx))
	}
	s.awaitConsumers()
	s.run("sync")
	return s
}

func (s *storm) endure(f fault) {
	mend := f.strike(s)
	if f.peer != "" {
		s.awaitReadiness(f.peer)
	}
	health.Sleep(s.t.Context(), *faultOutage)
	mend()
	mended := time.Now()
	for _, daemon := range []*sandbox.Daemon{s.steady, s.victim} {
		Eventually(s.t, "it recovers after: "+f.name, func() bool {
			_, text := daemon.Get(s.t.Context(), "/readyz")
			return strings.HasPrefix(text, "ready") && (f.peer == "" || !strings.Contains(text, f.peer))
		})
	}
	s.t.Logf("%-40s ready again after %.1f s", f.name, time.Since(mended).Seconds())
	s.awaitTraffic()
}

func (s *storm) killVictim() func() {
	_ = s.victim.Stop(syscall.SIGKILL)
	return func() { s.victim = s.launch() }
}

// awaitReadiness waits for a copy to name a peer. Only one of them may have had work to fail on.
func (s *storm) awaitReadiness(peer string) {
	Eventually(s.t, "readiness names "+peer, func() bool {
		for _, daemon := range []*sandbox.Daemon{s.steady, s.victim} {
			status, text := daemon.Get(s.t.Context(), "/readyz")
			if strings.Contains(text, peer) && (status == http.StatusServiceUnavailable || peer == "cerebrum" || peer == "blocks publishers") {
				return true
			}
		}
		return false
	})
}

// awaitConsumers also gives a new quorum queue the two seconds that it needs before it survives a crash.
func (s *storm) awaitConsumers() {
	Eventually(s.t, "both copies consume", func() bool {
		queue, err := s.Broker.Inspect(s.t.Context(), s.Broker.ConsumerQueue)
		return err == nil && queue.Consumers == 2
	})
	declared := time.Now()
	Eventually(s.t, "the queue is on disk", func() bool { return time.Since(declared) > 2*time.Second })
}

func (s *storm) quiet(do func()) {
	s.traffic.Lock()
	defer s.traffic.Unlock()
	do()
}

func (s *storm) awaitTraffic() {
	count := func() (sent int) {
		s.quiet(func() { sent = s.sent })
		return sent
	}
	before := count()
	Eventually(s.t, "messages flow", func() bool { return count() > before+20 })
}

// keepChanging edits DFØ and announces it: at once, twice, late, or only by a message with an nbf.
func (s *storm) keepChanging(ctx context.Context) {
	random := rand.New(rand.NewPCG(*faultSeed, 2))
	var late []intermediate.ID
	for health.Sleep(ctx, 15*time.Millisecond) {
		id, days, unit := dfosim.FirstID+intermediate.ID(random.IntN(faultPeople)), random.IntN(80)-40, 10000001+random.IntN(60)
		edit := []func(*dfosim.Employee){
			func(e *dfosim.Employee) { e.LastName = fmt.Sprint("Navn", days) },
			func(e *dfosim.Employee) { e.End, e.Secondary = today().Add(days), nil },
			func(e *dfosim.Employee) { e.End = 0 },
			func(e *dfosim.Employee) { e.Main[0].Unit = unit },
			func(e *dfosim.Employee) { e.Reserved = !e.Reserved },
			func(e *dfosim.Employee) { e.End = today().Add(-99) },
		}[random.IntN(6)]
		s.quiet(func() {
			switch random.IntN(5) {
			case 0:
				s.change(id, edit, fmt.Sprint(`, "nbf": `, time.Now().Unix()+1+int64(random.IntN(3))))
			case 1:
				late = append(late, id)
				s.change(id, edit, "")
			case 2: // An old message, perhaps a termination that a rehire has overtaken.
				s.change(append(late, id)[random.IntN(len(late)+1)], func(*dfosim.Employee) {}, "")
			default:
				s.change(id, edit, "")
			}
		})
	}
}

// change numbers its message, and publishes it until the broker confirms.
func (s *storm) change(id intermediate.ID, edit func(*dfosim.Employee), more string) {
	s.DFO.Change(id, edit)
	s.sent++
	body := fmt.Sprintf(`{"n": %d, "id": %d, "uri": "dfo:ansatte"%s}`, s.sent, id, more)
	for s.Publish(s.t.Context(), body) != nil && health.Sleep(s.t.Context(), 100*time.Millisecond) {
		continue
	}
}

func (s *storm) awaitJournal() {
	journaled := s.counter(`SELECT count(DISTINCT convert_from(body, 'UTF8')::json->>'n') FROM journal WHERE NOT delayed`)
	Eventually(s.t, "every message is in the journal", func() bool { return journaled() == s.sent })
}

func (s *storm) settle() {
	s.awaitJournal()
	soon := s.counter(`SELECT count(*) FROM wakeups WHERE due_at < now() + interval '10 seconds'`)
	s.until("all work is done", func(status store.Status) bool {
		return status.Pending == 0 && status.Unwritten == 0 && status.Outbox == 0 && soon() == 0
	})
}

// verify holds the records and Cerebrum against the simulator, and against a fresh decision.
func (s *storm) verify() {
	t := s.t
	s.settle()
	for line := range strings.Lines(s.run("export")) {
		record := Must(intermediate.Decode([]byte(line)))(t)
		e, _ := s.DFO.Get(record.ID)
		Equal(t, e.ID.String()+" is gone", record.Blocked == intermediate.Gone, !e.IsVisibleOn(today()))
		var live []string
		for _, fact := range s.cerebrum.Facts(s.cerebrum.Holder(e.ID), "aff") {
			if words := strings.Fields(fact); len(words) == 5 {
				live = append(live, words[2]+"@"+words[3])
			}
		}
		for _, a := range record.ActiveAffiliations() {
			Contains(t, strings.Join(live, " "), a.String())
		}
		Equal(t, e.ID.String()+" affiliations in Cerebrum", len(live), len(record.ActiveAffiliations()))
		if record.Blocked == "" {
			Equal(t, e.ID.String(), fmt.Sprint(record.LastName, record.Reserved, record.Affiliations[0].End, record.Affiliations[0].OrgUnit),
				fmt.Sprint(e.LastName, e.Reserved, e.End, intermediate.ID(e.MainOn(today()).Unit)))
		}
	}
	Equal(t, "what a sync would change", s.run("sync", "--dry-run"), "")
	Contains(t, s.run("compare", "--legacy", "cerebrum", "--source", "DFO_SAP"), "0 with faults, 0 to review")
	Equal(t, "persons without a number of their own", s.cerebrum.Lines(`SELECT person_id FROM person_info EXCEPT SELECT person FROM facts WHERE fact LIKE 'id DFO_SAP DFO_PID%'`), nil)
	Equal(t, "messages that are not done", s.run("journal", "--state", "pending")+s.run("journal", "--parked"), "")
	Equal(t, "records without their wake-up", Query[int](t, s.Database, `
		SELECT id FROM people WHERE next_change IS NOT NULL
		AND NOT EXISTS (SELECT FROM wakeups WHERE subject = id AND due_at = next_change::timestamp AT TIME ZONE 'Europe/Oslo')`), nil)
}

func (s *storm) size() (goroutines, heapMB float64) {
	// The heap's goal is twice what was live at the last collection.
	return metric(s.t, s.steady, "go_goroutines"), metric(s.t, s.steady, "go_memstats_next_gc_bytes") / 2e6
}

// planWakeUps has the scheduler hold a wake-up for each employee, all for one second.
func (i *installation) planWakeUps(employees []dfosim.Employee) time.Time {
	due := time.Now().Add(3*time.Second + time.Duration(len(employees))*time.Millisecond).Truncate(time.Second)
	bodies := make([]string, len(employees))
	for n, e := range employees {
		bodies[n] = fmt.Sprintf(`{"id": %d, "uri": "dfo:ansatte", "nbf": %d}`, e.ID, due.Unix())
	}
	i.publish(bodies...)
	return due
}

func TestWakeUpsThatFallDueInOneSecond(t *testing.T) {
	t.Parallel()
	employees := dfosim.Invent(*wakeUpStorm, *faultSeed, today())
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(employees...)})
	i.awaitReady(i.launch())
	i.awaitReady(i.launch())
	due := i.planWakeUps(employees)
	i.until("all are stored", func(s store.Status) bool { return s.People == len(employees) && s.Pending == 0 })
	Equal(t, "imported early", i.counter(`SELECT count(*) FROM versions WHERE created_at < $1`)(due), 0)
	returned := i.counter(`SELECT count(DISTINCT subject) FROM journal WHERE delayed`)
	Eventually(t, "all have come back", func() bool { return returned() == len(employees) })
}
