package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	amqp "github.com/rabbitmq/amqp091-go"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/intermediate"
	"dfoimport/internal/gateway"
	"dfoimport/internal/lenient"
	. "dfoimport/internal/testenv"
)

// invent makes other people for each run, so that nothing can be tuned to them.
func invent(size int) []dfosim.Employee { return dfosim.Invent(size, rand.Uint64(), today()) }

func cpuSeconds(state *os.ProcessState) float64 {
	return (state.UserTime() + state.SystemTime()).Seconds()
}

// peakMB reads a running process's peak memory. The figure that wait gives would include ours, from before the exec.
func peakMB(pid int) (megabytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &megabytes)
	return megabytes / 1024
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

const bareLoopVariable = "DFOIMPORT_BARE_LOOP"

// runBareLoop is the baseline: it makes the daemon's requests and decodes the answers, and nothing else.
func runBareLoop(job string) {
	var url string
	var people, concurrency int64
	if _, err := fmt.Sscan(job, &url, &people, &concurrency); err != nil {
		panic(err)
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: int(concurrency)}}
	get := func(path string, days int) (answer struct {
		Employees lenient.List[bareEmployee] `json:"ansatt"`
		Positions lenient.List[barePosition] `json:"stilling"`
	},
	) {
		request, _ := http.NewRequest(http.MethodGet, url+"/lonn/v1/"+path, nil)
		request.Header = http.Header{gateway.KeyHeader: {dfosim.Key}, "Dato": {today().Add(days).String()}}
		response, err := client.Do(request)
		if err == nil {
			err = errors.Join(json.UnmarshalRead(response.Body, &answer), response.Body.Close())
		}
		if err != nil {
			panic(err)
		}
		return answer
	}
	var next atomic.Int64
	var group sync.WaitGroup
	for range concurrency {
		group.Go(func() {
			for n := next.Add(1); n <= people; n = next.Add(1) {
				path := fmt.Sprint("ansatte/v2/", dfosim.FirstID+intermediate.ID(n-1))
				employee := get(path, 0).Employees[0]
				get(path, 6)
				for _, assignment := range append(employee.Secondary, employee.Assignment) {
					get("stillinger/v2/"+assignment.Position.String(), 0)
				}
			}
		})
	}
	group.Wait()
}

type (
	bareEmployee struct{ dfo.Employee }
	barePosition struct{ dfo.Position }
)

func (bareEmployee) Unreadable() bareEmployee { return bareEmployee{} }
func (barePosition) Unreadable() barePosition { return barePosition{} }

func (i *installation) bareLoop(people, concurrency int) (seconds, cpu float64) {
	loop := exec.Command(os.Args[0])
	loop.Env, loop.Stderr = append(os.Environ(), fmt.Sprint(bareLoopVariable, "=", i.GatewayURL, " ", people, " ", concurrency)), os.Stderr
	start := time.Now()
	Check(i.tb, loop.Run())
	return time.Since(start).Seconds(), cpuSeconds(loop.ProcessState)
}

func poll(interval time.Duration, done func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !done(); time.Sleep(interval) {
		if time.Now().After(deadline) {
			panic("the benchmark is stuck")
		}
	}
}

// backlog queues messages while no daemon runs, so that publishing them is not timed.
func (i *installation) backlog(bodies []string) (*sandbox.Daemon, time.Time) {
	Check(i.tb, i.Broker.Connect(i.tb.Context()))
	i.run("status")
	i.publish(bodies...)
	return i.launch(), time.Now()
}

// BenchmarkEvents times single fetches, so the listings fail.
func BenchmarkEvents(b *testing.B) {
	const people = 20_000
	for _, c := range []struct {
		latency     time.Duration
		concurrency int
	}{{0, 16}, {20 * time.Millisecond, 64}} {
		b.Run(fmt.Sprint("DFØ=", c.latency), func(b *testing.B) {
			employees := invent(people)
			i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...), DFOSettings: fmt.Sprint("  concurrency: ", c.concurrency)})
			i.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
				return dfotest.Answer(504, "", 0)(w, r) || (c.latency > 0 && dfotest.Latency(c.latency)(w, r))
			})
			bareSeconds, bareCPU := i.bareLoop(people, c.concurrency)
			i.DFO.Requests.Store(0)
			daemon, start := i.backlog(events(employees))
			stored := i.counter(`SELECT count(*) FROM fetches`)
			poll(100*time.Millisecond, func() bool { return stored() == people })
			seconds, memory := time.Since(start).Seconds(), peakMB(daemon.Process.Pid)
			Check(b, daemon.Stop(syscall.SIGTERM))
			figures := map[string]float64{"people/s": people / seconds, "bare-people/s": people / bareSeconds, "x-bare-CPU": cpuSeconds(daemon.ProcessState) / bareCPU, "MB": memory}
			if c.latency > 0 {
				figures["%-of-limit"] = 100 * float64(i.DFO.Requests.Load()) * c.latency.Seconds() / float64(c.concurrency) / seconds
			}
			report(b, figures)
		})
	}
}

// bareConsumer returns the seconds that it takes to read and acknowledge messages, and do nothing with them.
func (i *installation) bareConsumer(bodies []string) float64 {
	Check(i.tb, i.Broker.Connect(i.tb.Context()))
	i.publish(bodies...)
	connection := Must(amqp.Dial(i.Broker.URL))(i.tb)
	defer connection.Close()
	channel, start := Must(connection.Channel())(i.tb), time.Now()
	Check(i.tb, channel.Qos(1000, 0, false))
	deliveries := Must(channel.Consume(i.Broker.ConsumerQueue, "", false, false, false, false, nil))(i.tb)
	for n := range bodies {
		if delivery := <-deliveries; n%500 == 499 || n == len(bodies)-1 {
			Check(i.tb, delivery.Ack(true))
		}
	}
	seconds := time.Since(start).Seconds()
	Must(channel.QueueDelete(i.Broker.SchedulerQueue, false, false, false))(i.tb)
	return seconds
}

func BenchmarkBacklog(b *testing.B) {
	const people, messages = 10_000, 200_000
	employees := invent(people)
	bodies := slices.Repeat(events(employees), messages/people)
	rand.Shuffle(messages, func(x, y int) { bodies[x], bodies[y] = bodies[y], bodies[x] })
	i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...)})
	bare := i.bareConsumer(bodies)
	daemon, start := i.backlog(bodies)
	i.awaitReady(daemon)
	poll(250*time.Millisecond, func() bool { return metric(b, daemon, `dfoimport_messages_total{state="accepted"}`) >= messages })
	journaled := time.Since(start).Seconds()
	work := i.counter(`SELECT count(*) FROM work`)
	poll(100*time.Millisecond, func() bool { return work() == 0 })
	report(b, map[string]float64{
		"journaled/s": messages / journaled, "bare-consumed/s": messages / bare, "s-to-finish": time.Since(start).Seconds(), "MB": peakMB(daemon.Process.Pid),
		"fetches": people + metric(b, daemon, `dfoimport_imports_total{outcome="unchanged"}`),
	})
}

func BenchmarkOneMessage(b *testing.B) {
	const wakeUps = 20_000
	employees := invent(wakeUps)
	i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...)})
	i.awaitReady(i.launch())
	stored, next := i.counter(`SELECT count(*) FROM fetches WHERE id = $1`), intermediate.ID(0)
	client := dfo.NewClient(dfotest.Config(i.GatewayURL+"/lonn/v1"), Must(dfotest.Profile("university"))(b))
	// send returns the milliseconds from publishing until the record can be read, and those that DFØ's three answers take by themselves.
	send := func() (total, own float64) {
		next++
		i.DFO.Put(dfosim.Hire(next))
		start := time.Now()
		Must(client.Fetch(b.Context(), next, today()))(b)
		fetched := time.Now()
		i.publish(sandbox.Event(next))
		poll(time.Millisecond, func() bool { return stored(next) == 1 })
		return time.Since(fetched).Seconds() * 1000, fetched.Sub(start).Seconds() * 1000
	}
	var idle, busy, own []float64
	for range 300 {
		time.Sleep(rand.N(30 * time.Millisecond))
		total, alone := send()
		idle, own = append(idle, total), append(own, alone)
	}

	due := i.planWakeUps(employees)
	time.Sleep(time.Until(due))
	for woken := i.counter(`SELECT count(*) FROM fetches WHERE id >= $1`); woken(dfosim.FirstID) < wakeUps; time.Sleep(200 * time.Millisecond) {
		total, _ := send()
		busy = append(busy, total)
	}
	lastReturn := i.counter(`SELECT (extract(epoch FROM max(received_at) - $1) * 1000)::int FROM journal WHERE delayed`)(due)
	slices.Sort(idle)
	slices.Sort(own)
	report(b, map[string]float64{
		"idle-p99-ms": idle[len(idle)*99/100], "DFØ-median-ms": own[len(own)/2], "busy-max-ms": slices.Max(busy),
		"s-until-all-returned": float64(lastReturn) / 1000, "s-until-all-stored": time.Since(due).Seconds(),
	})
}

func BenchmarkLateness(b *testing.B) {
	const messages = 200
	i := install(b, &sandbox.Sandbox{})
	i.awaitReady(i.launch())
	for n := range int64(messages) {
		i.publish(fmt.Sprintf(`{"id": %d, "uri": "dfo:ansatte", "nbf": %d}`, n+1, time.Now().Unix()+3+n/10))
	}
	returned := i.counter(`SELECT count(*) FROM journal WHERE delayed`)
	poll(time.Second, func() bool { return returned() == messages })
	late := Query[float64](b, i.Database, `SELECT extract(epoch FROM received_at - nbf) * 1000 FROM journal WHERE delayed`)
	report(b, map[string]float64{"min-ms": slices.Min(late), "max-ms": slices.Max(late)})
}

// BenchmarkRateLimit has too few people for the listings to be used.
func BenchmarkRateLimit(b *testing.B) {
	const people, perSecond = 200, 10
	employees := invent(people)
	i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...)})
	limit := dfotest.RateLimit(perSecond)
	var refused atomic.Int64
	i.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		isRefused := limit(w, r)
		if isRefused {
			refused.Add(1)
		}
		return isRefused
	})
	_, start := i.backlog(events(employees))
	stored := i.counter(`SELECT count(*) FROM fetches`)
	poll(100*time.Millisecond, func() bool { return stored() == people })
	requests := float64(i.DFO.Requests.Load())
	admitted := requests - float64(refused.Load())
	report(b, map[string]float64{
		"%-of-limit": 100 * admitted / perSecond / time.Since(start).Seconds(),
		"%-refused":  100 * float64(refused.Load()) / requests,
	})
}
