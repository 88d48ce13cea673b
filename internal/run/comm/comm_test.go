package comm

import "testing"

func TestGroupsDeliverInOrderWithoutCopying(t *testing.T) {
	const rows, cols = 3, 4
	memory := make([]int, 4*rows*cols)
	Run(rows, cols, func(row, col Comm[int]) {
		me := col.Rank()*cols + row.Rank()
		pool := NewPool(row, memory[4*me:][:4], 4)
		i, j := me/cols, me%cols
		groups := []struct {
			Comm[int]
			rank, size, previous int
		}{
			{row, j, cols, i*cols + (j+cols-1)%cols},
			{col, i, rows, (i+rows-1)%rows*cols + j},
		}
		for _, g := range groups {
			for message := range 2 {
				b := pool.Get(1)
				b.Data[0] = 10*me + message
				g.Send((g.rank+1)%g.size, 7, b)
				b.Release()
			}
		}
		for _, g := range groups {
			if g.Rank() != g.rank || g.Size() != g.size {
				t.Errorf("rank %d is %d of %d in a group, want %d of %d", me, g.Rank(), g.Size(), g.rank, g.size)
			}
			for message := range 2 {
				b := g.Wait(g.Recv((g.rank+g.size-1)%g.size, 7, 1))
				if want := 10*g.previous + message; b.Data[0] != want {
					t.Errorf("rank %d got %d, want %d", me, b.Data[0], want)
				}
				inPlace := false
				for slot := range 4 {
					inPlace = inPlace || &b.Data[0] == &memory[4*g.previous+slot]
				}
				if !inPlace {
					t.Errorf("rank %d got a copy", me)
				}
				b.Release()
			}
		}
	})
}

func TestABlockIsNotReusedWhileAnyRankHoldsIt(t *testing.T) {
	const messages = 200
	Run(1, 3, func(c, _ Comm[int]) {
		pool := NewPool(c, make([]int, 1), 1)
		for message := range messages {
			if c.Rank() == 0 {
				b := pool.Get(1)
				b.Data[0] = message
				c.Send(1, 0, b)
				b.Release()
				continue
			}
			b := c.Wait(c.Recv(c.Rank()-1, 0, 1))
			if c.Rank() == 1 {
				c.Send(2, 0, b)
			}
			if b.Data[0] != message {
				t.Errorf("rank %d got %d, want %d", c.Rank(), b.Data[0], message)
			}
			b.Release()
		}
	})
}

func TestAFailureEndsEveryWait(t *testing.T) {
	defer func() {
		if r := recover(); r != "broken" {
			t.Errorf("recovered %v, want the first panic", r)
		}
	}()
	Run(3, 1, func(_, c Comm[int]) {
		switch c.Rank() {
		case 0:
			c.Wait(c.Recv(2, 0, 1))
		case 1:
			pool := NewPool(c, make([]int, 1), 1)
			pool.Get(1)
			pool.Get(1)
		default:
			panic("broken")
		}
	})
}
