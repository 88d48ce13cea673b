package learners

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// Clusters groups inputs by their values of the attributes, into k clusters or,
// if there are fewer distinct inputs, into so many. Each cluster lists indices
// of values, its most central input first. The same seed gives the same result.
func Clusters(attributes []model.Attribute, values [][]float64, k int, seed uint64) [][]int {
	c := kMeans(normalize(attributes, values), k, seed)
	clusters := make([][]int, len(c.nearest))
	for cluster, central := range c.nearest {
		clusters[cluster] = []int{central}
	}
	for i, cluster := range c.cluster {
		if i != c.nearest[cluster] {
			clusters[cluster] = append(clusters[cluster], i)
		}
	}
	return clusters
}

// A clustering has no empty cluster.
type clustering struct {
	centroids [][]float64
	cluster   []int // for each point, its centroid
	nearest   []int // for each centroid, the nearest point of its cluster
}

// kMeans clusters finite points of equal length. It starts as k-means++ does.
func kMeans(points [][]float64, k int, seed uint64) clustering {
	if len(points) == 0 || k < 1 {
		return clustering{}
	}
	c := clustering{centroids: spreadCentroids(points, k, newRandom(seed, "k-means")), cluster: make([]int, len(points))}
	const maxRounds = 30
	c.assign(points)
	for range maxRounds {
		c.recenter(points)
		if !c.assign(points) {
			break
		}
	}
	c.recenter(points)
	c.nearest = slices.Repeat([]int{-1}, len(c.centroids))
	for i, cluster := range c.cluster {
		centroid, best := c.centroids[cluster], c.nearest[cluster]
		if best < 0 || squaredDistance(points[i], centroid) < squaredDistance(points[best], centroid) {
			c.nearest[cluster] = i
		}
	}
	return c
}

// spreadCentroids draws points, each with a chance in proportion to its squared
// distance from those drawn before.
func spreadCentroids(points [][]float64, k int, random *rand.Rand) [][]float64 {
	distances := slices.Repeat([]float64{math.Inf(1)}, len(points))
	var centroids [][]float64
	for next := random.IntN(len(points)); next >= 0 && len(centroids) < k; {
		centroid := points[next]
		centroids, next = append(centroids, centroid), -1
		total := 0.0
		for i, p := range points {
			distances[i] = min(distances[i], squaredDistance(p, centroid))
			total += distances[i]
			if random.Float64()*total < distances[i] {
				next = i
			}
		}
	}
	return centroids
}

// assign moves each point to its nearest centroid, and reports whether any moved.
func (c *clustering) assign(points [][]float64) (moved bool) {
	for i, p := range points {
		best, least := 0, math.Inf(1)
		for cluster, centroid := range c.centroids {
			if d := squaredDistance(p, centroid); d < least {
				best, least = cluster, d
			}
		}
		moved = moved || best != c.cluster[i]
		c.cluster[i] = best
	}
	return moved
}

// recenter makes each centroid its cluster's mean, and drops empty clusters.
func (c *clustering) recenter(points [][]float64) {
	renumbered := slices.Repeat([]int{-1}, len(c.centroids))
	var counts []float64
	c.centroids = nil
	for i, p := range points {
		if renumbered[c.cluster[i]] < 0 {
			renumbered[c.cluster[i]] = len(counts)
			c.centroids, counts = append(c.centroids, make([]float64, len(p))), append(counts, 0)
		}
		c.cluster[i] = renumbered[c.cluster[i]]
		floats.Add(c.centroids[c.cluster[i]], p)
		counts[c.cluster[i]]++
	}
	for cluster, centroid := range c.centroids {
		floats.Scale(1/counts[cluster], centroid)
	}
}

func squaredDistance(a, b []float64) float64 {
	sum := 0.0
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}
