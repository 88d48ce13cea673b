module example.com/importer

go 1.26.0

require (
	github.com/attune/attune v0.0.0
	golang.org/x/sys v0.50.0
)

// Your own module needs no replacement: this one follows the checkout around it.
replace github.com/attune/attune => ../..
