// Package cluster registers the shipped predictor of the problem cluster.
package cluster
