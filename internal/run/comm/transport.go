package comm

import "unsafe"

// MaxMessage is the most bytes in one message of a [Transport]. Anything longer
// travels in several, so no count that MPI sees passes 2³¹.
const MaxMessage = 1 << 30

// A Transport copies bytes between ranks that share no memory, or act as if they
// did not. It is used by one rank alone.
//
// Messages with the same sender and tag meet receives in the order in which both
// were started. A message is as long as its receive. Its memory belongs to the
// transport until the transfer has been waited for, which every one must be, once.
type Transport interface {
	// Rank returns this rank's number, from 0.
	Rank() int
	// Size returns the number of ranks.
	Size() int
	// Send starts to send data to another rank, and never blocks.
	Send(to, tag int, data []byte) Transfer
	// Recv starts to fill data from another rank, and never blocks.
	Recv(from, tag int, data []byte) Transfer
	// Progress moves transfers along without waiting for any.
	Progress()
}

// A Transfer is a send or a receive that has been started.
type Transfer interface {
	// Wait completes it, and meanwhile moves all others along.
	Wait()
}

// Traffic is what a rank has sent.
type Traffic struct{ Bytes, Messages int }

// A Meter is a transport that counts what it sends.
type Meter struct {
	Transport
	Traffic
}

// Send counts the message, and passes it on.
func (m *Meter) Send(to, tag int, data []byte) Transfer {
	m.Bytes, m.Messages = m.Bytes+len(data), m.Messages+1
	return m.Transport.Send(to, tag, data)
}

// bytesOf returns the memory of x, which must hold no pointers.
func bytesOf[T any](x []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(*new(T))))
}

func waitAll(transfers []Transfer) {
	for _, t := range transfers {
		t.Wait()
	}
}

// Idle returns a view of t for waits that may last long, and must not keep a
// processor busy. That is t itself, unless its waits spin and it has the method Idle.
func Idle(t Transport) Transport {
	if spinning, ok := t.(interface{ Idle() Transport }); ok {
		return spinning.Idle()
	}
	return t
}
