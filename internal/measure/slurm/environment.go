package slurm

import (
	"os"
	"slices"
	"strings"
)

// The starts of the variables that Slurm's commands must not see.
var (
	// contrary ones set what no option of the array's can take back. Those that
	// only choose an account, a partition or the like stay in effect.
	contrary = strings.Fields("SBATCH_WAIT= SBATCH_CLUSTERS= SLURM_CLUSTERS= SBATCH_ERROR= SBATCH_INPUT= " +
		"SBATCH_EXCLUSIVE= SBATCH_OVERCOMMIT= SBATCH_MEM_PER_ SBATCH_EXPORT= SBATCH_GET_USER_ENV= SBATCH_SIGNAL=")
	// inherited ones describe an enclosing job or step. srun takes them for options.
	inherited = strings.Fields("SLURM_CPU_BIND SLURM_MEM_")
)

// LauncherEnv returns the environment for a launcher, which may be srun.
func LauncherEnv() []string { return environWithout(inherited) }

func environWithout(prefixes []string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}
