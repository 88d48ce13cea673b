// Package helmholtz registers the shipped predictor of the problem helmholtz.
package helmholtz
