package learners

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Clustering is the result of [KMeans]. No cluster is empty.
type Clustering struct {
	Centroids [][]float64
	Cluster   []int // for each point, its centroid
	Nearest   []int // for each centroid, the nearest point of its cluster
}

// KMeans groups finite points of equal length into k clusters, or into fewer if
// there are fewer distinct points. It starts as k-means++ does, and gives the
// same result for the same seed.
func KMeans(points [][]float64, k int, seed uint64) Clustering {
	if len(points) == 0 || k < 1 {
		return Clustering{}
	}
	c := Clustering{Centroids: spreadCentroids(points, k, newRandom(seed, "k-means")), Cluster: make([]int, len(points))}
	const maxRounds = 30
	c.assign(points)
	for range maxRounds {
		c.recenter(points)
		if !c.assign(points) {
			break
		}
	}
	c.recenter(points)
	c.Nearest = slices.Repeat([]int{-1}, len(c.Centroids))
	for i, cluster := range c.Cluster {
		centroid, best := c.Centroids[cluster], c.Nearest[cluster]
		if best < 0 || squaredDistance(points[i], centroid) < squaredDistance(points[best], centroid) {
			c.Nearest[cluster] = i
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
			if total += distances[i]; random.Float64()*total < distances[i] {
				next = i
			}
		}
	}
	return centroids
}

// assign moves each point to its nearest centroid, and reports whether any moved.
func (c *Clustering) assign(points [][]float64) (moved bool) {
	for i, p := range points {
		best, least := 0, math.Inf(1)
		for cluster, centroid := range c.Centroids {
			if d := squaredDistance(p, centroid); d < least {
				best, least = cluster, d
			}
		}
		moved = moved || best != c.Cluster[i]
		c.Cluster[i] = best
	}
	return moved
}

// recenter makes each centroid its cluster's mean, and drops empty clusters.
func (c *Clustering) recenter(points [][]float64) {
	renumbered := slices.Repeat([]int{-1}, len(c.Centroids))
	var counts []float64
	c.Centroids = nil
	for i, p := range points {
		if renumbered[c.Cluster[i]] < 0 {
			renumbered[c.Cluster[i]] = len(counts)
			c.Centroids, counts = append(c.Centroids, make([]float64, len(p))), append(counts, 0)
		}
		c.Cluster[i] = renumbered[c.Cluster[i]]
		floats.Add(c.Centroids[c.Cluster[i]], p)
		counts[c.Cluster[i]]++
	}
	for cluster, centroid := range c.Centroids {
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
