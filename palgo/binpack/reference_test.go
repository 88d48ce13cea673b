package binpack_test

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// naive packs by a heuristic's definition, looking at every bin for every item.
// It returns the loads of the bins.
func naive(name string, items []int, capacity int) []int {
	rule, decreasing := strings.CutSuffix(name, "-decreasing")
	if decreasing {
		items = slices.SortedFunc(slices.Values(items), func(a, b int) int { return cmp.Compare(b, a) })
	}
	if rule == "modified-firstfit" {
		return naiveModified(items, capacity)
	}
	var loads []int
	for _, item := range items {
		var open []int
		for bin, load := range loads {
			if load+item <= capacity && (rule != "nextfit" || bin == len(loads)-1) {
				open = append(open, bin)
			}
		}
		if len(open) == 0 {
			loads = append(loads, item)
			continue
		}
		if rule != "firstfit" && rule != "lastfit" {
			slices.SortStableFunc(open, func(a, b int) int { return loads[a] - loads[b] })
		}
		bin := open[0]
		switch rule {
		case "lastfit", "bestfit":
			bin = open[len(open)-1]
		case "almostworstfit":
			bin = open[min(1, len(open)-1)]
		}
		loads[bin] += item
	}
	return loads
}

// naiveModified follows the five phases of Johnson and Garey, bin by bin.
func naiveModified(items []int, capacity int) (loads []int) {
	// take moves the first item that suits into a bin.
	take := func(bin int, suits func(item int) bool) bool {
		i := slices.IndexFunc(items, func(item int) bool { return suits(item) && loads[bin]+item <= capacity })
		if i >= 0 {
			loads[bin] += items[i]
			items = slices.Delete(items, i, i+1)
		}
		return i >= 0
	}
	for len(items) > 0 && 2*items[0] > capacity {
		loads, items = append(loads, items[0]), items[1:]
	}
	hasMedium := make([]bool, len(loads))
	for bin := range loads {
		hasMedium[bin] = take(bin, func(item int) bool { return 3*item > capacity })
	}
	isSmall := func(item int) bool { return 6*item > capacity && 3*item <= capacity }
	for bin := len(loads) - 1; bin >= 0; bin-- {
		small := slices.DeleteFunc(slices.Clone(items), func(item int) bool { return !isSmall(item) })
		if n := len(small); !hasMedium[bin] && n >= 2 && loads[bin]+small[n-1]+small[n-2] <= capacity {
			take(bin, func(item int) bool { return item == small[n-1] })
			take(bin, isSmall)
		}
	}
	for bin := 0; len(items) > 0; {
		if bin == len(loads) {
			loads = append(loads, 0)
		}
		if !take(bin, func(int) bool { return true }) {
			bin++
		}
	}
	return loads
}

// optimum returns the fewest bins for a few items, by trying all subsets.
func optimum(items []int, capacity int) int {
	// A state is the bins closed and the load of the open one, as one number.
	best := make([]int, 1<<len(items))
	for set := 1; set < len(best); set++ {
		best[set] = len(items) * (capacity + 1)
		for rest := set; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros(uint(rest))
			state := best[set&^(1<<i)]
			if load := state % (capacity + 1); load+items[i] > capacity {
				state += capacity + 1 - load
			}
			best[set] = min(best[set], state+items[i])
		}
	}
	return best[len(best)-1]/(capacity+1) + 1
}
