// Package shipped holds the predictors that palgo comes with. Importing it
// registers them. "make reference" measures and writes them, and "make shipped"
// learns them again from the measurements in the folder below.
package shipped
