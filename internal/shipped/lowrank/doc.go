// Package lowrank registers the shipped predictor of the problem lowrank.
package lowrank
