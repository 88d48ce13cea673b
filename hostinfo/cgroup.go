package hostinfo

import (
	"path"
	"slices"
	"strings"

	"github.com/attune/attune/internal/run/machine"
)

// tree is a folder that holds Linux's proc and sys.
type tree machine.Tree

func (t tree) text(elems ...string) string  { return machine.Tree(t).Text(elems...) }
func (t tree) number(elems ...string) int64 { return machine.Tree(t).Number(elems...) }

// limits are the tightest that any control group of the process sets; 0 means none.
type limits struct {
	cores    float64
	memory   int64
	headroom int64 // bytes left under a memory limit
}

// noLimit is below the huge number by which cgroup v1 says "unlimited".
const noLimit = 1 << 60

// limits reads both versions of the control groups, which a system may mix.
// A limit on any ancestor binds the process too.
func (t tree) limits() limits {
	var l limits
	for _, dir := range t.groups("") {
		quota, period, _ := strings.Cut(t.text(dir, "cpu.max"), " ")
		l.addQuota(machine.ParseSize(quota), machine.ParseSize(period))
		limit := tighter(t.number(dir, "memory.max"), t.number(dir, "memory.high"))
		l.addMemory(limit, t.number(dir, "memory.current")-t.memoryStat(dir, "inactive_file"))
	}
	for _, dir := range t.groups("cpu") {
		l.addQuota(t.number(dir, "cpu.cfs_quota_us"), t.number(dir, "cpu.cfs_period_us"))
	}
	for _, dir := range t.groups("memory") {
		used := t.number(dir, "memory.usage_in_bytes") - t.memoryStat(dir, "total_inactive_file")
		l.addMemory(t.number(dir, "memory.limit_in_bytes"), used)
		// This one covers the ancestors that a container cannot see.
		l.addMemory(t.memoryStat(dir, "hierarchical_memory_limit"), used)
	}
	return l
}

func (l *limits) addQuota(quota, period int64) {
	if quota > 0 && period > 0 {
		l.cores = tighter(l.cores, float64(quota)/float64(period))
	}
}

// addMemory takes a group's limit and what it uses, reclaimable file cache aside.
func (l *limits) addMemory(limit, used int64) {
	if limit > 0 && limit < noLimit {
		l.memory = tighter(l.memory, limit)
		l.headroom = tighter(l.headroom, max(limit-max(used, 0), 1)) // 0 would mean no limit
	}
}

func (t tree) memoryStat(dir, key string) int64 {
	for line := range strings.Lines(t.text(dir, "memory.stat")) {
		if value, ok := strings.CutPrefix(line, key+" "); ok {
			return machine.ParseSize(strings.TrimSpace(value))
		}
	}
	return 0
}

// groups returns the folders of the process's group and of its visible
// ancestors, for a cgroup v1 controller, or for cgroup v2 if controller is "".
func (t tree) groups(controller string) []string {
	group, ok := t.ownGroup(controller)
	if !ok {
		return nil
	}
	var dirs []string
	for line := range strings.Lines(t.text("proc/self/mountinfo")) {
		// "id parent device root mountpoint options... - type source superoptions"
		left, right, _ := strings.Cut(line, " - ")
		mount, fs := strings.Fields(left), strings.Fields(right)
		if len(mount) < 5 || len(fs) < 3 {
			continue
		}
		v2 := controller == "" && fs[0] == "cgroup2"
		v1 := fs[0] == "cgroup" && slices.Contains(strings.Split(fs[2], ","), controller)
		if !v1 && !v2 {
			continue
		}
		root, point := mountEscapes.Replace(mount[3]), mountEscapes.Replace(mount[4])
		// A container often has its own group mounted as the top. Where the
		// group lies outside the mount, the top is the best there is.
		rel, inside := strings.CutPrefix(group+"/", strings.TrimSuffix(root, "/")+"/")
		if !inside || strings.HasPrefix(rel, "../") {
			rel = ""
		}
		for rel = path.Clean("/" + rel); rel != "/"; rel = path.Dir(rel) {
			dirs = append(dirs, path.Join(point, rel))
		}
		dirs = append(dirs, point)
	}
	return dirs
}

var mountEscapes = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// ownGroup finds the controller's line, "id:controllers:path", among the process's groups.
func (t tree) ownGroup(controller string) (string, bool) {
	for line := range strings.Lines(t.text("proc/self/cgroup")) {
		f := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(f) == 3 && slices.Contains(strings.Split(f[1], ","), controller) {
			return f[2], true
		}
	}
	return "", false
}
