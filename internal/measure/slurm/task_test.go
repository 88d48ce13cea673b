package slurm

import (
	"fmt"
	"slices"
	"testing"

	"github.com/attune/attune/problem"
)

func TestTasksShareLandmarksWithTheirOwnKindOnly(t *testing.T) {
	folder := folder(t.TempDir())
	hosts := []string{"old", "new", "old", "old", "old", "old", "new"}
	for i, host := range hosts {
		state := State{Number: i, Host: host, Landmarks: map[string][]problem.Configuration{"p": {problem.Values{}.WithInt("by", i)}}}
		if err := folder.write(taskPrefix(i)+"json", state); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		number   int
		searches bool
		adopts   []string
	}{
		{4, true, []string{"by=0", "by=2", "by=3", "by=5"}},
		{5, false, []string{"by=0", "by=2", "by=3", "by=4"}},
		{6, true, []string{"by=1"}},
	} {
		task := &Task{folder: folder, State: folder.task(c.number), peers: slices.Delete([]int{0, 1, 2, 3, 4, 5, 6, 7}, c.number, c.number+1)}
		for range 2 {
			if got, enough := task.Searchers(); fmt.Sprint(got["p"]) != fmt.Sprint(c.adopts) || enough == c.searches {
				t.Errorf("task %d adopts %q; searching is off: %v", c.number, got, enough)
			}
		}
	}
}

func TestARunBelongsToTheFirstTaskOfAKindThatClaimsIt(t *testing.T) {
	folder := folder(t.TempDir())
	for _, c := range []struct {
		number    int
		host, run string
		want      bool
	}{{0, "old", "x=1", true}, {1, "old", "x=1", false}, {0, "old", "x=1", true}, {1, "old", "x=2", true}, {2, "new", "x=1", true}} {
		task := &Task{folder: folder, State: State{Number: c.number, Host: c.host}}
		if task.Claim(c.run) != c.want {
			t.Errorf("%+v is not so", c)
		}
	}
}
