package builtin

// Validation compares with the shipped predictors.
import (
	_ "github.com/attune/attune/internal/shipped" // those of palgo itself
)
