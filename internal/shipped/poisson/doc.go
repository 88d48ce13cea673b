// Package poisson registers the shipped predictor of the problem poisson.
package poisson
