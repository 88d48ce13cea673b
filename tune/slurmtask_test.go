package tune

import (
	"fmt"
	"slices"
	"testing"

	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/problem"
)

func TestTasksShareLandmarksWithTheirOwnKindOnly(t *testing.T) {
	folder := arrayFolder(t.TempDir())
	hosts := []string{"old", "new", "old", "old", "old", "old", "new"}
	for i, host := range hosts {
		state := taskState{SlurmTask: SlurmTask{Number: i, Host: host}, Landmarks: map[string][]string{"p": {fmt.Sprint("by=", i)}}}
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
		j := &job{problem: &problem.Problem{Spec: problem.Spec{Name: "p"}}, history: new(train.History)}
		task := &task{
			session: &session{jobs: []*job{j}}, folder: folder, state: folder.task(c.number),
			peers: slices.Delete([]int{0, 1, 2, 3, 4, 5, 6, 7}, c.number, c.number+1),
		}
		task.consultPeers(true)
		task.consultPeers(true)
		var got []string
		for _, l := range j.history.Landmarks {
			got = append(got, l.Configuration)
		}
		if !slices.Equal(got, c.adopts) || j.settings.NoSearch == c.searches {
			t.Errorf("task %d adopts %q; searching is off: %v", c.number, got, j.settings.NoSearch)
		}
	}
}
