// Package distsort registers the shipped predictor of the problem distsort.
package distsort
