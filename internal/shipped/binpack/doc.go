// Package binpack registers the shipped predictor of the problem binpack.
package binpack
