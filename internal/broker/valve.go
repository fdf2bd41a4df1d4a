package broker

import (
	"math"
	"net"
	"sync"
	"time"
)

// valve is a socket whose reading can be held up. RabbitMQ limits deliveries by their number only, and the library
// keeps all that it has read. So without this, a thousand large messages would all be in memory at once.
type valve struct {
	net.Conn

	mu     sync.Mutex
	opened *sync.Cond
	// left is how many more bytes may be read.
	left int64
}

func newValve(socket net.Conn) *valve {
	v := &valve{Conn: socket, left: math.MaxInt64}
	v.opened = sync.NewCond(&v.mu)
	return v
}

// closeAfter lets some more bytes through, and then waits for open.
func (v *valve) closeAfter(bytes int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.left = bytes
	v.opened.Broadcast()
}

func (v *valve) open() { v.closeAfter(math.MaxInt64) }

func (v *valve) Read(p []byte) (int, error) {
	if v.awaitOpen() {
		// The library's deadline for the next heartbeat may have passed meanwhile, by no fault of the broker.
		_ = v.SetReadDeadline(time.Now().Add(3 * heartbeat))
	}
	n, err := v.Conn.Read(p)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.left -= int64(n)
	return n, err
}

func (v *valve) awaitOpen() (hasWaited bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for v.left <= 0 {
		hasWaited = true
		v.opened.Wait()
	}
	return hasWaited
}
