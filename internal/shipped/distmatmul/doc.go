// Package distmatmul registers the shipped predictor of the problem distmatmul.
package distmatmul
