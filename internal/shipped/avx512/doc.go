// Package avx512 holds the predictors that were trained with AVX-512.
package avx512
