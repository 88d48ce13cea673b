// Package shipped holds the predictors that palgo comes with. Each problem's
// declaration names its own, so a program links only those that it uses. "make
// reference" measures and writes them, and "make shipped" learns them again from
// their measurements. A folder named after a kernel set holds what is for that set.
package shipped
